"""Run limits as an agent meets them: through the proxy, with the `openai` client."""

import json
from datetime import timedelta
from itertools import count

import openai
import pytest
from django.db.models import F

from conversations.models import Alert, Bot, Reservation, Run
from conversations.queries.spend import spend_today
from conversations.services.bots import create_bot
from conversations.services.budgets.controls import stop_run
from conversations.tasks.alerts import send_alerts
from tests.chat import GOOD, LOOP
from tests.model_server import Reply, refusal, tool_call
from tests.processes import wait_until
from tests.trouble import age_alerts

TASK = {"role": "user", "content": "Find me a flight to Lisbon."}


@pytest.fixture
def ask(sdk):
    def create(messages=(TASK,), run=None, model="scripted", **options):
        headers = {"X-Guardian-Run": run} if run else {}
        return sdk.chat.completions.create(model=model, messages=list(messages), extra_headers=headers, **options)

    return create


@pytest.fixture
def runaway(ask):
    """Loop with no exit of its own, and return the refusal that ends it."""

    def loop(tool=lambda: "No flights.", **options):
        messages = [TASK]
        for _ in range(30):
            try:
                reply = ask(messages, **options).choices[0].message
            except openai.APIStatusError as refused:
                return refused
            results = [{"role": "tool", "tool_call_id": call.id, "content": tool()} for call in reply.tool_calls or ()]
            messages += [reply.to_dict(), *(results or [{"role": "user", "content": "Continue."}])]
        pytest.fail("The loop was never stopped.")

    return loop


def searching(body):
    return Reply(after=tool_call("search", '{"to": "LIS"}', id=f"call_{len(body['messages'])}"))


def test_a_named_run_stops_at_its_step_limit_and_reports_why(runaway, ask, rest, model, configure):
    configure(max_steps=3)
    refused = runaway(run="jobs/7")
    assert (refused.status_code, refused.code) == (402, "max_steps")
    assert refused.response.headers["x-should-retry"] == "false"
    with pytest.raises(openai.APIStatusError, match="max_steps"):
        ask(run="jobs/7", stream=True)

    run = rest.call("GET", "/runs/jobs%2F7")
    assert (run["stopped_by"], run["tokens"], run["cost"], len(model.requests)) == ("max_steps", 90, None, 3)
    assert [(step["step"], step["tokens"]) for step in run["steps"]] == [(1, 30), (2, 60), (3, 90)]
    assert Alert.objects.get().run.key == "jobs/7"


def test_a_run_that_may_go_on_has_no_stop_and_is_its_bots_alone(ask, rest):
    ask(run="job", model="gpt-4o")
    run = rest.call("GET", "/runs/job")
    assert (run["stopped_by"], run["cost"]) == (None, 0.00015)
    rest.key = create_bot(Bot(name="other"))
    rest.call("GET", "/runs/job", status=404)


def test_a_scripted_continue_is_stopped_however_often_it_is_restarted(runaway, configure, monkeypatch):
    # A busy machine may take longer between two calls than a script is allowed.
    monkeypatch.setattr("conversations.services.budgets.runs.SCRIPTED_WITHIN", timedelta(minutes=5))
    configure(max_steps=6)
    assert [runaway().code for _ in range(4)] == ["max_steps"] * 4
    assert [run.steps for run in Run.objects.filter(listed=True)] == [6] * 4


def test_a_stuck_tool_loop_is_one_run_each_time_it_is_restarted(runaway, model):
    model.default = searching
    assert [runaway().code for _ in range(3)] == ["stuck"] * 3
    assert [(run.steps, run.tokens) for run in Run.objects.filter(listed=True)] == [(5, 150)] * 3


def test_the_email_about_a_stuck_run_quotes_its_last_call(runaway, model, mailbox):
    model.default = searching
    runaway()
    age_alerts(seconds=4)
    send_alerts()
    assert '> search {"to": "LIS"}' in mailbox.text()


def test_polling_goes_on_until_the_step_limit(runaway, model, configure):
    configure(max_steps=12)
    model.default, progress = searching, count()
    assert runaway(lambda: f"{next(progress)}% done").code == "max_steps"


def test_the_owner_stops_a_tool_loop_under_way(runaway, model):
    model.default = searching
    assert runaway(lambda: stop_run(Run.objects.get(listed=True).pk) or "No flights.").code == "owner"
    assert len(model.requests) == 1


def test_a_greedy_model_never_overshoots_the_budget(runaway, rest, model, configure):
    def greedy(body):
        sent = len(json.dumps([turn["content"] for turn in body["messages"]])) // 4
        return Reply(GOOD, usage={"prompt_tokens": sent, "completion_tokens": min(body["max_tokens"], 800)})

    configure(token_budget=2000)
    model.default = greedy
    assert runaway(run="job").code == "token_budget"
    assert 1800 < rest.call("GET", "/runs/job")["tokens"] <= 2000


@pytest.mark.parametrize("run", ["job", None])
def test_a_hung_call_is_cut_at_the_deadline(ask, model, configure, run):
    configure(run_timeout=0.5)
    model.will(hung := Reply(GOOD, wait=600))
    with pytest.raises(openai.APIStatusError) as refused:
        ask(run=run)
    assert refused.value.code == Run.objects.get().stopped_by == "timeout"
    # On a busy machine the deadline can pass before the request has left.
    wait_until(lambda: hung.hung_up or not model.requests)


def test_a_slow_tool_does_not_time_out_a_run_without_a_key(runaway, model, configure):
    def waits_a_day():
        Run.objects.update(**{name: F(name) - timedelta(days=1) for name in ("started_at", "replied_at")})
        return "Approved."

    configure(max_steps=3)
    model.default = searching
    assert (runaway(waits_a_day).code, runaway(waits_a_day, run="job").code) == ("max_steps", "timeout")


def test_a_regeneration_is_one_step_and_its_hang_up_counts_as_reserved(ask, rest, model):
    model.will(Reply(LOOP, ending="hang"), GOOD)
    ask(run="job", max_tokens=500)
    (step,) = rest.call("GET", "/runs/job")["steps"]
    assert (step["reply"], step["output_tokens"], step["estimated"]) == (GOOD, 510, True)
    assert spend_today().tokens == step["tokens"]


def test_a_providers_refusal_leaves_nothing_reserved_or_spent(ask, model):
    model.will(refusal(400, "No such model."))
    with pytest.raises(openai.BadRequestError):
        ask()
    assert (spend_today().tokens, Reservation.objects.count()) == (0, 0)


def test_observe_mode_passes_the_request_unchanged_and_reports_the_stop(ask, rest, model, configure):
    configure(mode="observe", max_steps=1, token_budget=5000)
    for _ in range(3):
        ask(run="job")
    run = rest.call("GET", "/runs/job")
    assert (run["stopped_by"], run["would_stop_by"], len(run["steps"])) == (None, "max_steps", 3)
    assert "max_tokens" not in model.requests[-1]
