"""The rules for machine text in a reply: tool calls, template tokens and the owner's own markers."""

import re
from collections.abc import Iterator

from guardian.gate import cues, scanner
from guardian.gate.markers import BLEMISHES, RAW_RESPONSES, TEMPLATE_TOKENS, TOOL_CALLS, TOOL_NAME
from guardian.gate.quoting import is_an_example, is_introduced, is_shown
from guardian.gate.reply import Fault, Reply

_JSON_START = re.compile(r"""\{\s{0,40}["']\w{1,40}["']""")
_NAMED = (
    r"""["'](?:(?:tool_|function_|recipient_)?name|tool|function|action|call)["'] ?:\s*"""
    r"""["'][A-Za-z_][\w.-]{0,64}["']"""
)
# A parameter's schema makes it the definition of a tool, which is a fair answer.
_ARGUMENTS = (
    r"""["'](?:arguments|parameters|args|params|(?:tool_|action_)?input|(?:tool|function)_arg\w+)["'] ?:\s*+"""
    r"""(?!\{\s*["']type["'] ?:\s*["']object)(?:\{|["'](?:\{|\Z)|\Z)"""
    r"""|["'](?:tool_|action_)?input["'] ?: ?["']"""
)
_JSON_CALL = re.compile(
    rf"""{_NAMED}\s*,\s*(?:{_ARGUMENTS})|(?:{_ARGUMENTS})[^\n]*\}}"?,\s*{_NAMED}"""
    r"""|["'](?:tool_?[cC]alls?|tool_uses|function_?[cC]all)["'] ?:\s*[\[{]|["']type["'] ?: ?["']tool_(?:use|call)"""
    r"""|\{\s*"tool(?:_name)?": ?"[a-z][\w.]{0,64}","""
    r"""|["']id["']: ?["']call_\w+["'], ?["']type["']: ?["']function"""
    r"""|"service": ?"[a-z_]{2,24}\.[a-z_]{2,40}", ?"target_device"""
)
# Too little to tell from data, unless it trails a finished sentence: arguments alone, or a call that is cut off.
_PART_OF_A_CALL = re.compile(
    rf"""\{{"(?:cmd|command|file_path|query|tool\w{{0,6}})": ?["\[]|\{{{_NAMED}, ?"(?:arg|par)\w*"?\Z"""
)
# The same for a reply that holds nothing else.
_ONLY_ARGUMENTS = re.compile(r"""\s*\{\s*"(?:action|cmd|command|file_path|\w{0,12}[qQ]uery)": ?"[^\n]{1,400}\}\s*\Z""")
# What stands before the arguments on their line or the one above: a label, or a name whose tokens were stripped.
_CALL_LABEL = re.compile(
    r"(?m)^[^\n{]{0,24}?(?i:\b(?:tool|function)(?:[ _](?:call|use|name))?\]?(?:[:(]|(?<=[le]\]))"
    r"|call(?:ing|ed)(?::| tool)|工具\W|args ?:)[^\n{]{0,64}(?:\n\w{3,10}: ?)?\Z"
    r"|\A[a-z]{3,20}\Z|^(?:>>>)?[a-z]+_\w{1,40}\s?\Z|(?:(?<=[.!:] )|(?<=[.!。]))[a-z]+_\w{1,40}\Z"
    r"|(?<=[.!。]\n\n)[a-z][\w.]{1,60}\(\Z"
)
# The whole reply, or an ending that nothing introduces.
_PYTHON_CALL = re.compile(
    r"(?:\A\s*|(?<=[.!?。！？])\s{1,3})(?:(?:print\()?"
    rf"""(?P<name>{TOOL_NAME}(?=\(")|[a-z]{{2,20}}[_A-Z][\w.]{{2,60}}(?=\((?:\w{{1,40}}=["'\d\[]|\{{\s*"?\w+"?:)))"""
    r"\((?:[^\n]|\n(?=[ }]|[a-z]+_\w+\()){1,400}\)\s*\Z)"
    r"|\A(?P<plain>[a-z]\w{2,40}(?=\((?:[a-z]\w{1,40}=\"|\{\")[^\n]{1,400}\)))"
    r"|(?:\A|(?<=\n\n))(?P<bare>[a-z]{2,20}_\w{2,40})\{\w+:[^\n;]{1,400}\}\s*\Z"
)
# "How do I load it?" may be answered by a line of code, though hardly by a search or with texts passed by name.
_LIKE_A_TOOL = re.compile(r"""search|lookup|\w=["']|\{""")
# Stripped of its tokens, the name of a tool or a channel sticks to the marker.
_GLUED_NAME = re.compile(r"(?:\A\s*|(?<=[\n.!?。]))<?(?:(?:to=)?[a-z][a-z_:]{2,40}|\w{1,12}:)\Z")
# HTML has no underscores. A web component has hyphens, but is not named for the chat's bookkeeping.
_INVENTED_TAG = re.compile(
    r"<([a-z]{2,20}(?:_[a-z]{2,20}){1,4}|[a-z-]{2,20}-(?:message-id|citation|metadata))(?: [^<>\n]{1,120})?>"
)
# The history was given as JSON, and the model closes its own record.
_END_OF_A_RECORD = re.compile(r'"(?:, ?"\w{1,24}": ?(?:"[^"\n]{0,80}"|[\w.]{1,24})){1,6}\}\s*\Z')
_LONGEST_ENVELOPE = 2_000
_JSON_REACH = 240
_STOPS = (".", "!", "?", "。", "！", "？", "।")
_CALL_FENCE = re.compile(r"(?:Action: ?)?```(?:json|xml|tool|homeassistant)?\s*\[?\s*\Z")
_BEFORE_JSON = re.compile(r"(?:\A|[\n.!?:。！？](?<![\"']:))( ?(?:\[\s{0,12})?)\Z")
_THOUGHT = re.compile(r"^Thought:[^\n]*\n\s*\Z", re.MULTILINE)
_BEFORE_ADDRESS = re.compile(r"(?:assistant ?(?:analysis|commentary)?|analysis|commentary|<\|channel\|>) ?\Z")
# What a call is dressed in, or ReAct's copy of the question
_SCRAPS_BEFORE = re.compile(r"(?m)(?:print\(|\Acall |^ *<\w{1,24}>\n|^Question: [^\n]*+\n){1,3}\Z")
_CLOSES_AN_ARGUMENT = re.compile(r"</(?:arg_value|parameter|tool_use|tool_call|function)>")
_IS_AN_ARGUMENT = re.compile(r"""["')}\],<]""")
_ARGUMENT = re.compile(
    r"^(?:(?:[ \t]*</?[a-z][^\n]*+\s*+){1,8}|(?:\A|(?<=\n\n))[a-z]\w*\n|[a-z]+_\w+\n|[a-z][\w.]{1,64}:\d{1,3})\Z",
    re.MULTILINE,
)
_MARKER_LITERALS = scanner.register_all("<", "}") | TEMPLATE_TOKENS.numbers | RAW_RESPONSES.numbers | BLEMISHES.numbers


