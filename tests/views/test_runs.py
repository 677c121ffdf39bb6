from decimal import Decimal

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from conversations.models import Installation, Run
from conversations.queries.runs import PAGE_SIZE
from conversations.services.replies import Draft, store_turn
from guardian.refusals import Refusal
from guardian.usage import Usage
from tests.agents import begin, configure, step, tool_loop, tool_round
from tests.chat import GOOD


@pytest.fixture
def stopped(bot, thread):
    configure(bot, max_steps=3)
    history = tool_loop(thread, "abc", run="nightly")
    with pytest.raises(Refusal):
        begin(thread, history, run="nightly")
    return Run.objects.get(key="nightly")


def listed(client, **filters):
    return [str(run) for run in client.get("/runs/", filters).context["page"].runs]


def test_runs_are_listed_by_why_they_stopped_and_chat_turns_are_not(owner_client, thread, stopped):
    step(thread)
    step(thread, run="hourly")
    assert listed(owner_client) == ["hourly", "nightly"]
    assert listed(owner_client, state="max_steps") == ["nightly"]
    assert listed(owner_client, state="running") == ["hourly"]
    assert dict(owner_client.get("/runs/").context["states"]) == {"running": 1, "max_steps": 1}


def test_senseless_filters_are_left_out(owner_client, stopped):
    assert listed(owner_client, state="x", bot="\x00", before="9" * 30) == ["nightly"]


def test_the_list_pages_both_ways(owner_client, bot):
    runs = Run.objects.bulk_create(Run(bot=bot, key=str(number), listed=True) for number in range(PAGE_SIZE + 2))
    assert f"before={runs[2].pk}" in owner_client.get("/runs/").text
    assert listed(owner_client, before=runs[2].pk) == ["1", "0"]
    assert listed(owner_client, after=runs[1].pk) == listed(owner_client)


def test_a_runs_page_shows_its_steps_its_chart_and_the_limit_that_fired(owner_client, stopped):
    page = owner_client.get(stopped.get_absolute_url()).text
    assert "It reached its limit of 3 steps." in page
    assert "Step 3: 360 tokens so far" in page
    assert page.count("<strong>search</strong>") == 3
    assert "only token caps bound that model" in page
    assert "$0.00" not in page


def test_a_tools_result_is_shown_as_text_until_its_thread_is_erased(owner_client, thread):
    called, _ = tool_round()
    run = step(thread, text="", tool_calls=called["tool_calls"], run="job").run
    store_turn(Draft(thread, "tool", "<b>seat 4A</b>", tool_call_id=called["tool_calls"][0]["id"]))
    assert "&lt;b&gt;seat 4A" in owner_client.get(run.get_absolute_url()).text
    thread.delete()
    page = owner_client.get(run.get_absolute_url()).text
    assert "seat 4A" not in page
    assert "1 step is not on record" in page


def test_more_steps_add_no_queries(owner_client, thread):
    def queries(key, steps):
        tool_loop(thread, map(str, range(steps)), run=key)
        url = Run.objects.get(key=key).get_absolute_url()
        with CaptureQueriesContext(connection) as captured:
            owner_client.get(url)
        return len([query for query in captured if "installation" not in query["sql"]])

    assert queries("short", 2) >= queries("long", 20)


def test_observe_mode_shows_where_the_run_would_have_stopped(owner_client, bot, thread):
    configure(bot, mode="observe", max_steps=1)
    run = [step(thread, run="job") for _ in range(3)][-1].run
    assert "Would have stopped: step limit" in owner_client.get("/runs/").text
    assert "would have stopped this run after step 1" in owner_client.get(run.get_absolute_url()).text


def test_one_click_stops_a_run(owner_client, thread):
    run = step(thread, run="job").run
    assert GOOD in owner_client.post(f"/runs/{run.pk}/stop/", follow=True).text
    assert Run.objects.get().stopped_by == "owner"


def test_pausing_goes_back_to_a_page_of_guardians_only(owner_client, bot):
    assert owner_client.post(f"/bots/{bot.pk}/pause/", {"next": "https://example.com/"}).url == "/connect/"
    bot.refresh_from_db()
    assert bot.paused
    assert owner_client.post(f"/bots/{bot.pk}/resume/", {"next": "/runs/"}).url == "/runs/"


def test_the_overview_shows_spend_against_the_cap_and_asks_to_confirm_it(thread):
    step(thread, usage=Usage(10, 10, cost=Decimal("3.5")))
    card = render_to_string("overview/_spend.html", {"csrf_token": "token"})
    assert all(words in card for words in ("$3.50", "of $25.00", "Confirm $25.00 a day"))


@pytest.mark.parametrize(
    ("typed", "cap", "confirmed"), [("7.5", 7.5, True), ("", None, True), ("-1", 25, False), ("lots", 25, False)]
)
def test_the_owner_sets_the_account_cap(owner_client, typed, cap, confirmed):
    owner_client.post("/spend-cap/", {"cap": typed})
    account = Installation.load()
    assert (account.daily_spend_cap, account.spend_cap_confirmed) == (cap, confirmed)
