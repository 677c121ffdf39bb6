from datetime import UTC, datetime

import pytest

from tests.logs.samples import json_lines, read, said, sillytavern_chat


def test_narration_is_a_system_turn_and_hidden_rows_and_swipes_are_no_turns():
    log = sillytavern_chat("Hi") + json_lines(
        {"name": "Bot", "mes": "Chosen", "swipes": ["Other", "Chosen"]},
        {"name": "Narrator", "mes": "Night falls.", "extra": {"type": "narrator"}},
        {"name": "Note", "mes": "For my eyes", "is_system": True},
    )
    assert said(log) == [[("user", "Hi"), ("assistant", "Chosen"), ("system", "Night falls.")]]


def test_each_header_starts_a_chat():
    assert said(sillytavern_chat("One") + sillytavern_chat("Two")) == [[("user", "One")], [("user", "Two")]]


@pytest.mark.parametrize(
    "written", ["2024-07-12T14:20:00.000Z", 1720794000000, "July 12, 2024 2:20pm", "2024-7-12@14h20m00s"]
)
def test_reads_each_of_its_ways_to_write_a_time(written):
    [chat] = read(json_lines({"mes": "Hi", "send_date": written}))
    assert chat.turns[0].sent_at == datetime(2024, 7, 12, 14, 20, tzinfo=UTC)
