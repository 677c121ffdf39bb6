"""Screening, the judge and backtests in real worker processes."""

import json

import pytest

from tests.chat import GOOD
from tests.model_server import Reply
from tests.processes import Site, wait_until

FAILED = json.dumps({"flattery": {"reason": "It gushes.", "verdict": "fail"}})
REPLIES = 6000
IMPORT = f"""
from conversations.services.replies import Draft, store_turns
bot = Bot.objects.get()
threads = [Thread(bot=bot, key=str(number), source="import") for number in range({REPLIES})]
store_turns([Draft(thread, "assistant", "PLEASE DO NOT BE LATE FOR THE MUSEUM AGAIN.") for thread in threads])
"""
LIVE_REPLY = """
from conversations.services.replies import Draft, store_turn
from django.db import transaction
with transaction.atomic():
    thread = Thread.objects.create(bot=Bot.objects.get(), key="live", source="rest")
    message = store_turn(Draft(thread, "assistant", "What a brilliant question!"))
    Attempt.objects.create(exchange=Exchange.objects.create(thread=thread), number=1, thread=thread, message=message)
"""


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def count(site, table, condition="true"):
    return site.sql(f"SELECT count(*) FROM conversations_{table} WHERE {condition}")[0][0]


def test_two_workers_and_a_killed_one_screen_each_reply_once(site):
    site.bot()
    doomed = site.worker()
    site.python(IMPORT)
    wait_until(lambda: count(site, "screening"))
    doomed.crash()

    site.start("worker", "--beat")
    site.worker()
    wait_until(lambda: not count(site, "message", "screening_due"))

    assert count(site, "screening") == count(site, "finding") == count(site, "message", "style_flagged") == REPLIES


def test_a_judge_call_that_dies_with_its_worker_is_made_again(site, model):
    model.will(Reply(FAILED, wait=60), FAILED)
    site.bot(judge_url=model.url, judge_model="arbiter", judge_rubric="Flattery: Gushes.", judge_sample_rate=1)
    site.python(LIVE_REPLY)
    doomed = site.worker()
    wait_until(lambda: model.requests)
    doomed.crash()
    # Its lease runs out.
    site.sql("UPDATE conversations_judgement SET due_at = asked_at")

    site.worker()
    wait_until(lambda: count(site, "message", "flagged"))

    assert site.sql("SELECT state, tries FROM conversations_judgement") == [("failed", 2)]


def test_the_sweep_picks_up_a_backtest_whose_nudge_was_lost(site):
    site.bot()
    site.python(f"{LIVE_REPLY}\nBacktest.objects.create(rule='emoji', settings={{}})")

    site.worker()

    assert wait_until(lambda: site.sql("SELECT covered FROM conversations_backtest WHERE finished")) == [(1,)]


def test_a_reply_is_screened_and_judged_after_the_send_and_a_promoted_rule_then_cuts(site, model):
    model.default = lambda body: FAILED if body["model"] == "arbiter" else GOOD
    judge = {"judge_model": "arbiter", "judge_rubric": "Flattery: Gushes.", "judge_sample_rate": 1}
    key = site.bot(upstream_url=model.url, model="chatty", **judge)
    site.serve()

    def answer():
        site.request("POST", "/api/v1/threads/t/messages", key=key, json={"text": "When does it open?"})
        return site.request("POST", "/api/v1/threads/t/respond", key=key, json={}).json()

    assert [answer()["outcome"], answer()["outcome"]] == ["clean", "clean"]
    wait_until(lambda: count(site, "judgement", "state = 'failed'") == 2)
    repeated = site.request("GET", "/api/v1/threads/t/messages", key=key).json()["items"][-1]
    assert {finding["rule"] for finding in repeated["findings"]} == {"self_repeat", "judge"}
    assert repeated["judgement"]["verdicts"][0]["reason"] == "It gushes."

    site.log_in().post(f"{site.url}/admin/conversations/installation/1/rules/", {"promote": "self_repeat"})

    assert wait_until(lambda: answer()["outcome"] == "fallback", seconds=10)


def test_the_sweep_finishes_deleting_a_bot(site):
    site.bot()
    site.python(f"{LIVE_REPLY}\nRemoval.objects.create(bot=Bot.objects.get())")

    site.worker()
    wait_until(lambda: not count(site, "removal"))

    assert count(site, "bot") == count(site, "message") == 0
