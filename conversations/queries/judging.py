"""What the judge is shown, what it said, and how it has done."""

import json
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django.db.models import Count, Q, Sum
from django.utils import timezone

from conversations.models import Bot, Judgement, Message, Outcome, Review, Role
from conversations.queries.contexts import contexts_of
from conversations.queries.installation import installation
from guardian import judge

RECORD_DAYS = 30
State = Judgement.State


def judgement_of(message: Message) -> Judgement | None:
    return getattr(message, "judgement", None)


def judgement_json(message: Message) -> dict[str, Any] | None:
    """Takes no query after `select_related("judgement")`."""
    if (judgement := judgement_of(message)) is None:
        return None
    return {
        "state": judgement.state,
        "trigger": judgement.trigger,
        "model": judgement.model,
        "verdicts": judgement.verdicts if judgement.state in (State.PASSED, State.FAILED) else [],
        "error": judgement.error or None,
        "tries": judgement.tries,
        "cost": None if judgement.cost is None else float(judgement.cost),
    }


def judge_address(bot: Bot) -> tuple[str, str]:
    """The judge's URL and key. The upstream's key never goes to another scheme, host or port."""
    url = bot.judge_url or bot.upstream_url
    return url, bot.judge_key or (bot.upstream_key if _origin(url) == _origin(bot.upstream_url) else "")


def judge_request(reply: Message, rubric: judge.Rubric) -> dict[str, Any]:
    bot = reply.bot
    before = Message.objects.filter(thread=reply.thread_id, position__lt=reply.position).filter(
        discarded="", quarantined=False
    )
    context = contexts_of([reply.pk]).get(reply.pk)
    persona = context.system if context else ""
    recent = list(before.exclude(role=Role.SYSTEM).order_by("-position")[: judge.RECENT_TURNS])
    turns = [(turn.role, _with_tool_calls(turn, turn.content)) for turn in reversed(recent)]
    messages = judge.messages_for(rubric, persona=persona, turns=turns, reply=_with_tool_calls(reply, _sent(reply)))
    return judge.request_for(rubric, messages, model=bot.judge_model, max_tokens=bot.judge_max_tokens)


def calls_today(bot: Bot) -> int:
    zone = installation().zone
    midnight = datetime.combine(timezone.localdate(timezone=zone), time(), zone)
    return bot.judge_calls.filter(started_at__gte=midnight).count()


@dataclass(frozen=True)
class Record:
    """One bot's judge over the last `RECORD_DAYS`."""

    bot: Bot
    counts: dict[str, int]
    agreed: int
    reviewed: int
    calls_today: int
    # US dollars, of the calls whose price is known.
    cost: Decimal
    unpriced_calls: int
    # The newest judgement, if it went wrong.
    trouble: Judgement | None

    @property
    def judged(self) -> int:
        return self.counts.get(State.PASSED, 0) + self.counts.get(State.FAILED, 0)


def judge_records() -> list[Record]:
    return [_record(bot) for bot in Bot.objects.exclude(judge_model="")]


def _record(bot: Bot) -> Record:
    since = timezone.now() - timedelta(days=RECORD_DAYS)
    recent = bot.judgements.filter(asked_at__gte=since)
    # Naming the states lets the index skip to the period in each of them.
    counts = dict(recent.filter(state__in=State.values).values_list("state").annotate(count=Count("*")))
    marks = recent.filter(state=State.FAILED).exclude(message__review="")
    agreement = marks.aggregate(reviewed=Count("*"), agreed=Count("pk", filter=Q(message__review=Review.RIGHT_CALL)))
    spend = bot.judge_calls.filter(started_at__gte=since).aggregate(
        total=Sum("cost", default=0), unpriced=Count("pk", filter=Q(cost=None))
    )
    newest = recent.filter(state__in=(State.PASSED, State.FAILED, State.ERROR)).order_by("-asked_at").first()
    return Record(
        bot,
        counts,
        calls_today=calls_today(bot),
        cost=Decimal(spend["total"]),
        unpriced_calls=spend["unpriced"],
        trouble=newest if newest and newest.state == State.ERROR else None,
        **agreement,
    )


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _sent(reply: Message) -> str:
    """What the user got. Where they got none of the model's words, those are what there is to judge."""
    unsent = reply.outcome == Outcome.FALLBACK or reply.discarded == Message.Discarded.FAILED or not reply.healed_text
    return reply.raw_text if reply.observed or unsent else reply.healed_text


def _with_tool_calls(turn: Message, text: str) -> str:
    return (
        f"{text}\n[Tool calls: {json.dumps(turn.tool_calls, ensure_ascii=False)}]".strip() if turn.tool_calls else text
    )
