"""Recognises a log's format by its content, and hands it to that format's reader."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, TextIO

from guardian.logs import exports, files, messengers, openai, openwebui, sharegpt, sillytavern, telegram, whatsapp
from guardian.logs.conversation import Conversation, Options
from guardian.logs.errors import LogError, UnknownAssistant, at_line
from guardian.logs.fields import Record, as_record
from guardian.logs.jsonstream import JsonStream

_FORMATS = "Guardian reads OpenAI, ShareGPT, Open WebUI, SillyTavern, Telegram (JSON) and WhatsApp logs"
# An iOS chat opens with a bracket too, but a digit follows it.
_JSON_START = re.compile(r"\s*(\{|\[\s*([\[\]{\"]|$))")


def read(file: IO[bytes], options: Options) -> Iterator[Conversation]:
    """The conversations of a seekable file, one at a time. Raises LogError, possibly after some of them."""
    senders: Counter[str] = Counter()
    found = False
    with files.open_text(file) as text:
        for conversation in _read_any(text, options):
            # An account's export also holds its owner's chats with people, which are none of Guardian's business.
            if conversation.from_messenger and not messengers.mark_assistant(conversation.turns, options.assistant):
                senders.update(turn.sender for turn in conversation.turns)
            elif conversation.turns or conversation.audit or conversation.thread_key:
                found = True
                openai.pair_tool_turns(conversation.turns)
                yield conversation
    if not found:
        raise UnknownAssistant(senders, asked_for=options.assistant) if senders else LogError("the log has no messages")


def _read_any(text: TextIO, options: Options) -> Iterator[Conversation]:
    head = text.read(files.HEAD_CHARS)
    text.seek(0)
    if "\0" in head[:4]:
        raise LogError(files.NOT_UTF8)
    if _JSON_START.match(head):
        is_telegram = telegram.recognises(JsonStream(text))
        text.seek(0)
        yield from (telegram.read if is_telegram else _read_json)(JsonStream(text), options)
    elif whatsapp.recognises(head):
        yield whatsapp.read(text, options)
    elif start := head.lstrip():
        cause = f"no chat log starts with {start.splitlines()[0][:40]!r}. {_FORMATS}"
        raise LogError(cause, line=head[: -len(start)].count("\n") + 1)
    else:
        raise LogError("the file is empty")


def _read_json(stream: JsonStream, options: Options) -> Iterator[Conversation]:
    while stream.peek():
        lines = stream.items() if stream.peek() == "[" else _lines_until_array(stream)
        yield from _read_records(((line, stream.value()) for line in lines), options)


def _lines_until_array(stream: JsonStream) -> Iterator[int]:
    while stream.peek() not in ("", "["):
        yield stream.line


def _read_records(values: Iterator[tuple[int, Any]], options: Options) -> Iterator[Conversation]:
    """Each value is a whole conversation, or one message of a conversation that is spread over many."""
    spread: Conversation | None = None
    for line, value in values:
        with at_line(line):
            record = {"messages": value} if isinstance(value, list) else as_record(value, "a conversation")
            if "mes" in record:
                spread = spread or sillytavern.begin({})
                spread.turns.append(sillytavern.read_turn(record, options))
            elif "role" in record and "messages" not in record:
                spread = spread or Conversation("OpenAI", [])
                spread.turns.append(openai.read_turn(record, options))
            else:
                if spread:
                    yield spread
                spread = sillytavern.begin(record) if sillytavern.is_header(record) else None
                if not spread:
                    conversation = _read_conversation(record, options)
                    conversation.line = line
                    yield conversation
    if spread:
        yield spread


def _read_conversation(record: Record, options: Options) -> Conversation:
    if exports.recognises(record):
        return exports.read(record, options)
    if openwebui.recognises(record):
        return openwebui.read(record, options)
    if "messages" in record:
        return openai.read(record, options)
    if "conversations" in record or "conversation" in record:
        return sharegpt.read(record, options)
    raise LogError(f'this record has no "messages" or "conversations". {_FORMATS}')
