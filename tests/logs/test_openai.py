import json

import pytest

from guardian.logs import LogError
from tests.logs.samples import json_lines, openai_chat, read, said

CHAT = openai_chat("High tide?", "At noon.")
TURNS = [("user", "High tide?"), ("assistant", "At noon.")]


def only_turn(**message):
    return read({"messages": [message]})[0].turns[0]


@pytest.mark.parametrize("log", [CHAT, [CHAT], CHAT["messages"], [CHAT["messages"]], json_lines(*CHAT["messages"])])
def test_reads_one_conversation_in_any_wrapping(log):
    assert said(log) == [TURNS]


@pytest.mark.parametrize("log", [[CHAT, CHAT], json_lines(CHAT, CHAT), json_lines(CHAT["messages"], CHAT["messages"])])
def test_keeps_conversations_apart(log):
    assert said(log) == [TURNS, TURNS]


def test_joins_content_parts_and_leaves_out_reasoning():
    parts = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Look:"}, {"type": "image_url"}]
    assert only_turn(role="user", content=parts).text == "Look:\n[image]"


def test_a_refusal_is_the_reply():
    assert only_turn(role="assistant", content=None, refusal="I cannot.").text == "I cannot."


def test_a_legacy_function_call_becomes_a_tool_call_paired_with_its_result():
    messages = [
        {"role": "assistant", "function_call": {"name": "tide", "arguments": {"port": "Hull"}}},
        {"role": "function", "name": "tide", "content": {"high": "12:00"}},
    ]
    call, result = read({"messages": messages})[0].turns
    assert call.tool_calls[0]["function"] == {"name": "tide", "arguments": '{"port": "Hull"}'}
    assert (result.role, json.loads(result.text)) == ("tool", {"high": "12:00"})
    assert result.tool_call_id == call.tool_calls[0]["id"] != ""


def test_roles_and_keys_may_be_in_any_case():
    assert said({"Messages": [{"Role": " ASSISTANT", "Content": "Hi"}]}) == [[("assistant", "Hi")]]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "wizard", "content": "x"}, "its role 'wizard'"),
        ({"content": "x"}, "it has no role"),
        ({"role": "user", "txet": "x"}, 'it has no "content"'),
        ("hello", "it should be an object, not text"),
    ],
)
def test_a_bad_message_is_named_with_its_line(message, cause):
    with pytest.raises(LogError, match=f"line 2: message 1: {cause}"):
        read(json_lines(CHAT, {"messages": [message]}))
