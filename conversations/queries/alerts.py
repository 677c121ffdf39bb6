from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from conversations.models import Alert, Bot, Message, Mute, Outcome, Run
from guardian import gate
from guardian.runs.history import described_call

PAGE_SIZE = 50
EXCERPT_CHARS = 160
DIGEST_REPLIES = 5


def live_replies() -> QuerySet[Message]:
    """Replies that a real bot has just made. Imported ones have no attempt."""
    return Message.objects.filter(attempt__isnull=False, bot__is_sample=False)


def newest_alerts() -> QuerySet[Alert]:
    return Alert.objects.select_related("bot", "thread", "run").order_by("-id")


@dataclass(frozen=True)
class Page:
    alerts: list[Alert]
    newer: str
    older: str


def page_of_alerts(*, before: int | None = None, after: int | None = None) -> Page:
    if after is not None:
        alerts = list(newest_alerts().filter(pk__gt=after).reverse()[:PAGE_SIZE])[::-1]
    else:
        alerts = list(newest_alerts().filter(Q(pk__lt=before) if before else Q())[:PAGE_SIZE])
    if not alerts:
        return page_of_alerts() if before or after is not None else Page([], "", "")
    first, last = alerts[0].pk, alerts[-1].pk
    return Page(
        alerts,
        newer=f"?after={first}" if Alert.objects.filter(pk__gt=first).exists() else "",
        older=f"?before={last}" if Alert.objects.filter(pk__lt=last).exists() else "",
    )


def active_mutes() -> QuerySet[Mute]:
    return Mute.objects.filter(Q(until=None) | Q(until__gt=timezone.now())).select_related("bot", "thread")


@dataclass(frozen=True)
class Excerpt:
    """A few lines of a message, from where it went wrong."""

    text: str
    reason: str = ""

    @classmethod
    def of(cls, message: Message) -> Excerpt:
        finding = message.findings.order_by("-enforced", "start").first()
        start = max(finding.start, 0) if finding else 0
        whole = message.raw_text or " ".join(map(described_call, message.tool_calls or ()))
        text = " ".join(whole[start : start + EXCERPT_CHARS].split())
        return cls(
            text=("…" if start else "") + text + ("…" if len(whole) > start + EXCERPT_CHARS else ""),
            reason=gate.explain(finding.as_gate_finding()) if finding else "",
        )


def last_reply_of(run: Run) -> Message | None:
    return Message.objects.filter(attempt__run=run).order_by("pk").last()


@dataclass(frozen=True)
class BotDay:
    bot: Bot
    replies: int
    healed: int
    regenerated: int
    fallback: int
    reported: int
    style: int

    @property
    def notable(self) -> list[tuple[int, str]]:
        counts = {
            "healed": self.healed,
            "regenerated": self.regenerated,
            "fell back": self.fallback,
            "reported by a rule or the judge": self.reported,
            "flagged for style": self.style,
        }
        return [(count, label) for label, count in counts.items() if count]


def day_of(bot: Bot, since: datetime, until: datetime) -> BotDay:
    replies = live_replies().filter(bot=bot, sent_at__gte=since, sent_at__lt=until)
    counts = replies.exclude(discarded=Message.Discarded.FAILED).aggregate(
        replies=Count("pk"),
        healed=Count("pk", filter=Q(outcome=Outcome.HEALED)),
        regenerated=Count("pk", filter=Q(outcome=Outcome.REGENERATED)),
        fallback=Count("pk", filter=Q(outcome=Outcome.FALLBACK)),
        reported=Count("pk", filter=Q(flagged=True, tripped=False)),
        style=Count("pk", filter=Q(style_flagged=True)),
    )
    return BotDay(bot, **counts)


def unreviewed(bots: list[Bot], since: datetime, until: datetime) -> list[Message]:
    flagged = live_replies().filter(bot__in=bots, flagged=True, review="", sent_at__gte=since, sent_at__lt=until)
    return list(flagged.select_related("bot", "thread").order_by("-sent_at")[:DIGEST_REPLIES])
