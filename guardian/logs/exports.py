"""Guardian's own exports: OpenAI's format with the thread's key, and with `--raw` an audit record too."""

from guardian.logs import openai
from guardian.logs.conversation import Conversation, Options, Turn
from guardian.logs.errors import LogError
from guardian.logs.fields import Record, as_id, as_text

RAW_VERSION = 1


def recognises(record: Record) -> bool:
    return "guardian_export" in record or (isinstance(record.get("thread"), str) and "messages" in record)


def read(record: Record, options: Options) -> Conversation:
    key = as_text(record.get("thread"), '"thread"')
    if "guardian_export" not in record:
        return Conversation("Guardian", openai.read(record, options).turns, thread_key=key)
    if (version := as_id(record["guardian_export"], '"guardian_export"')) != str(RAW_VERSION):
        raise LogError(
            f"this export has format version {version[:20]}, and this Guardian reads version "
            f"{RAW_VERSION}. Upgrade Guardian to load it"
        )
    turns = openai.read_turns({"messages": []} | record, "messages", _read_raw_turn)
    return Conversation("Guardian", turns, thread_key=key, audit=record)


def _read_raw_turn(message: Record) -> Turn:
    text = as_text(message.get("raw") or message.get("content"), '"content"')
    return Turn(openai.read_role(message.get("role")), text)
