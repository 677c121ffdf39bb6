from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Exchange, Installation, Run
from conversations.queries.runs import PAGE_SIZE
from conversations.services.replies import Draft, store_turn
from guardian.refusals import Refusal
from guardian.usage import Usage
from tests.agents import begin, configure, step, tool_loop, tool_round
from tests.chat import GOOD, say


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


def test_counts_stop_at_a_bound_and_say_so(owner_client, bot, monkeypatch):
    monkeypatch.setattr("conversations.queries.runs.MOST_COUNTED", 3)
    Run.objects.bulk_create(Run(bot=bot, listed=True, stopped_by=why) for why in ["stuck"] * 5 + ["timeout"] * 2)
    page = owner_client.get("/runs/").text
    assert 'Stuck <span class="badge">3+' in page
    assert 'Timed out <span class="badge">2<' in page


def test_a_run_goes_by_its_task_and_leads_to_its_thread(owner_client, thread):
    task, attempt = say(thread, "Book <me> a flight."), step(thread, run="job")
    Exchange.objects.update(user_turn=task)
    assert "Book &lt;me&gt; a flight." in owner_client.get("/runs/").text
    page = owner_client.get(attempt.run.get_absolute_url()).text
    assert "Book &lt;me&gt; a flight." in page
    assert f"{thread.get_absolute_url()}?turn={task.pk}" in page


def test_senseless_filters_are_left_out(owner_client, stopped):
    assert listed(owner_client, state="x", bot="\x00", before="9" * 30) == ["nightly"]


@pytest.mark.parametrize("state", ["", "stuck"])
def test_the_list_pages_both_ways(owner_client, bot, state):
    runs = Run.objects.bulk_create(
        Run(bot=bot, key=str(number), listed=True, stopped_by=state, answered=number % 3 == 0)
        for number in range(PAGE_SIZE + 2)
    )
    assert f"before={runs[2].pk}" in owner_client.get("/runs/", {"state": state}).text
    assert listed(owner_client, state=state, before=runs[2].pk) == ["1", "0"]
    assert listed(owner_client, state=state, after=runs[1].pk) == listed(owner_client, state=state)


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


def test_the_overview_shows_spend_against_the_cap_and_asks_to_confirm_it(owner_client, thread):
    step(thread, usage=Usage(10, 10, cost=Decimal("3.5")))
    card = owner_client.get("/").text
    assert all(words in card for words in ("$3.50", "of $25.00", "Confirm $25.00 a day"))
    assert "is used" not in card


def test_a_cap_that_is_nearly_spent_needs_attention(owner_client, thread):
    step(thread, usage=Usage(10, 10, cost=Decimal(21)))
    assert "84%</strong> of <bdi>the account’s daily spend cap of $25.00" in owner_client.get("/").text


@pytest.mark.parametrize(
    ("typed", "cap", "confirmed"), [("7.5", 7.5, True), ("", None, True), ("-1", 25, False), ("lots", 25, False)]
)
def test_the_owner_sets_the_account_cap(owner_client, typed, cap, confirmed):
    owner_client.post("/spend-cap/", {"cap": typed})
    account = Installation.load()
    assert (account.daily_spend_cap, account.spend_cap_confirmed) == (cap, confirmed)
