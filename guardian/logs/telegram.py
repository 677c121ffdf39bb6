"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from collections.abc import Iterator
from typing import Any

from guardian.logs.conversation import Conversation, Options, Turn
from guardian.logs.errors import at_line
from guardian.logs.fields import Record, as_id, as_record, as_text, as_time, snake_case
from guardian.logs.jsonstream import JsonStream

_CHAT_LISTS = ("chats", "left_chats")


def recognises(stream: JsonStream) -> bool:
    """Look only as far as the first message, since an export is one object of any size."""
    if stream.peek() != "{":
        return False
    for key in map(snake_case, stream.keys()):
        if key in _CHAT_LISTS and stream.peek() == "{":
            return True
        if key == "messages" and stream.peek() == "[":
            for _ in stream.items():
                first = stream.value()
                keys = set(map(snake_case, first)) if isinstance(first, dict) else set()
                return "role" not in keys and bool(keys & {"date", "date_unixtime"})
            return False
        stream.value()
    return False


def read(stream: JsonStream, options: Options) -> Iterator[Conversation]:
    while stream.peek():
        yield from _read_object(stream, options, is_account=True)


def _read_object(stream: JsonStream, options: Options, *, is_account: bool) -> Iterator[Conversation]:
    chat: Record = {}
    turns: list[Turn] = []
    start = stream.line
    for key in map(snake_case, stream.keys()):
        if key in _CHAT_LISTS and is_account:
            yield from _read_chat_list(stream, options)
        elif key == "messages":
            for line in stream.items():
                with at_line(line):
                    message = as_record(stream.value(), "a message")
                    if str(message.get("type")).lower() != "service":
                        turns.append(_read_turn(message, options))
        else:
            chat[key] = stream.value()
    with at_line(start):
        title = as_text(chat.get("name"), '"name"')
        yield Conversation("Telegram", turns, id=_chat_id(chat, turns), title=title, from_messenger=True)


def _read_chat_list(stream: JsonStream, options: Options) -> Iterator[Conversation]:
    for key in map(snake_case, stream.keys()):
        if key == "list":
            for _ in stream.items():
                yield from _read_object(stream, options, is_account=False)
        else:
            stream.value()


def _chat_id(chat: Record, turns: list[Turn]) -> str:
    chat_id = as_id(chat.get("id"), '"id"')
    if chat_id and chat.get("type") in ("personal_chat", "bot_chat"):
        # A private chat bears the id of the other side, so everyone's chat with one bot has the same id.
        senders = (turn.sender_id.removeprefix("user") for turn in turns)
        return f"{chat_id}:{next((sender for sender in senders if sender != chat_id), '')}"
    return chat_id


def _read_turn(message: Record, options: Options) -> Turn:
    return Turn(
        "user",
        _read_text(message.get("text")) or _attachment(message),
        id=as_id(message.get("id"), '"id"'),
        sender=as_text(message.get("from") or message.get("from_id"), '"from"') or "Deleted account",
        sender_id=as_text(message.get("from_id"), '"from_id"'),
        sent_at=as_time(message.get("date_unixtime") or message.get("date"), options.zone),
    )


def _read_text(text: Any) -> str:
    return "".join(map(_read_entity, text if isinstance(text, list) else [text]))


def _read_entity(value: Any) -> str:
    if not isinstance(value, dict):
        return as_text(value, '"text"')
    entity = as_record(value, '"text"')
    text = as_text(entity.get("text"), '"text"')
    # Telegram swallowed the fences, without which the gate would take quoted code for the bot's own words.
    if entity.get("type") == "pre":
        return f"```{as_text(entity.get('language'), 'a language')}\n{text}\n```"
    return f"`{text}`" if entity.get("type") == "code" else text


def _attachment(message: Record) -> str:
    kind = message.get("media_type") or ("photo" if "photo" in message else "attachment")
    return as_text(message.get("sticker_emoji"), '"sticker_emoji"') or f"[{str(kind).replace('_', ' ')}]"
