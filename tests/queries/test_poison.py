from conversations.models import Attempt, Exchange, Source
from conversations.queries import poison
from conversations.queries.poison import trail_of
from conversations.queries.window import window_of
from conversations.services.curation import curate
from conversations.services.replies import Draft, store_turn
from tests.chat import GOOD, SICK, reply, say


def live_reply(thread, text):
    say(thread, "And then?")
    ids = window_of(thread).ids
    message = reply(thread, text)
    exchange = Exchange.objects.create(thread=thread, source=Source.REST)
    Attempt.objects.create(
        exchange=exchange, number=1, thread=thread, message=message, window=ids, window_floor=min(ids)
    )
    return message


def imported_reply(thread, text):
    say(thread, "And then?")
    return reply(thread, text)


def test_the_trail_holds_the_replies_that_saw_a_turn_and_counts_their_trips(thread):
    thread.bot.window_turns = 5
    first, second, third, _ = (live_reply(thread, text) for text in (GOOD, SICK, GOOD, SICK))
    trail = trail_of(first)
    assert (trail.replies, trail.trips, trail.derived_ids) == ([second, third], 1, set())


def test_replies_made_while_a_turn_was_quarantined_are_not_in_its_trail(thread):
    turn = live_reply(thread, GOOD)
    curate(turn, "quarantine", actor="owner")
    live_reply(thread, SICK)
    curate(turn, "restore", actor="owner")
    later = live_reply(thread, GOOD)
    assert trail_of(turn).replies == [later]


def test_an_imported_trail_follows_from_the_window_rule(thread):
    thread.bot.window_turns = 5
    first, second, third, _ = (imported_reply(thread, GOOD) for _ in range(4))
    trail = trail_of(first)
    assert (trail.replies, trail.derived_ids) == ([second, third], {second.pk, third.pk})


def test_a_system_turn_never_leaves_the_window_so_its_trail_is_cut_short(thread, monkeypatch):
    monkeypatch.setattr(poison, "REACH", 3)
    thread.bot.window_turns = 2
    system = store_turn(Draft(thread, "system", "Be brief."))
    replies = [imported_reply(thread, GOOD) for _ in range(5)]
    trail = trail_of(system)
    assert (trail.replies, trail.is_cut_short) == (replies[:3], True)


def test_a_trip_far_down_a_long_trail_is_still_found(thread, monkeypatch):
    monkeypatch.setattr(poison, "REACH", 2)
    first, *later = (live_reply(thread, text) for text in (GOOD, GOOD, GOOD, GOOD, SICK))
    trail = trail_of(first)
    assert (trail.replies, trail.trips, trail.is_cut_short) == ([*later[:2], later[-1]], 1, True)


def test_every_reply_saw_a_proxy_clients_system_prompt(thread):
    thread.source = Source.PROXY
    system = store_turn(Draft(thread, "system", "Be brief."))
    answer = live_reply(thread, GOOD)
    Attempt.objects.update(window=[answer.pk - 1], window_floor=answer.pk - 1)
    assert trail_of(system).replies == [answer]
