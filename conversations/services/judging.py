"""The sampled judge. One short transaction claims a try and reserves its cost; another stores what came of it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Bot, Finding, JudgeCall, Judgement, Message, Outcome
from conversations.queries.judging import calls_today, judge_address, judge_request
from conversations.services import budgets
from conversations.services.nudges import nudge
from guardian import gate, judge, upstream
from guardian.judge.asking import ask
from guardian.refusals import Refusal
from guardian.sampling import is_sampled
from guardian.text import storable, storable_json

State = Judgement.State
Trigger = Judgement.Trigger

RETRY_SECONDS = (5, 30)
LONGEST_WAIT_SECONDS = 3600
LEASE_MARGIN_SECONDS = 15
QUOTED_CHARS = 300
# Asking again would get the same answer.
LASTING_STATUSES = frozenset(range(400, 500)) - {408, 409, 425, 429}


def sample(live_replies: Iterable[Message]) -> None:
    """Queue those replies that their bot's judge should see."""
    picked = [
        Judgement(message_id=reply.pk, bot=reply.bot, trigger=trigger)
        for reply in live_replies
        if (trigger := _trigger(reply)) is not None
    ]
    for judgement in Judgement.objects.bulk_create(picked, ignore_conflicts=True):
        nudge_judge(judgement)


@transaction.atomic
def request_judgement(reply: Message) -> None:
    """The owner's "Judge now". Raises Refusal if the judge is off."""
    if not reply.bot.judge_model:
        raise Refusal(409, "judge_off", f"{reply.bot} has no judge. Name a judge model in its settings.")
    judgement, _ = Judgement.objects.select_for_update().get_or_create(message=reply, defaults={"bot": reply.bot})
    if judgement.state != State.PENDING:
        judgement.state, judgement.tries, judgement.error = State.PENDING, 0, ""
        judgement.asked_at = judgement.due_at = timezone.now()
    judgement.trigger = Trigger.REQUESTED
    judgement.save()
    nudge_judge(judgement)


def due() -> QuerySet[Judgement]:
    return Judgement.objects.filter(state=State.PENDING, due_at__lte=timezone.now())


def nudge_judge(judgement: Judgement) -> None:
    nudge("judge_now" if judgement.trigger == Trigger.REQUESTED else "judge_sampled", judgement.pk)


def judge_reply(reply_id: int) -> None:
    """Make one try, if one is due."""
    reply = Message.objects.select_related("bot").filter(pk__in=due().filter(pk=reply_id)).first()
    if reply is None:
        return
    bot, rubric = reply.bot, judge.parse_rubric(reply.bot.judge_rubric)
    body = judge_request(reply, rubric)
    if (claim := _claim(reply, body)) is None:
        return
    judgement, call = claim
    seconds = bot.judge_timeout
    server = upstream.Upstream(*judge_address(bot), min(bot.connect_timeout, seconds), seconds, seconds)
    try:
        answer = upstream.run(ask(server, body))
    except upstream.UpstreamError as error:
        _settle(call, None, hung_up=not error.refused)
        timed_out = error.details["code"] == "upstream_timeout" and not error.refused
        failed = f"The call failed ({error.status}): {error.message}"
        cause = f"No answer within {seconds:g} seconds (judge_timeout)." if timed_out else failed
        _fail(judgement, cause, lasting=error.status in LASTING_STATUSES, wait=error.retry_after or 0)
        return
    _settle(call, answer)
    try:
        _conclude(judgement, call, judge.read_verdicts(rubric, answer.text))
    except judge.UnreadableAnswer as error:
        _fail(judgement, f"{error} {_about(answer, bot)}")


def _trigger(reply: Message) -> Trigger | None:
    bot = reply.bot
    if not bot.judge_model or bot.is_sample:
        return None
    if reply.outcome == Outcome.REGENERATED:
        return Trigger.REGENERATED
    return Trigger.SAMPLED if is_sampled(f"{bot.pk}:{reply.pk}", bot.judge_sample_rate) else None


