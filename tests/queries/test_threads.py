from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Source, Thread
from conversations.queries import threads
from conversations.queries.cursors import Cursor
from conversations.queries.search import Phrase
from conversations.queries.threads import Filters, thread_slice
from tests.chat import GOOD, SICK, reply, say


def chat(bot, key, *texts, sent_at=None):
    thread = Thread.objects.create(bot=bot, key=key, source=Source.REST)
    for text in texts:
        say(thread, text, sent_at=sent_at or timezone.now())
    return thread


def walk(typed="", *, limit=40, **filters):
    """Every key that the slices give, with the cursor passed as text, as a page does."""
    keys, after = [], None
    while True:
        found = thread_slice(Filters(Phrase(typed), **filters), after, limit=limit)
        keys += [row.thread.key for row in found.rows]
        if found.next is None:
            return keys
        after = Cursor.parse(str(found.next))


def test_threads_come_newest_first_and_once_each_also_when_their_times_are_equal(bot):
    then = timezone.now() - timedelta(days=1)
    chat(bot, "new", "Hello")
    for key in "abc":
        chat(bot, key, "Hello", sent_at=then)
    assert walk(limit=2) == ["new", "c", "b", "a"]


def test_a_thread_that_is_still_loading_is_hidden(bot):
    Thread.objects.create(bot=bot, key="half", source=Source.IMPORT, loading=True)
    assert walk() == []


def test_the_tripped_filter_leaves_out_healthy_threads(bot):
    reply(chat(bot, "sick"), SICK)
    reply(chat(bot, "well"), GOOD)
    assert walk(tripped=True) == ["sick"]


@pytest.mark.parametrize(
    ("typed", "text", "match"),
    [("привет", "Ну ПРИВЕТ!", "ПРИВЕТ"), ("strasse", "Die große Straße hier", "Straße"), ("café", "cafe\u0301", "café"),
     ("100%_", "at 100%_ now", "100%_"), ("a\x00", "a\x00b", "a\ufffd")],
)  # fmt: skip
def test_search_is_literal_and_ignores_case_in_any_script(bot, typed, text, match):
    chat(bot, "hit", text)
    chat(bot, "miss", "100 percent")
    [row] = thread_slice(Filters(Phrase(typed))).rows
    assert (row.thread.key, row.excerpt.match) == ("hit", match)


def test_search_finds_names_and_text_that_was_cut(bot):
    reply(chat(bot, "cut"), SICK)
    chat(bot, "brighton-trip", "Hello")
    assert walk("Brighton. Brighton") == ["cut"]
    assert walk("brighton", names_only=True) == ["brighton-trip"]


@pytest.mark.parametrize("limit", [1, 40])
def test_small_slices_find_the_same_threads_even_in_one_longer_than_a_slice(bot, monkeypatch, limit):
    chat(bot, "oldest", "needle")
    chat(bot, "long miss", *["hay"] * 6)
    chat(bot, "long hit", "needle", *["hay"] * 7)
    chat(bot, "needle", *["hay"] * 7)
    chat(bot, "twice", "needle", "hay", "hay", "needle")
    whole = walk("needle")
    monkeypatch.setattr(threads, "SLICE_TURNS", 3)
    monkeypatch.setattr(threads, "SLICE_THREADS", 2)
    assert walk("needle", limit=limit) == whole == ["twice", "needle", "long hit", "oldest"]
