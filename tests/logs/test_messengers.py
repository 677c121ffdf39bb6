import textwrap

import pytest

from guardian.logs import UnknownAssistant
from tests.logs.samples import read, said, whatsapp_chat


def bubbles(*texts, minutes_apart=0):
    return "".join(f"25/03/2025, 10:{n * minutes_apart:02} - Bot: {text}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize("assistant", ["", "Nobody"])
def test_lists_the_senders_when_the_bot_is_not_among_them(assistant):
    with pytest.raises(UnknownAssistant, match=r"'Me' \(2\), 'Bot' \(1\)"):
        read(whatsapp_chat("a", "b", "c"), assistant=assistant)


@pytest.mark.parametrize(
    ("sender", "typed"), [("Zoë", " ZOE\u0308"), ("\u202a+1 (555) 010‑0100\u202c", "+15550100100")]
)
def test_the_bots_name_may_be_typed_as_people_type(sender, typed):
    assert said(f"25/03/2025, 10:00 - {sender}: Hi", assistant=typed) == [[("assistant", "Hi")]]


@pytest.mark.parametrize("texts", [["One good sentence.", "Hull. " * 249 + "Hull."], ["Hull."] * 9])
def test_chunks_are_one_reply(texts):
    assert said(bubbles(*texts), assistant="Bot") == [[("assistant", "\n\n".join(texts))]]


def test_short_bubbles_stay_apart():
    assert len(said(bubbles("Hi!", "How are you?"), assistant="Bot")[0]) == 2


def test_reminders_that_repeat_over_time_stay_apart():
    assert len(said(bubbles(*["Drink some water."] * 9, minutes_apart=5), assistant="Bot")[0]) == 9


@pytest.mark.parametrize(
    "split",
    [lambda text: [text[:1500], text[1500:3000], text[3000:]], lambda text: textwrap.wrap(text, 1200)],
    ids=["in a word", "at a space"],
)
def test_chunks_that_were_cut_in_a_sentence_are_joined_without_a_break(split):
    text = " ".join(f"word{number}" for number in range(1000, 1450))
    assert said(bubbles(*split(text)), assistant="Bot") == [[("assistant", text)]]
