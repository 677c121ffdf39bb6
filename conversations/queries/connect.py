"""Whether bots have been heard from."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from conversations.models import Attempt, Bot, Thread


def has_replied(bot: Bot) -> bool:
    return _answered_threads(bot.pk).exists()


def bots_with_status() -> QuerySet[Bot]:
    """Each with `connected`: a live reply has arrived. Imported replies have no attempt, and so do not count."""
    return Bot.objects.annotate(connected=Exists(_answered_threads(OuterRef("pk"))))


def _answered_threads(bot: int | OuterRef) -> QuerySet[Thread]:
    replied = Attempt.objects.filter(thread=OuterRef("pk"), message__isnull=False).values("pk")[:1]
    # Thread by thread, or PostgreSQL reads all bots' attempts in search of one that a new bot does not have.
    return Thread.objects.filter(bot=bot).alias(reply=Subquery(replied)).filter(reply__isnull=False)


def latest_attempt(bot: Bot) -> Attempt | None:
    """Of the thread that was active last."""
    thread = bot.threads.order_by("-last_message_at").values("pk")[:1]
    return Attempt.objects.filter(thread__in=thread).defer("window").select_related("message").order_by("pk").last()
