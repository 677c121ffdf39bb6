import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.models import Bot, Message, Thread
from conversations.services.bots import create_bot
from conversations.services.curation import curate
from conversations.services.erasure import delete_bot, erase_thread, expire_messages
from conversations.services.importing import writing
from guardian.logs import LogError
from tests.chat import GOOD, SICK
from tests.importing import history, load
from tests.logs.samples import FORMATS, json_lines, openai_chat, sharegpt_chat, telegram_chat, whatsapp_chat

every_format = pytest.mark.parametrize("write", FORMATS)


def chats(*transcripts):
    return json_lines(*(openai_chat(*texts) for texts in transcripts))


@every_format
def test_replies_are_gated_and_the_raw_text_is_kept(bot, write):
    summary = load(bot, write("When?", SICK))
    assert history(bot) == [["When?", GOOD]]
    assert bot.messages.get(role="assistant").raw == SICK
    assert (summary.new_threads, summary.messages, summary.tripped) == (1, 2, 1)


@every_format
def test_loading_twice_stores_once(bot, write):
    load(bot, write("When?", SICK))
    summary = load(bot, write("When?", SICK))
    assert (history(bot), summary.messages, summary.unchanged_threads) == ([["When?", GOOD]], 0, 1)


@every_format
def test_a_longer_export_adds_what_is_new_and_leaves_curation_alone(bot, write):
    load(bot, write("a", "b", "c", "d"))
    curate(bot.messages.get(content="b"), "quarantine", actor="owner")
    curate(bot.messages.get(content="d"), "edit", text="D", actor="owner")
    assert load(bot, write("a", "b", "c", "d", "e", "f")).grown_threads == 1
    assert history(bot) == [["a", "c", "D", "e", "f"]]


@every_format
def test_an_older_export_adds_nothing(bot, write):
    load(bot, write("a", "b", "c", "d"))
    assert load(bot, write("a", "b")).messages == 0


@every_format
def test_erased_text_does_not_return(bot, write):
    load(bot, write("a", "b", "c", "d"))
    erase_thread(bot.threads.get())
    load(bot, write("a", "b"))
    load(bot, write("a", "b", "c", "d"))
    assert history(bot) == []
    load(bot, write("a", "b", "c", "d", "e", "f"))
    assert history(bot) == [["e", "f"]]


def test_erased_text_does_not_return_in_an_export_that_differs_earlier_on(bot):
    talk = ["My address is 4 Mill Lane.", "I have noted 4 Mill Lane.", "And my birthday is in May.", GOOD, "ok", "Bye"]
    load(bot, whatsapp_chat("<Media omitted>", "Nice", *talk))
    erase_thread(bot.threads.get())
    load(bot, whatsapp_chat("IMG-1.jpg (file attached)", "Nice", *talk, "ok"))
    load(bot, whatsapp_chat("Someone else asks the same.", GOOD, *talk[2:4]))
    assert history(bot) == [["IMG-1.jpg (file attached)", "ok"], ["Someone else asks the same.", GOOD, *talk[2:4]]]


def test_pruned_turns_do_not_return(bot):
    load(bot, chats("abcd"))
    expire_messages(bot.messages.filter(content__in="ab").values_list("pk", flat=True))
    load(bot, chats("abcdef"))
    assert history(bot) == [list("cdef")]


def test_conversations_that_only_open_alike_stay_apart(bot):
    load(bot, chats("abc"))
    load(bot, chats("abx"))
    assert history(bot) == [list("abc"), list("abx")]


def test_conversations_that_part_only_late_stay_apart(bot):
    load(bot, chats("ab" * 20 + "cd"))
    assert load(bot, chats("ab" * 20 + "x")).new_threads == 1


def test_each_stored_thread_matches_once_in_a_file(bot):
    load(bot, chats("ab"))
    load(bot, chats("ab", "ab", "ab"))
    load(bot, chats("ab", "ab"))
    assert history(bot) == [list("ab")] * 3


def test_a_short_conversation_does_not_take_a_longer_ones_match(bot):
    load(bot, chats("abcd"))
    load(bot, chats("ab", "abcd"))
    assert history(bot) == [list("abcd"), list("ab")]


