import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from conversations.models import Bot, JudgeCall, Judgement, Message, Reservation, Review, Spend
from conversations.queries.judging import judge_address, judge_records, judgement_json
from conversations.services import judging
from guardian.refusals import Refusal
from tests.after_send import configure, live_reply, screen_all
from tests.chat import GOOD, SICK, reply, say
from tests.model_server import USAGE, Reply, refusal

PASSED = json.dumps({"flattery": {"reason": "It is plain.", "verdict": "pass"}})
FAILED = json.dumps({"flattery": {"reason": "It gushes.", "verdict": "fail"}})


@pytest.fixture(autouse=True)
def _judge(bot, model):
    model.default = PASSED
    configure(bot, judge_url=model.url, judge_model="arbiter", judge_rubric="Flattery: Gushes.", judge_sample_rate=1)


def work():
    """What a worker does, with every pause between tries cut short."""
    screen_all()
    while Judgement.objects.filter(state="pending").update(due_at=timezone.now()):
        for judgement in judging.due().order_by("pk"):
            judging.judge_reply(judgement.pk)


def judge_now(message):
    judging.request_judgement(message)
    work()
    return Judgement.objects.get(message=message)


def test_a_failed_reply_joins_the_review_list_and_stays_as_it_was(thread, model):
    model.will(FAILED)
    live_reply(thread, GOOD)

    work()

    message = Message.objects.get(flagged=True, findings__rule="judge")
    assert (message.content, message.tripped, message.quarantined) == (GOOD, False, False)
    assert judgement_json(message)["verdicts"] == [{"criterion": "Flattery", "passed": False, "reason": "It gushes."}]


def test_the_judge_sees_the_persona_the_recent_turns_and_the_sent_text(bot, thread, model):
    configure(bot, system_prompt="You are a museum guide.")
    say(thread, "When does it open?")
    live_reply(thread, SICK)
    say(thread, "Thanks!")

    work()

    assert json.loads(model.requests[0]["messages"][1]["content"]) == {
        "persona": "You are a museum guide.",
        "conversation": [{"role": "user", "text": "When does it open?"}],
        "reply": Message.objects.get(tripped=True).content,
    }


def test_regenerated_replies_are_judged_whatever_the_rate(bot, thread):
    configure(bot, judge_sample_rate=0)
    live_reply(thread, GOOD)
    regenerated = live_reply(thread, GOOD, outcome="regenerated")

    work()

    assert list(Judgement.objects.values_list("pk", "trigger", "state")) == [(regenerated.pk, "regenerated", "passed")]


def test_imported_and_sample_replies_are_judged_only_on_request(bot, thread, model):
    imported = reply(thread, GOOD, outcome="regenerated")
    work()
    configure(bot, is_sample=True)
    sample = live_reply(thread, GOOD)
    work()

    assert model.requests == []
    assert [judge_now(imported).state, judge_now(sample).state] == ["passed", "passed"]


def test_the_judge_is_off_until_it_has_a_model(bot, thread):
    configure(bot, judge_model="")
    message = live_reply(thread, GOOD)

    work()

    assert not Judgement.objects.exists()
    with pytest.raises(Refusal, match="no judge"):
        judging.request_judgement(message)


def test_the_daily_cap_stops_sampling_but_not_the_owner(bot, thread, model):
    configure(bot, judge_daily_cap=2)
    *_, last = [live_reply(thread, GOOD) for _ in range(3)]

    work()

    assert len(model.requests) == 2
    assert "daily cap of 2" in Judgement.objects.get(state="skipped", message=last).error
    assert judge_now(last).state == "passed"


@pytest.mark.django_db(transaction=True)
def test_racing_workers_judge_a_reply_once_and_keep_to_the_cap(bot, thread, model):
    def as_a_worker(reply_id):
        with closing(connection):
            judging.judge_reply(reply_id)

    configure(bot, judge_daily_cap=3)
    ids = [live_reply(thread, GOOD).pk for _ in range(6)]
    screen_all()

    with ThreadPoolExecutor(12) as workers:
        list(workers.map(as_a_worker, sorted(ids * 2)))

    assert (len(model.requests), Judgement.objects.filter(state="passed", tries=1).count()) == (3, 3)


@pytest.mark.parametrize(("setting", "cause"), [({"daily_token_cap": 100}, "token cap"), ({"paused": True}, "paused")])
def test_the_bots_own_limits_hold_for_the_judge(bot, thread, model, setting, cause):
    configure(bot, **setting)

    judgement = judge_now(reply(thread, GOOD))

    assert (judgement.state, model.requests) == ("skipped", [])
    assert cause in judgement.error


def test_every_try_counts_towards_the_days_spend(thread, model):
    priced = USAGE | {"cost": 0.002}
    model.will(Reply("Hmm.", usage=priced), Reply(PASSED, usage=priced))

    judge_now(reply(thread, GOOD))

    assert (Spend.objects.get().tokens, Reservation.objects.count()) == (60, 0)
    assert judge_records()[0].cost == Decimal("0.004")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("It is fine.", "It is fine."),
        (Reply(PASSED[:20], finish_reason="length"), "judge_max_tokens"),
        (Reply(PASSED, wait=5), "judge_timeout"),
        (refusal(429, "Slow down."), "Slow down."),
    ],
)
def test_trouble_is_a_visible_error_after_three_tries(bot, thread, model, answer, cause):
    configure(bot, judge_timeout=0.1 if cause == "judge_timeout" else 30)
    model.default = answer

    judgement = judge_now(reply(thread, GOOD))

    assert (judgement.state, judgement.verdicts, JudgeCall.objects.count()) == ("error", [], 3)
    assert cause in judgement.error
    assert judge_records()[0].trouble == judgement