@transaction.atomic
def _claim(reply: Message, body: dict[str, Any]) -> tuple[Judgement, JudgeCall] | None:
    bot = reply.bot
    # Workers take turns on the bot's row, so that two of them cannot both take the day's last call.
    list(Bot.objects.filter(pk=bot.pk).select_for_update(no_key=True).values("pk"))
    judgement = due().filter(pk=reply.pk).select_for_update().first()
    if judgement is None:
        return None
    call = JudgeCall(bot=bot, model=bot.judge_model)
    try:
        _check(judgement, bot)
        url = judge_address(bot)[0]
        budgets.reserve(bot, call, model=call.model, body=body, max_tokens=bot.judge_max_tokens, url=url)
    except budgets.Crowded:
        judgement.due_at = timezone.now() + timedelta(seconds=RETRY_SECONDS[0])
    except Refusal as refusal:
        judgement.state = State.ERROR if judgement.tries or refusal.code == "judge_url" else State.SKIPPED
        judgement.error = f"{judgement.error} {refusal.message}".strip()
    else:
        call.save()
        judgement.tries += 1
        judgement.due_at = timezone.now() + timedelta(seconds=bot.judge_timeout + LEASE_MARGIN_SECONDS)
    judgement.save()
    return (judgement, call) if call.pk else None


def _check(judgement: Judgement, bot: Bot) -> None:
    if judgement.tries >= Judgement.MAX_TRIES:
        raise Refusal(409, "judge_tries", "The worker stopped during the last try.")
    if not bot.judge_model:
        raise Refusal(409, "judge_off", "The judge was switched off.")
    if not judge_address(bot)[0]:
        raise Refusal(409, "judge_url", "The judge has no address. Set the bot's judge URL or its upstream URL.")
    if judgement.trigger != Trigger.REQUESTED and calls_today(bot) >= bot.judge_daily_cap:
        raise Refusal(402, "judge_daily_cap", f"The judge reached its daily cap of {bot.judge_daily_cap:,} calls.")


@transaction.atomic
def _settle(call: JudgeCall, answer: upstream.Completion | None, *, hung_up: bool = False) -> None:
    if not Bot.objects.filter(pk=call.bot_id).exists():
        return
    if answer:
        # An empty answer still cost its input.
        generated = len(answer.text) + len(answer.reasoning) or 1
        budgets.settle_call(call.bot, call, answer.usage, generated=generated, model=answer.model)
    else:
        budgets.settle_call(call.bot, call, None, hung_up=hung_up)
    call.save()


def _still_ours(judgement: Judgement) -> QuerySet[Judgement]:
    """Empty if the reply was erased meanwhile, or if this try outlived its lease and another began."""
    return Judgement.objects.filter(pk=judgement.pk, state=State.PENDING, due_at=judgement.due_at)


def _fail(judgement: Judgement, cause: str, *, lasting: bool = False, wait: float = 0) -> None:
    if lasting or judgement.tries >= Judgement.MAX_TRIES:
        _still_ours(judgement).update(error=storable(cause), state=State.ERROR)
    else:
        pause = min(max(wait, RETRY_SECONDS[judgement.tries - 1]), LONGEST_WAIT_SECONDS)
        _still_ours(judgement).update(error=storable(cause), due_at=timezone.now() + timedelta(seconds=pause))


def _about(answer: upstream.Completion, bot: Bot) -> str:
    if answer.finish_reason == "length":
        return f"It was cut off at {bot.judge_max_tokens:,} tokens (judge_max_tokens)."
    return f"It began: “{answer.text[:QUOTED_CHARS]}”" if answer.text.strip() else "It was empty."


@transaction.atomic
def _conclude(judgement: Judgement, call: JudgeCall, verdicts: Sequence[judge.Verdict]) -> None:
    row = Message.objects.filter(pk=judgement.pk)
    reply = row.select_for_update(no_key=True).only("sent_at", "tripped", "review").first()
    failed = sum(not verdict.passed for verdict in verdicts)
    was_failed = not all(verdict["passed"] for verdict in judgement.verdicts)
    if reply is None or not _still_ours(judgement).update(
        state=State.FAILED if failed else State.PASSED,
        verdicts=storable_json([asdict(verdict) for verdict in verdicts]),
        error="",
        model=call.model,
        cost=call.cost,
        earlier_review=judgement.earlier_review if was_failed else reply.review,
    ):
        return
    reply.findings.filter(rule=Judgement.RULE).delete()
    if failed:
        Finding.of(reply, gate.Finding(Judgement.RULE, 0, 0, failed, 1, enforced=False)).save()
        # A mark from before the judge's flag is no answer to it, so the reply is to review again.
        row.update(flagged=True, review=reply.review if was_failed else "")
    elif was_failed:
        style_rules = [name for name, rule in gate.RULES.items() if rule.style]
        flagged = reply.tripped or reply.findings.exclude(rule__in=style_rules).exists()
        row.update(flagged=flagged, review=reply.review or judgement.earlier_review)
