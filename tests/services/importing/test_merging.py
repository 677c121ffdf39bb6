"""Logs that go into a thread which also has live turns."""

import random

import pytest

from conversations.services.curation import curate
from conversations.services.erasure import erase_thread
from guardian.logs import LogError
from tests.chat import GOOD, SICK, reply, say
from tests.importing import export, history, load
from tests.logs.samples import openai_chat, whatsapp_chat


def test_a_key_that_is_new_gets_the_conversation_once(bot):
    load(bot, whatsapp_chat(*"ab"), key="whatsapp:+1")
    load(bot, whatsapp_chat(*"abcd"), key="whatsapp:+1")
    load(bot, whatsapp_chat(*"abcdef"))
    assert (bot.threads.get().key, history(bot)) == ("whatsapp:+1", [list("abcdef")])


def test_older_history_goes_before_the_live_turns(bot, thread):
    for text in ("Today", "ok", "Bye"):
        say(thread, text)
    load(bot, whatsapp_chat("Long ago", "Yes?", "ok", "Fine"), key=thread.key)
    assert history(bot) == [["Long ago", "Yes?", "ok", "Fine", "Today", "ok", "Bye"]]


def test_older_history_that_shares_only_stock_phrases_goes_before_the_live_turns(bot, thread):
    old, live = ([*(f"{word} {n}" for n in range(6)), "Good night", "Sleep well!", word] for word in ("Old", "New"))
    for number, text in enumerate(live):
        (say, reply)[number % 2](thread, text)
    load(bot, whatsapp_chat(*old), key=thread.key)
    assert history(bot) == [old + live]


def test_turns_after_the_overlap_go_by_their_time(bot, thread):
    load(bot, whatsapp_chat(*"ab"), key=thread.key)
    thread.refresh_from_db()
    say(thread, "Today")
    load(bot, whatsapp_chat(*"abcd"), key=thread.key)
    assert history(bot) == [[*"abcd", "Today"]]


def test_a_chat_of_a_few_words_is_not_stored_twice(bot):
    texts = random.Random(0).choices(["ok", "yes", "no"], k=600)
    load(bot, openai_chat(*texts[100:]), key="live")
    load(bot, openai_chat(*texts), key="live")
    assert history(bot) == [texts]


def test_live_turns_are_recognised_as_the_channel_formatted_them(bot, thread):
    say(thread, "When?")
    reply(thread, "**Soon**, I think.")
    load(bot, whatsapp_chat("Hi", "Hello", "When?", "*Soon*, I think.", "Thanks"), key=thread.key)
    assert history(bot) == [["Hi", "Hello", "When?", "**Soon**, I think.", "Thanks"]]


@pytest.mark.parametrize("delivered", [SICK, GOOD, SICK[:1500], SICK[700:]], ids=["raw", "healed", "start", "end"])
def test_a_quarantined_reply_does_not_return_in_any_form(bot, thread, delivered):
    say(thread, "When?")
    curate(reply(thread, SICK), "quarantine", actor="owner")
    load(bot, whatsapp_chat("When?", delivered), key=thread.key)
    assert (history(bot), bot.messages.count()) == ([["When?"]], 2)


def test_an_imported_thread_that_went_on_live_gets_no_turn_twice(bot):
    load(bot, openai_chat(*"ab"))
    thread = bot.threads.get()
    say(thread, "c")
    reply(thread, "d")
    load(bot, openai_chat(*"abcdab"))
    assert history(bot) == [list("abcdab")]


def test_a_plain_export_adds_nothing_to_its_own_bot_even_after_curation_or_erasure(bot, thread):
    say(thread, "When?")
    message = reply(thread, SICK)
    earlier = export(bot)
    curate(message, "edit", text="At ten.", actor="owner")
    load(bot, earlier)
    assert history(bot) == [["When?", "At ten."]]
    erase_thread(thread)
    load(bot, earlier)
    assert history(bot) == []


def test_an_erased_import_does_not_return_under_a_key(bot):
    load(bot, openai_chat(*"ab"))
    erase_thread(bot.threads.get())
    load(bot, openai_chat(*"ab"), key="live")
    assert history(bot) == []


def test_only_one_conversation_fits_under_a_key(bot):
    with pytest.raises(LogError, match="several conversations"):
        load(bot, [openai_chat("a"), openai_chat("b")], key="live")


def test_an_earlier_export_does_not_bring_back_the_edited_turn_of_an_erased_thread(bot, thread):
    curate(say(thread, "I live at 1 Peer Road."), "edit", text="I live at 1 Pier Road.", actor="owner")
    earlier = export(bot)
    erase_thread(thread)
    assert load(bot, earlier).messages == 0
