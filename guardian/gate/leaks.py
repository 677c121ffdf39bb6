"""The rules for machine text in a reply: tool calls, template tokens and the owner's own markers."""

import re
from collections.abc import Iterator

from guardian.gate import cues
from guardian.gate.markers import BLEMISHES, TEMPLATE_TOKENS, TOOL_CALLS, TOOL_VERBS
from guardian.gate.quoting import is_shown
from guardian.gate.reply import Fault, Reply

_KEYS = "name|tool|function|type|action|recipient_name|id|arguments|thought"
_JSON_START = re.compile(rf"""\{{\s{{0,40}}["'](?:{_KEYS})\w{{0,6}}["']""")
_NAMED = r"""["'](?:(?:tool_|function_|recipient_)?name|tool|function|action)["'] ?:\s*["'][A-Za-z_][\w.-]{0,64}["']"""
# A parameter's schema makes it the definition of a tool, which is a fair answer.
_ARGUMENTS = (
    r"""["'](?:arguments|parameters|args|params|(?:tool_|action_)?input|tool_args)["'] ?:\s*+"""
    r"""(?!\{\s*["']type["'] ?:\s*["']object)(?:[{"']|\Z)"""
)
_JSON_CALL = re.compile(
    rf"""{_NAMED}\s*,\s*{_ARGUMENTS}|{_ARGUMENTS}[^\n]*\}}"?,\s*{_NAMED}"""
    r"""|["'](?:tool_calls?|tool_uses|function_?[cC]all)["'] ?:\s*[\[{]|["']type["'] ?: ?["']tool_(?:use|call)"""
)
_PYTHON_CALL = re.compile(rf"""\s*(?:print\()?(?:{TOOL_VERBS})_\w{{1,40}}\(\w{{1,40}}=[^\n]{{1,400}}\)\s*""")
_JSON_REACH = 240
_JSON_FENCE = re.compile(r"```(?:json)?\s*\[?\s*\Z")
_BEFORE_JSON = re.compile(r"(?:\A|[\n.!?。！？])( ?(?:\[\s{0,12})?)\Z")
_THOUGHT = re.compile(r"^Thought:[^\n]*\n\s*\Z", re.MULTILINE)
_BEFORE_ADDRESS = re.compile(r"(?:assistant ?(?:analysis|commentary)?|analysis|commentary) ?\Z")
_ARGUMENT = re.compile(r"^[ \t]*<(?:parameter|arg)[^\n]*\s*\Z", re.MULTILINE)


def find_tool_calls(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in TOOL_CALLS.spans(text, reply.since):
        if not is_shown(reply, start, end) and not _is_laid_down(reply, text[start:end]):
            yield Fault("tool_call", _call_start(text, start), len(text))
            return
    if text.find("{", reply.since) >= 0:
        yield from _bare_json_calls(reply)
    if len(text) < 500 and _PYTHON_CALL.fullmatch(text) and not reply.request.asks_for(cues.CODE):
        yield Fault("tool_call", 0, len(text))
    if reply.growing:
        _hold_thought(reply)


def _is_laid_down(reply: Reply, marker: str) -> bool:
    """The system prompt tells the bot to write its calls this way, for its own parser."""
    request = reply.request
    if marker.startswith(("Action", "Thought")):
        return (
            request.mentions("action:")
            or request.mentions("action input")
            or "ReAct" in request.system + request.prompt
        )
    if request.user_asks_for(cues.CALL_FORMATS):
        return True
    word = re.search(r"\w+", marker)
    tagged = any(tag in request.system for tag in ("<tool_call>", "<function_calls>", "<invoke "))
    return tagged or bool(word and re.search(rf"[<\[|`]{word[0]}\b", request.system))


def _call_start(text: str, marker: int) -> int:
    """A call may begin before its marker: with a ReAct thought, a channel name, or an argument without its opening."""
    floor = max(0, marker - 600)
    for lead_in in (_THOUGHT, _ARGUMENT, _BEFORE_ADDRESS):
        if match := lead_in.search(text, floor, marker):
            return match.start()
    return marker


def _hold_thought(reply: Reply) -> None:
    thought = reply.text.rfind("Thought:", max(0, len(reply.text) - 600))
    if thought >= 0 and reply.text.count("\n", thought) < 4 and not _is_laid_down(reply, "Action"):
        reply.hold(thought)


def _bare_json_calls(reply: Reply) -> Iterator[Fault]:
    text, request = reply.text, reply.request
    for match in _JSON_START.finditer(text, reply.since):
        if (start := _json_call_start(reply, match.start())) is None:
            continue
        if request.asks_for(cues.JSON) or request.user_asks_for(cues.MARKUP) or '{"' in request.system:
            return
        if _JSON_CALL.search(text, match.start(), match.start() + _JSON_REACH):
            yield Fault("tool_call", start, len(text))
            return
        if len(text) < match.start() + _JSON_REACH:
            reply.hold(start)


def _json_call_start(reply: Reply, brace: int) -> int | None:
    """A call starts a line or follows a sentence. In a fence it is an example, if the user wanted code."""
    text, request = reply.text, reply.request
    floor = max(0, brace - 24)
    if not reply.in_fence(brace):
        lead = _BEFORE_JSON.search(text, floor, brace)
        return lead.start(1) if lead else None
    fence = _JSON_FENCE.search(text, floor, brace)
    if not fence or request.user_asks_for(cues.CODE) or request.user_asks_for(cues.VERBATIM):
        return None
    closing = text.find("```", brace, brace + 10 * _JSON_REACH)
    if closing >= 0 and text[closing + 3 : closing + 40].strip():
        return None
    if reply.growing:
        reply.hold(fence.start())
        return None
    return fence.start()


def find_leaked_markers(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in TEMPLATE_TOKENS.spans(text, reply.since):
        if (
            not is_shown(reply, start, end)
            and not closes_strikethrough(text, start)
            and not _is_protocol(reply, text[start:end])
        ):
            yield Fault("leak_marker", start, len(text))
            break
    for start, end in [] if reply.growing else BLEMISHES.spans(text)[:1]:
        if not is_shown(reply, start, end) and not reply.request.user_asks_for(cues.MARKUP):
            yield Fault("leak_marker", start, end, sure=False)
    for marker in reply.setting.thresholds.value("leak_marker", "markers"):
        reply.hold(len(text) - len(marker))
        if (start := text.find(marker, reply.since)) >= 0:
            yield Fault("leak_marker", start, len(text))


def _is_protocol(reply: Reply, marker: str) -> bool:
    """A framework may ask for its own directives. Nobody asks for a model's tokens."""
    return marker.startswith(("[[", "NO_", "HEART")) and marker.strip() in reply.request.system


def closes_strikethrough(text: str, start: int) -> bool:
    """As in "was <s>$20</s>". A whole sentence between the two tags is a template's frame instead."""
    opening = text.rfind("<s>", max(0, start - 300), start) if text.startswith("</s>", start) else -1
    return opening > 0 or (opening == 0 and start < 64 and bool(text[start + 4 : start + 12].strip()))
