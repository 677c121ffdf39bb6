"""Open WebUI's chat export: a tree of messages, of which one branch is on screen."""

import re
from typing import Any

from guardian.logs import openai
from guardian.logs.conversation import Conversation, Options, Turn
from guardian.logs.errors import LogError
from guardian.logs.fields import Record, as_list, as_record, as_text, as_time

# Open WebUI folds reasoning and tool use into typed blocks. A <details> that the model wrote has no such type.
_FOLD_START = re.compile(r'<details\s+type="(?:reasoning|tool_calls|code_interpreter)"')
_FOLD_END = "</details>"


def recognises(record: Record) -> bool:
    return isinstance(record.get("chat"), dict) or isinstance(record.get("history"), dict)


def read(record: Record, options: Options) -> Conversation:
    chat = as_record(record["chat"], '"chat"') if isinstance(record.get("chat"), dict) else record
    turns = [_read_turn(message, options) for message in _branch_on_screen(chat)]
    # A chat that was never saved has no id of its own, but its first message has.
    chat_id = as_text(record.get("id") or chat.get("id"), '"id"') or (turns[0].id if turns else "")
    title = as_text(record.get("title") or chat.get("title"), '"title"')
    return Conversation("Open WebUI", turns, id=chat_id, title=title)


def _branch_on_screen(chat: Record) -> list[Record]:
    history = as_record(chat.get("history") or {}, '"history"')
    tree: Any = history.get("messages")
    if not tree or not isinstance(tree, dict):
        return [as_record(message, "a message") for message in as_list(chat.get("messages", []), '"messages"')]
    current = as_text(history.get("current_id"), '"currentId"')
    if current not in tree:
        current = next(reversed(tree))
    branch: dict[str, Record] = {}
    while current in tree:
        if current in branch:
            raise LogError(f"message {current[:40]!r} is its own ancestor")
        branch[current] = {"id": current} | as_record(tree[current], "a message")
        current = as_text(branch[current].get("parent_id"), '"parentId"')
    return list(reversed(branch.values()))


def _read_turn(message: Record, options: Options) -> Turn:
    role = openai.read_role(message.get("role"))
    text = openai.read_content(message.get("content"))
    if role == "assistant":
        text = _without_folds(text) or _output_text(message)
    return Turn(
        role,
        text,
        id=as_text(message.get("id"), '"id"'),
        sent_at=as_time(message.get("timestamp"), options.zone),
        model=as_text(message.get("model"), '"model"'),
    )


def _output_text(message: Record) -> str:
    """The reply from the structured `output`, for a message whose `content` is empty."""
    items = [as_record(item, "an output item") for item in as_list(message.get("output") or [], '"output"')]
    return "\n".join(openai.read_content(item.get("content")) for item in items if item.get("type") == "message")


def _without_folds(text: str) -> str:
    visible, at = [], 0
    while (fold := _FOLD_START.search(text, at)) and (end := text.find(_FOLD_END, fold.end())) >= 0:
        visible.append(text[at : fold.start()])
        at = end + len(_FOLD_END)
    return "".join([*visible, text[at:]]).strip() if visible else text
