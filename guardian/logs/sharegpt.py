"""ShareGPT: `{"conversations": [{"from", "value"}]}`."""

import json

from guardian.logs import openai
from guardian.logs.conversation import Conversation, Options, Turn
from guardian.logs.errors import LogError
from guardian.logs.fields import Record, as_json_text


def read(record: Record, options: Options) -> Conversation:
    key = "conversations" if "conversations" in record else "conversation"
    turns = openai.read_turns(record, key, lambda message: _read_turn(message, options))
    return Conversation("ShareGPT", turns, id=openai.conversation_id(record))


def _read_turn(message: Record, options: Options) -> Turn:
    # Many data sets keep ShareGPT's outer key and OpenAI's inner ones.
    if "role" in message:
        return openai.read_turn(message, options)
    if "value" not in message:
        raise LogError('it has no "value"')
    if str(message.get("from")).strip().lower() in ("function_call", "tool_call"):
        return _read_function_call(as_json_text(message["value"]))
    return openai.read_turn(message | {"role": message.get("from"), "content": message["value"]}, options)


def _read_function_call(written: str) -> Turn:
    try:
        calls = json.loads(written)
        tool_calls = [openai.read_tool_call(call) for call in (calls if isinstance(calls, list) else [calls])]
    except ValueError, RecursionError, LogError:
        # A call that the model botched is text that it wrote, and the gate should see it.
        return Turn("assistant", written)
    return Turn("assistant", "", tool_calls=tool_calls or None)
