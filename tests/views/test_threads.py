import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Bot, Curation, Message, Source, Thread
from conversations.queries import audit, transcript
from conversations.services import erasure
from conversations.services.curation import curate, curate_many
from conversations.services.replies import Draft, store_turn, store_turns
from conversations.templatetags.ui import as_seen
from tests.chat import GOOD, SICK, reply, say

HOSTILE = "<script>alert(1)</script>"


def chat(thread, turns):
    return store_turns([Draft(thread, ("user", "assistant")[n % 2], f"Turn number {n}.") for n in range(turns)])


def shown_ids(response):
    return [int(id) for id in re.findall(r'id="turn-(\d+)"', response.text)]


def decide(client, turn, query="", **form):
    return client.post(f"/threads/{turn.thread_id}/?turn={turn.pk}{query}", form, follow=True)


def content_of(turn):
    return Message.objects.get(pk=turn.pk).content


def test_a_thread_opens_at_its_end_and_pages_back_to_its_start(owner_client, thread):
    ids = [turn.pk for turn in chat(thread, 2 * transcript.PAGE + 5)]
    seen, query = [], ""
    while query is not None:
        response = owner_client.get(thread.get_absolute_url() + query)
        seen = shown_ids(response) + seen
        query = next(iter(re.findall(r'href="(\?before=\d+)', response.text)), None)
    assert seen == ids


def test_a_link_to_a_turn_shows_it_among_its_neighbours(owner_client, thread):
    turns = chat(thread, 200)
    for index in (0, 100, 199):
        shown = shown_ids(owner_client.get(thread.get_absolute_url(), {"turn": turns[index].pk}))
        assert {turn.pk for turn in turns[max(index - 5, 0) : index + 5]} <= set(shown)


def test_turns_say_whether_they_are_healed_edited_quarantined_or_outside_the_window(owner_client, thread):
    turns = chat(thread, 40)
    reply(thread, SICK)
    curate(turns[-1], "edit", actor="owner", text="Mine.")
    curate(turns[-3], "quarantine", actor="owner")
    page = owner_client.get(thread.get_absolute_url()).text
    assert [page.count(f">{label}<") for label in ("Healed", "Edited", "Quarantined")] == [1, 1, 1]
    assert page.count("Outside the window") == 10


def test_an_observed_proxy_thread_does_not_claim_that_anything_is_cut(owner_client, thread):
    Bot.objects.update(mode=Bot.Mode.OBSERVE)
    Thread.objects.update(source=Source.PROXY)
    reply(thread, SICK, observed=True)
    page = owner_client.get(thread.get_absolute_url()).text
    assert "characters would be cut" in page
    assert "take effect once the bot guards" in page
    assert "Guardian applies your changes" not in page


@pytest.mark.parametrize("query", ["", "&do=trim", "&do=edit", "&panel=trail", "&panel=audit"])
def test_text_stays_text(owner_client, bot, query):
    thread = Thread.objects.create(bot=bot, key=HOSTILE, title=HOSTILE, source=Source.REST)
    turn = curate(say(thread, HOSTILE), "edit", actor=HOSTILE, text=f'"</textarea>{HOSTILE}')
    reply(thread, HOSTILE, tool_calls=[{"id": "a", "function": {"name": HOSTILE, "arguments": HOSTILE}}])
    store_turn(Draft(thread, "tool", HOSTILE, tool_call_id="a"))
    for url in (f"/threads/{thread.pk}/?turn={turn.pk}{query}", "/threads/?q=<script>"):
        page = owner_client.get(url).text
        assert "&lt;script&gt;" in page
        assert HOSTILE not in page


