"""Runaway agents, spent caps and a broken judge, against one `guardian serve` that only the command line set up."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import openai
import pytest

from tests.mailbox import Mailbox
from tests.model_server import ModelServer, Reply, refusal, tool_call
from tests.processes import Site, wait_until

TASK = [{"role": "user", "content": "Summarise the report."}]


class World:
    def __init__(self, site, mailbox, model):
        self.site, self.mailbox, self.model = site, mailbox, model

    def connect(self, name, **settings):
        self.key = self.site.bot(name, upstream_url=self.model.url, **settings)
        self.client = openai.OpenAI(base_url=f"{self.site.url}/v1", api_key=self.key)

    def ask(self, messages=TASK, run="", **options):
        headers = {"X-Guardian-Run": run} if run else {}
        answer = self.client.chat.completions.create(
            model="gpt-4o", messages=messages, extra_headers=headers, **options
        )
        return answer.choices[0].message

    def loop(self, then, run="", most=40):
        """An agent with no brake of its own. Returns the code of its refusal, and the calls that reached the model."""
        messages, before = list(TASK), len(self.model.requests)
        try:
            for _ in range(most):
                reply = self.ask(messages, run)
                messages += [reply.model_dump(exclude_none=True), then(reply)]
        except openai.APIStatusError as refused:
            return refused.code, len(self.model.requests) - before
        return None, most

    def read(self, path):
        return self.site.request("GET", f"/api/v1/{path}", key=self.key).json()

    def was_emailed(self, words):
        return wait_until(lambda: any(words in self.mailbox.text(index) for index in range(len(self.mailbox.emails))))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Mailbox() as mailbox, Site(tmp_path_factory.mktemp("limits"), EMAIL_URL=mailbox.url) as site:
        site.serve()
        yield site, mailbox


@pytest.fixture
def world(served):
    model, drafts = ModelServer(), count(1)
    model.default = lambda body: f"Draft {next(drafts)} needs another pass."
    yield World(*served, model)
    model.stop()


def go_on(reply):
    return {"role": "user", "content": "Continue."}


def answering(results):
    return lambda reply: {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": str(next(results))}


def using_all_it_may(body):
    """A model that is billed for as much as the request lets it write, up to 130 tokens."""
    return Reply("Here is more.", usage={"prompt_tokens": 10, "completion_tokens": min(body["max_tokens"], 130)})


def test_a_loop_stops_at_the_step_limit_and_the_owner_is_emailed(world):
    world.connect("steps", max_steps=3)
    assert world.loop(go_on, run="job") == ("max_steps", 3)
    run = world.read("runs/job")
    assert (run["stopped_by"], len(run["steps"]), run["tokens"]) == ("max_steps", 3, 90)
    assert world.was_emailed("limit of 3 steps")
    # Without the header, the first "Continue." is a new user turn.
    assert world.loop(go_on) == ("max_steps", 4)


@pytest.mark.parametrize("budget", [50, 500])
def test_a_token_budget_is_used_but_never_passed(world, budget):
    world.connect(f"budget-{budget}", token_budget=budget)
    world.model.default = using_all_it_may
    assert world.loop(go_on, run="job")[0] == "token_budget"
    assert budget * 0.7 < world.read("runs/job")["tokens"] <= budget


def test_a_hung_call_is_cut_at_the_deadline(world):
    world.connect("hung", run_timeout=2)
    world.model.will(hung := Reply("Too late.", wait=600))
    assert world.loop(go_on, run="job") == ("timeout", 1)
    assert wait_until(lambda: hung.hung_up)


def test_a_cycle_is_stuck_and_honest_polling_is_not(world):
    world.connect("tools")
    ids = count()
    world.model.default = lambda body: Reply(
        after=tool_call("status", "{}", f"c{next(ids)}"), finish_reason="tool_calls"
    )
    assert world.loop(answering(turn % 2 for turn in count())) == ("stuck", 10)
    assert world.loop(answering(count()), most=15) == (None, 15)


@pytest.mark.parametrize(("cap", "limit"), [("daily_token_cap", 1000), ("daily_spend_cap", 0.01)])
def test_a_daily_cap_holds_across_runs_and_is_emailed_as_it_nears_and_when_reached(world, cap, limit):
    world.connect(cap, **{cap: limit})
    world.model.default = using_all_it_may
    for number in range(6 + (cap == "daily_spend_cap")):
        world.ask(run=f"job-{number}")
    assert world.was_emailed(f"% of {cap}’s")
    assert world.loop(go_on, run="last")[0] == cap
    assert world.was_emailed(f"reached {cap}’s")


@pytest.mark.parametrize("answer", ["Looks fine to me!", refusal(429, "Slow down."), Reply(wait=600)])
def test_a_broken_judge_is_an_error_and_never_a_pass(world, answer):
    judge = ModelServer()
    judge.default = answer
    name = f"judged-{type(answer).__name__}"
    world.connect(name, judge_url=judge.url, judge_model="judge", judge_sample_rate=1, judge_timeout=1)
    world.client.chat.completions.create(model="gpt-4o", messages=TASK, extra_headers={"X-Guardian-Thread": "chat"})

    def failed_judgement():
        judgement = world.read("threads/chat/messages")["items"][-1]["judgement"]
        return judgement if judgement and judgement["error"] else None

    assert wait_until(failed_judgement)["verdicts"] == []
    judge.stop()


def test_the_account_cap_holds_under_32_calls_at_once(world):
    def spent():
        return (world.site.sql("SELECT sum(nanodollars) FROM conversations_spend")[0][0] or 0) / 10**9

    def refusal_code(number):
        try:
            world.ask(run=f"job-{number}", max_tokens=130)
        except openai.APIStatusError as refused:
            return refused.code

    world.connect("crowd")
    world.model.default = using_all_it_may
    cap, owner = round(float(spent()) + 0.01, 6), world.site.log_in()
    owner.post(f"{world.site.url}/spend-cap/", {"cap": cap})
    with ThreadPoolExecutor(32) as pool:
        codes = list(pool.map(refusal_code, range(32)))
    owner.post(f"{world.site.url}/spend-cap/", {"cap": ""})
    assert set(codes) == {None, "account_spend_cap"}
    assert cap - 0.002 < spent() <= cap