def test_ids_tell_equal_conversations_apart_and_repeated_ones_together(bot):
    load(bot, [sharegpt_chat(*"ab", id="x"), sharegpt_chat(*"ab", id="y"), sharegpt_chat(*"abcd", id="x")])
    assert history(bot) == [list("abcd"), list("ab")]


def test_row_numbers_that_recur_in_another_file_lose_nothing(bot):
    load(bot, sharegpt_chat(*"ab", id=1))
    load(bot, sharegpt_chat(*"xy", id=1))
    assert history(bot) == [list("ab"), list("xy")]


def test_an_export_of_earlier_dates_goes_in_its_place(bot):
    chat = telegram_chat(*"abcdef")
    load(bot, chat | {"messages": chat["messages"][2:4]})
    load(bot, chat)
    assert history(bot) == [list("abcdef")]


def test_naming_the_wrong_sender_can_be_put_right(bot):
    load(bot, telegram_chat("When?", SICK), assistant="Me")
    assert load(bot, telegram_chat("When?", SICK)).tripped == 1


def test_a_runaway_in_chunks_is_one_reply(bot):
    chunks = "".join(f"25/03/2025, 10:01 - Bot: {'Brighton. ' * 150}\n" for _ in range(7))
    load(bot, whatsapp_chat("When?", GOOD) + chunks)
    reply = bot.messages.get(role="assistant")
    assert reply.content.removesuffix("Brighton.").strip() == GOOD
    assert reply.raw.count("Brighton.") == 7 * 150


def test_a_curated_reply_that_comes_again_in_another_thread_is_quarantined(bot):
    story = f"{GOOD} The east wing is closed for repairs until spring, so start with the maps on the second floor."
    load(bot, chats(["Hi", story, "More", "One swipe"]))
    curate(bot.messages.get(content=story), "quarantine", actor="owner")
    load(bot, chats(["Hi", story, "More", "Another swipe"]))
    load(bot, chats(["Someone else", story]))
    assert history(bot)[1:] == [["Hi", "More", "Another swipe"], ["Someone else", story]]


def test_nul_and_half_an_emoji_are_stored(bot):
    log = openai_chat("a\0", "b\ud83d", id="\0\ud83d")
    log["messages"][1]["tool_calls"] = [{"id": "\0", "function": {"name": "\ud83d", "arguments": "\0"}}]
    load(bot, log)
    load(bot, log)
    assert history(bot) == [["a\ufffd", "b\ufffd"]]


def test_a_bad_file_stores_nothing(bot):
    with pytest.raises(LogError, match="line 501"):
        load(bot, chats(*["ab"] * 500) + "{")
    assert not Thread.objects.exists()


def test_a_long_thread_is_hidden_until_whole_and_goes_if_the_load_fails(bot, monkeypatch):
    seen, store_turns = [], writing.store_turns

    def fail_at_the_third(drafts):
        seen.append(history(bot))
        if len(seen) == 3:
            raise KeyboardInterrupt
        return store_turns(drafts)

    monkeypatch.setattr(writing, "ROWS_WHEN_QUIET", 2)
    monkeypatch.setattr(writing, "store_turns", fail_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        load(bot, chats("abcdef"))
    assert (seen, Message.objects.count()) == ([[], [], []], 0)
    load(bot, chats("abcdef"))
    assert history(bot) == [list("abcdef")]


files = st.lists(st.text("ab", min_size=1, max_size=4), min_size=1, max_size=5)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(files, files)
def test_every_conversation_is_stored_and_a_second_load_adds_nothing(db, first, second):
    bot = Bot(name="property")
    create_bot(bot)
    load(bot, chats(*first))
    load(bot, chats(*second))
    stored = history(bot)
    added = load(bot, chats(*second)).messages + load(bot, chats(*first)).messages
    delete_bot(bot)
    assert added == 0
    assert all(any("".join(thread).startswith(chat) for thread in stored) for chat in first + second)


def test_the_rest_of_a_runaway_that_an_export_cut_short_is_not_taken_for_a_new_reply(bot):
    start = whatsapp_chat("When?", SICK)
    load(bot, start)
    load(bot, start + "25/03/2025, 10:02 - Bot: And so it rambles on.\n25/03/2025, 10:03 - Me: Stop\n")
    assert history(bot) == [["When?", GOOD, "Stop"]]
