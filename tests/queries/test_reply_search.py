from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from conversations.models import Message, Thread
from conversations.queries import reply_search
from conversations.queries.cursors import Cursor
from conversations.queries.reply_search import Filters, Scope, find
from tests.chat import GOOD, LOOP, SICK, reply, say

LEAK = f'{GOOD}\n<tool_call>\n{{"name": "note", "arguments": {{}}}}\n</tool_call>'


def everything(filters, limit=3, **options):
    found = find(filters, limit=limit, **options)
    ids = list(found.ids)
    while found.cursor:
        found = find(filters, limit=limit, **options | {"after": found.cursor})
        ids += found.ids
    return ids


def test_any_mix_of_filters_finds_what_a_plain_query_does(thread, monkeypatch):
    monkeypatch.setattr(reply_search, "SLICE_ROWS", 7)
    monkeypatch.setattr(reply_search, "FIRST_SLICE_ROWS", 2)
    random, now = Random(1), timezone.now()
    for _ in range(40):
        # Few distinct times, so that slices end in the middle of a tie.
        at = now - timedelta(hours=random.randrange(4))
        say(thread, "And then?", sent_at=at)
        made = reply(thread, random.choice([GOOD, SICK, LEAK]), sent_at=at, model=random.choice(["", "a"]))
        Message.objects.filter(pk=made.pk).update(review=random.choice(["", "right_call"]))
    choices = {"model": ["", "a"], "review": ["", "right_call"], "outcome": ["healed"], "bot_id": [thread.bot_id]}
    for _ in range(60):
        columns = {name: random.choice(values) for name, values in choices.items() if random.random() < 0.4}
        scope, rule = random.choice([Scope.FLAGGED, Scope.ALL]), random.choice(["", "loop", "tool_call"])
        start = now - timedelta(hours=random.randrange(5))
        plain = Message.objects.filter(role="assistant", sent_at__gte=start, **columns)
        plain = plain.filter(flagged=True) if scope == Scope.FLAGGED else plain
        plain = plain.filter(findings__rule=rule).distinct() if rule else plain
        expected = [message.pk for message in plain.order_by("-sent_at", "-id")]
        assert everything(Filters(scope, columns, rule, start)) == expected


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("ПРИВЕТ", "привет"),
        ("Straße", "STRASSE"),
        ("İzmir", "izmir"),
        ("cafe\u0301", "CAFÉ"),
        ("don't", "don’t"),
        ("9%_", "%_"),
    ],
)
def test_search_is_literal_and_ignores_case_in_any_script(thread, written, typed):
    reply(thread, SICK)
    wanted = reply(thread, f"{written} {SICK}")
    assert everything(Filters(query=typed)) == [wanted.pk]


def test_search_reads_the_cut_text_too(thread):
    wanted = reply(thread, LEAK)
    assert everything(Filters(query="arguments")) == [wanted.pk]


def test_a_slice_ends_once_it_has_read_enough_text(thread, monkeypatch):
    monkeypatch.setattr(reply_search, "SLICE_CHARS", len(LOOP))
    oldest, *_, newest = [reply(thread, text) for text in (f"Needle. {SICK}", SICK, SICK)]
    assert find(Filters(query="needle"), limit=50).cursor.id == newest.pk
    assert everything(Filters(query="needle")) == [oldest.pk]


def test_a_reply_with_two_findings_of_a_rule_is_listed_once(thread):
    twice = reply(thread, SICK)
    again = twice.findings.filter(rule="loop").first()
    again.pk = None
    again.save()
    assert everything(Filters(rule="loop"), limit=1) == [twice.pk]


def test_it_walks_towards_newer_replies_too(thread):
    first, *later = [reply(thread, SICK) for _ in range(3)]
    assert everything(Filters(), after=Cursor(first.sent_at, first.pk), newer=True) == [each.pk for each in later]


def test_a_thread_that_is_still_being_imported_is_left_out(thread):
    reply(thread, SICK)
    Thread.objects.update(loading=True)
    assert everything(Filters()) == []