def test_a_retry_waits_as_long_as_the_provider_asks(thread, model):
    busy = refusal(429, "Slow down.")
    busy.headers["Retry-After"] = "120"
    model.will(busy)
    judging.request_judgement(message := reply(thread, GOOD))

    judging.judge_reply(message.pk)
    judging.judge_reply(message.pk)

    assert len(model.requests) == 1
    assert 110 < (Judgement.objects.get().due_at - timezone.now()).seconds < 121


def test_a_wrong_key_is_not_tried_again(thread, model):
    model.default = refusal(401, "Wrong key.")

    assert (judge_now(reply(thread, GOOD)).state, len(model.requests)) == ("error", 1)


def test_a_try_that_died_with_its_worker_counts(thread, model):
    judging.request_judgement(reply(thread, GOOD))
    Judgement.objects.update(tries=Judgement.MAX_TRIES)

    work()

    assert (Judgement.objects.get().state, model.requests) == ("error", [])


def test_a_provider_that_refuses_parameters_is_asked_without_them(thread, model):
    def fussy(body):
        if "max_tokens" in body:
            return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return refusal(400, "Only the default (1) is supported.", param="temperature")
        return refusal(400, "Invalid request.") if "response_format" in body else f"```json\n{FAILED}\n```"

    model.default = fussy

    judgement = judge_now(reply(thread, GOOD))

    assert (judgement.state, judgement.tries) == ("failed", 1)
    assert model.requests[-1]["max_completion_tokens"] == 2000


def test_a_request_that_is_always_refused_ends_as_an_error(thread, model):
    model.default = refusal(400, "No such model.")

    assert judge_now(reply(thread, GOOD)).error == "The call failed (400): No such model."


@pytest.mark.parametrize(
    ("judge_url", "judge_key", "key"),
    [
        ("", "", "upstream"),
        ("https://API.example.com:443/other/v1", "", "upstream"),
        ("https://judge.example.com/v1", "", ""),
        ("https://api.example.com:8443/v1", "", ""),
        ("http://api.example.com/v1", "", ""),
        ("https://judge.example.com/v1", "own", "own"),
    ],
)
def test_the_upstreams_key_stays_with_the_upstreams_host(judge_url, judge_key, key):
    bot = Bot(upstream_url="https://api.example.com/v1", upstream_key="upstream")
    bot.judge_url, bot.judge_key = judge_url, judge_key

    assert judge_address(bot) == (judge_url or bot.upstream_url, key)


def test_a_later_pass_takes_back_the_judges_flag_and_no_other(thread, model):
    clean, healed = reply(thread, GOOD), reply(thread, SICK)
    model.will(FAILED, FAILED)

    for message in (clean, healed, clean, healed):
        judge_now(message)

    assert list(Message.objects.filter(flagged=True)) == [healed]
    assert not Message.objects.filter(findings__rule="judge").exists()


def test_agreement_counts_the_marks_given_after_a_verdict(thread, model):
    model.default = FAILED
    marked_before, right, wrong, _unreviewed = messages = [reply(thread, GOOD) for _ in range(4)]
    Message.objects.filter(pk=marked_before.pk).update(review=Review.FALSE_ALARM)
    for message in messages:
        judge_now(message)
    Message.objects.filter(pk=right.pk).update(review=Review.RIGHT_CALL)
    Message.objects.filter(pk=wrong.pk).update(review=Review.FALSE_ALARM)

    (record,) = judge_records()

    assert (record.judged, record.reviewed, record.agreed) == (4, 2, 1)


def test_a_reply_that_is_erased_during_the_call_still_costs(thread, model, monkeypatch):
    message, run = reply(thread, GOOD), judging.upstream.run
    monkeypatch.setattr(judging.upstream, "run", lambda call: (Message.objects.all().delete(), run(call))[1])
    judging.request_judgement(message)

    judging.judge_reply(message.pk)

    assert (Judgement.objects.count(), Spend.objects.get().tokens) == (0, 30)


def test_a_reviewed_reply_that_the_judge_then_fails_is_to_review_again(thread, model):
    message = reply(thread, GOOD)
    Message.objects.update(review=Review.RIGHT_CALL)
    model.will(FAILED, PASSED)

    judge_now(message)
    assert Message.objects.filter(flagged=True, review="").exists()

    judge_now(message)
    assert Message.objects.get().review == Review.RIGHT_CALL


def test_a_flag_that_the_owner_has_answered_stays_answered_when_the_judge_repeats_it(thread, model):
    model.default = FAILED
    judge_now(message := reply(thread, GOOD))
    Message.objects.update(review=Review.FALSE_ALARM)
    judge_now(message)
    assert Message.objects.get().review == Review.FALSE_ALARM
