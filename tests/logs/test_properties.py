"""Whatever a file holds, a reader gives conversations or a LogError, and never changes a text."""

import json
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from guardian.logs import LogError, jsonstream
from tests.logs.samples import FORMATS, JSON_FORMATS, as_bytes, json_lines, read, said, whatsapp_chat, zipped

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
texts = st.text(st.characters(exclude_categories=["Cs"]) | st.just("\ud83d"), min_size=1)
KEYS = [
    "role",
    "content",
    "messages",
    "conversations",
    "from",
    "value",
    "tool_calls",
    "function",
    "function_call",
    "arguments",
    "type",
    "text",
    "id",
    "chat",
    "history",
    "currentId",
    "parentId",
    "output",
    "mes",
    "extra",
    "send_date",
    "date",
    "date_unixtime",
    "timestamp",
    "chats",
    "list",
    "thread",
    "system",
]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from(["assistant", "tool", *KEYS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


def assert_read_or_refused(log):
    try:
        chats = said(log, assistant="Bot")
    except LogError as error:
        chats, cause = [], error.cause
    assert all(isinstance(text, str) for chat in chats for _, text in chat) if chats else cause


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for child in value if isinstance(value, list) else []:
        yield from objects_in(child)


@quick
@given(st.sampled_from(JSON_FORMATS), st.lists(texts, min_size=2, max_size=5), st.integers(1, 64))
def test_texts_come_back_unchanged_wherever_the_blocks_end(write, written, block):
    with patch.object(jsonstream, "_BLOCK", block):
        [chat] = said(write(*written), assistant="Bot")
    assert [text for _, text in chat] == written


@quick
@given(st.lists(st.from_regex(r"[a-z]([a-z:\- ]*[a-z]\n*[a-z])*", fullmatch=True), min_size=2, max_size=5))
def test_whatsapp_texts_come_back_unchanged(written):
    assert [text for _, text in said(whatsapp_chat(*written), assistant="Bot")[0]] == written


@quick
@given(st.sampled_from(JSON_FORMATS), st.sampled_from(KEYS), json_values, st.data())
def test_any_value_in_any_field_is_read_or_refused(write, key, value, data):
    log = write("Hi", "Hello")
    records = [json.loads(line) for line in log.splitlines()] if isinstance(log, str) else [log]
    data.draw(st.sampled_from(list(objects_in(records))))[key] = value
    assert_read_or_refused(json_lines(*records))


@quick
@given(st.sampled_from(FORMATS), st.booleans(), st.binary(max_size=4), st.data())
def test_a_damaged_file_is_read_or_refused(write, in_zip, damage, data):
    log = as_bytes(write("Hi", "Hello"))
    log = zipped({"log.txt": log}) if in_zip else log
    at = data.draw(st.integers(0, len(log)))
    assert_read_or_refused(log[:at] + damage + log[at + data.draw(st.sampled_from([0, len(damage), len(log)])) :])


@quick
@given(st.datetimes().map(lambda time: time.replace(year=2024, second=0, microsecond=0)), st.booleans())
def test_any_whatsapp_time_comes_back(time, day_first):
    stamp = time.strftime("%d.%m.%y, %H:%M" if day_first else "%m/%d/%y, %I:%M %p")
    [chat] = read(f"{stamp} - Bot: Hi", assistant="Bot", date_order="dmy" if day_first else "mdy")
    assert chat.turns[0].sent_at.replace(tzinfo=None) == time