@pytest.mark.parametrize("panel", ["window", "trail", "audit"])
def test_more_turns_and_changes_add_no_queries(owner_client, thread, panel):
    first, counts = say(thread, "Hello"), []
    for turns in (32, 120):
        for turn in chat(thread, turns)[:: 32 // 4]:
            curate(turn, "trim", actor="owner", keep_chars=4)
        reply(thread, SICK)
        owner_client.get("/threads/")
        with CaptureQueriesContext(connection) as queries:
            owner_client.get(thread.get_absolute_url(), {"turn": first.pk, "panel": panel})
        counts.append(sum("installation" not in query["sql"] for query in queries))
    assert counts[0] == counts[1]


def test_a_stale_edit_is_refused_and_handed_back_beside_the_newer_text(owner_client, thread):
    turn = curate(reply(thread, GOOD), "edit", actor="colleague", text="The newer text.")
    page = decide(owner_client, turn, "&do=edit", action="edit", text="My draft.", version=0).text
    assert content_of(turn) == "The newer text."
    assert "My draft.</textarea>" in page


def test_saving_an_untouched_text_area_is_no_edit(owner_client, thread):
    turn = say(thread, "one\r\ntwo\nthree")
    decide(owner_client, turn, action="edit", text="one\r\ntwo\r\nthree", version=0)
    assert not Curation.objects.exists()


def test_a_stale_bulk_restore_does_not_overrule_a_newer_edit(owner_client, thread):
    edited, other = (curate(turn, "quarantine", actor="owner") for turn in chat(thread, 2))
    selected = re.findall(r'name="selected" value="(\w+)"', owner_client.get(thread.get_absolute_url()).text)
    curate(edited, "edit", actor="colleague", text="The newer text.")
    assert "Left 1 turn as it is" in decide(owner_client, other, action="restore", selected=selected).text
    assert content_of(edited) == "The newer text."
    assert list(Message.objects.filter(quarantined=False)) == [other]


def test_a_selection_reaches_no_other_thread(owner_client, thread, bot):
    mine, other = say(thread, "Mine"), say(Thread.objects.create(bot=bot, key="other", source=Source.REST), "Other")
    decide(owner_client, mine, action="quarantine", selected=[as_seen(mine), as_seen(other), "x"])
    assert list(Message.objects.filter(quarantined=True)) == [mine]


def test_a_step_over_two_threads_is_undone_in_this_thread_only(owner_client, thread, bot):
    mine, other = say(thread, "Mine"), say(Thread.objects.create(bot=bot, key="other", source=Source.REST), "Other")
    step = curate_many([mine.pk, other.pk], "quarantine", actor="owner")
    decide(owner_client, mine, action="undo", step=step.id)
    assert list(Message.objects.filter(quarantined=True)) == [other]


def test_the_audit_trail_pages_through_every_step(owner_client, thread, monkeypatch):
    monkeypatch.setattr(audit, "PAGE", 2)
    for turn in chat(thread, 3):
        curate(turn, "quarantine", actor="colleague")
    first = owner_client.get(thread.get_absolute_url(), {"panel": "audit"})
    second = owner_client.get(thread.get_absolute_url(), {"panel": "audit", "older": first.context["audit"].older})
    assert [page.text.count("colleague") for page in (first, second)] == [2, 1]


@pytest.mark.parametrize("junk", ["", "x", "-1", "²", "9" * 30, "\x00", "1_" + "9" * 30, "1_1_" + "9" * 30])
def test_a_mangled_address_still_shows_the_page(owner_client, thread, junk):
    say(thread, "Hello")
    query = dict.fromkeys(("turn", "from", "before", "older", "done", "do", "shown", "bot", "q"), junk)
    for url in ("/threads/", thread.get_absolute_url(), "/threads/rescans/"):
        assert owner_client.get(url, query | {"panel": "audit"}).status_code == 200


def test_a_loading_thread_has_no_page(owner_client, thread):
    Thread.objects.update(loading=True)
    assert owner_client.get(thread.get_absolute_url()).status_code == 404


def test_erasing_needs_the_confirmation(owner_client, thread):
    owner_client.post(f"/threads/{thread.pk}/erase/")
    assert Thread.objects.exists()
    owner_client.post(f"/threads/{thread.pk}/erase/", {"confirmed": "on"})
    assert not Thread.objects.exists()


def test_a_long_thread_is_out_of_sight_at_once_and_erased_by_a_worker(owner_client, thread, monkeypatch):
    monkeypatch.setattr(erasure, "TURNS_AT_ONCE", 1)
    sick = [reply(thread, SICK) for _ in range(2)]
    assert "being erased" in owner_client.post(f"/threads/{thread.pk}/erase/", {"confirmed": "on"}, follow=True).text
    for page in (thread, *sick):
        assert owner_client.get(page.get_absolute_url()).status_code == 404
    for url in ("/", "/threads/", "/replies/"):
        assert thread.key not in owner_client.get(url).text
    erasure.finish_erasures()
    assert not Thread.objects.exists()


def test_the_trip_links_walk_back_through_the_trips_and_round_again(owner_client, thread):
    first, _, last = reply(thread, SICK), reply(thread, GOOD), reply(thread, SICK)
    targets = [owner_client.get(f"/threads/{thread.pk}/trip/", {"before": id}).url for id in ("", last.pk, first.pk)]
    assert targets == [f"/threads/{thread.pk}/?turn={turn.pk}" for turn in (last, first, last)]


def test_an_export_is_the_curated_history_and_a_raw_one_holds_what_was_removed(owner_client, thread):
    say(thread, "When?")
    curate(reply(thread, SICK), "edit", actor="owner", text="At ten.")
    clean, raw = (owner_client.get(f"/threads/{thread.pk}/export/{query}") for query in ("", "?raw=1"))
    assert [turn["content"] for turn in json.loads(clean.content)["messages"]] == ["When?", "At ten."]
    assert SICK in raw.text
    assert clean["Content-Disposition"].startswith("attachment")


def test_a_thread_without_a_name_goes_by_its_first_question_as_it_now_stands(owner_client, bot, thread):
    unnamed = Thread.objects.create(bot=bot, key="chat-1f", named=False, source=Source.PROXY)
    curate(say(unnamed, "My PIN is 4921"), "edit", actor="owner", text="My PIN is lost")
    say(thread, "Hello")
    assert re.findall("<b><bdi>(.*?)<", owner_client.get("/threads/").text) == [thread.key, "My PIN is lost"]
    assert "<bdi>My PIN is lost</bdi></h1>" in owner_client.get(unnamed.get_absolute_url()).text


def test_a_fallback_line_offers_no_cure_that_would_change_nothing(owner_client, thread):
    line = reply(thread, SICK, outcome="fallback")
    for url in (line.get_absolute_url(), f"/threads/{thread.pk}/?turn={line.pk}&do=trim"):
        assert not re.search(r'data-(key|press)="q"|Trim( here)?</[ab]', owner_client.get(url).text)


def test_the_trail_shows_what_a_reply_wrote_even_if_nothing_was_kept(owner_client, thread):
    question = say(thread, "Where?")
    reply(thread, "Hove. " * 200)
    page = owner_client.get(thread.get_absolute_url(), {"turn": question.pk, "panel": "trail"}).text
    assert "<bdi>Hove. Hove." in page