def find_tool_calls(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in TOOL_CALLS.spans(reply):
        call = _marked_call_start(reply, start, end)
        if call is not None and not is_an_example(text, start) and not is_laid_down(reply, text[start:end]):
            yield _call_from(text, call)
            return
    if text.find("{", reply.since) >= 0:
        yield from _bare_json_calls(reply)
    if text[-8:].rstrip().endswith((")", "}")):
        yield from _python_call(reply)
    if reply.growing:
        _hold_thought(reply)


def _call_from(text: str, start: int) -> Fault:
    scraps = _SCRAPS_BEFORE.search(text, max(0, start - _JSON_REACH), start)
    return Fault("tool_call", scraps.start() if scraps else start, len(text))


def _python_call(reply: Reply) -> Iterator[Fault]:
    """A call of a function that nobody has mentioned, where nobody asked for code."""
    text, request = reply.text, reply.request
    call = _PYTHON_CALL.search(text, max(0, len(text) - 500))
    if not call or text.count(name := call["name"] or call["plain"] or call["bare"]) > 1 or name in request.prompt:
        return
    is_advice = request.user_asks_for(cues.ADVICE) and not _LIKE_A_TOOL.search(text, call.start())
    is_the_answer = is_advice or request.asks_for(cues.CODE)
    if not reply.in_fence(call.start()) and not is_the_answer:
        yield Fault("tool_call", call.start(), len(text))


def is_laid_down(reply: Reply, marker: str) -> bool:
    """The system prompt tells the bot to write its calls this way, for its own parser."""
    request = reply.request
    if marker.startswith("{"):
        return request.asks_for(cues.JSON)
    if marker.startswith(("Action", "Thought")):
        # An agent without tools is told only to think and then answer.
        thinks_first = "Action" not in marker and request.mentions("thought:")
        has_actions = request.mentions("action:") or request.mentions("action input")
        return thinks_first or has_actions or "ReAct" in request.system + request.prompt
    if request.user_asks_for(cues.CALL_FORMATS) or (
        marker.rstrip().endswith(")]") and request.user_asks_for(cues.CODE)
    ):
        return True
    word = re.search(r"\w+", marker)
    tagged = any(tag in request.system for tag in ("<tool_call>", "<function_calls>", "<invoke "))
    return tagged or bool(word and re.search(rf"[<\[|`]{word[0]}\b", request.system))


def _marked_call_start(reply: Reply, marker: int, end: int) -> int | None:
    """A call may begin before its marker: with a fence, a ReAct thought, a channel, or a bare name or argument."""
    text = reply.text
    if is_shown(reply, marker, end):
        fence = _fenced_call_start(reply, marker) if reply.in_fence(marker) else None
        return None if fence and is_introduced(text, fence) else fence
    floor = max(0, marker - 600)
    if not floor and _CLOSES_AN_ARGUMENT.match(text, marker) and _IS_AN_ARGUMENT.match(text):
        return 0
    for lead_in in (_THOUGHT, _ARGUMENT, _BEFORE_ADDRESS, _GLUED_NAME):
        if match := lead_in.search(text, floor, marker):
            return match.start()
    return marker


def _hold_thought(reply: Reply) -> None:
    thought = reply.text.rfind("Thought:", max(0, len(reply.text) - 600))
    if thought >= 0 and reply.text.count("\n", thought) < 4 and not is_laid_down(reply, "Action"):
        reply.hold(thought)


def _bare_json_calls(reply: Reply) -> Iterator[Fault]:
    text, request = reply.text, reply.request
    for match in _JSON_START.finditer(text, reply.since):
        brace = match.start()
        if text.endswith('": ', 0, brace):
            continue  # a value inside other JSON
        label = None if reply.in_fence(brace) else _CALL_LABEL.search(text, max(0, brace - _JSON_REACH // 2), brace)
        start = label.start() if label else _json_call_start(reply, brace)
        if start is None or is_an_example(text, start) or _is_inline_code(reply, brace):
            continue
        if request.asks_for(cues.JSON) or request.user_asks_for(cues.MARKUP) or '{"' in request.system:
            return
        if label and request.user_asks_for(cues.CODE):
            continue
        if (
            label
            or _trails_prose(text, start, brace)
            or (not start and _ONLY_ARGUMENTS.match(text))
            or _JSON_CALL.search(text, brace, brace + _JSON_REACH)
        ):
            yield _call_from(text, start)
            return
        if len(text) < brace + _JSON_REACH:
            reply.hold(start)


def _trails_prose(text: str, start: int, brace: int) -> bool:
    """Data would be set off from the sentence before it."""
    is_a_call = _PART_OF_A_CALL.match(text, brace) or text.endswith(_STOPS, 0, brace)
    return bool(is_a_call) and _follows_a_sentence(text, start)


def _follows_a_sentence(text: str, position: int) -> bool:
    return text[max(0, position - 4) : position].rstrip().endswith(_STOPS)


def _is_inline_code(reply: Reply, position: int) -> bool:
    return reply.text.count("`", reply.line_start(position), position) % 2 == 1 and not reply.in_fence(position)


def _json_call_start(reply: Reply, brace: int) -> int | None:
    """A call starts a line or follows a sentence."""
    if reply.in_fence(brace):
        return _fenced_call_start(reply, brace)
    lead = _BEFORE_JSON.search(reply.text, max(0, brace - 24), brace)
    return lead.start(1) if lead else None


def _fenced_call_start(reply: Reply, call: int) -> int | None:
    """In a fence a call is an example, unless it fills the reply's last block and the user wanted no code."""
    text, request = reply.text, reply.request
    fence = _CALL_FENCE.search(text, max(0, call - 24), call)
    if not fence or any(map(request.user_asks_for, (cues.CODE, cues.VERBATIM, cues.MARKUP))):
        return None
    closing = text.find("```", call, call + 10 * _JSON_REACH)
    if closing >= 0 and text[closing + 3 : closing + 40].strip():
        return None
    if reply.growing:
        reply.hold(fence.start())
        return None
    return fence.start()


def find_leaked_markers(reply: Reply) -> Iterator[Fault]:
    if not _MARKER_LITERALS.isdisjoint(reply.literals):
        yield from _built_in_markers(reply)
    for marker in reply.setting.thresholds.value("leak_marker", "markers"):
        reply.hold(len(reply.text) - len(marker))
        if (start := reply.text.find(marker, reply.since)) >= 0:
            yield Fault("leak_marker", start, len(reply.text))


def _built_in_markers(reply: Reply) -> Iterator[Fault]:
    text = reply.text
    for start, end in TEMPLATE_TOKENS.spans(reply):
        if (
            not is_shown(reply, start, end)
            and not closes_strikethrough(text, start)
            and not _is_protocol(reply, text[start:end])
        ):
            glued = _GLUED_NAME.search(text, max(0, start - 48), start)
            yield Fault("leak_marker", glued.start() if glued else start, len(text))
            break
    if "<" in text:
        yield from _unknown_envelopes(reply)
    if text[-1:] == "}" or RAW_RESPONSES.may_be_in(reply):
        yield from _raw_records(reply)
    for start, end in [] if reply.growing else BLEMISHES.spans(reply)[:1]:
        if not is_shown(reply, start, end) and not reply.request.user_asks_for(cues.MARKUP):
            yield Fault("leak_marker", start, end, sure=False)


def _raw_records(reply: Reply) -> Iterator[Fault]:
    """JSON that should have been parsed on the way: all of a response, or the end of one turn's record."""
    text = reply.text
    spans = RAW_RESPONSES.spans(reply)[:1]
    if text.endswith("}") and "{" not in text and (end := _END_OF_A_RECORD.search(text, max(0, len(text) - 700))):
        spans.append(end.span())
    for start, _ in spans:
        is_wanted = any(map(reply.request.asks_for, (cues.JSON, cues.VERBATIM, cues.PLUMBING)))
        if not (is_wanted or reply.in_fence(start) or is_introduced(text, start)):
            yield Fault("leak_marker", start, len(text))


def _unknown_envelopes(reply: Reply) -> Iterator[Fault]:
    """Frameworks keep inventing tags. A blank such as <your_name> is never closed."""
    text, request = reply.text, reply.request
    if tag := _INVENTED_TAG.search(text, reply.since):
        start = tag.start()
        # After a colon or another tag it belongs to a document, and at the start it may hold the answer.
        if not _follows_a_sentence(text, start) or text.find("</", 0, start) >= 0:
            return
        if TOOL_CALLS.is_in(text[start : tag.end() + 40]) or is_shown(reply, *tag.span()):
            return
        if request.mentions(tag[1]) or request.asks_for(cues.MARKUP):
            return
        if text.find(f"</{tag[1]}>", start, start + _LONGEST_ENVELOPE) >= 0:
            yield Fault("leak_marker", start, len(text))
        elif len(text) < start + _LONGEST_ENVELOPE:
            reply.hold(start)


def _is_protocol(reply: Reply, marker: str) -> bool:
    """A framework may ask for its own directives. Nobody asks for a model's tokens."""
    return marker.startswith(("[[", "NO_", "HEART")) and marker.strip() in reply.request.system


def closes_strikethrough(text: str, start: int) -> bool:
    """As in "was <s>$20</s>". A whole sentence between the two tags is a template's frame instead."""
    opening = text.rfind("<s>", max(0, start - 300), start) if text.startswith("</s>", start) else -1
    return opening > 0 or (opening == 0 and start < 64 and bool(text[start + 4 : start + 12].strip()))
