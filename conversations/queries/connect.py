"""Whether bots have been heard from."""

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from conversations.models import Attempt, Bot, Thread


def has_replied(bot: Bot) -> bool:
    return bots_with_status().filter(pk=bot.pk, connected=True).exists()


def bots_with_status() -> QuerySet[Bot]:
    """Each with `connected`: a live reply has arrived. Imported replies have no attempt, and so do not count."""
    replied = Attempt.objects.filter(thread=OuterRef("pk"), message__isnull=False).values("pk")[:1]
    # Thread by thread, or PostgreSQL reads all bots' attempts in search of one that a new bot does not have.
    threads = Thread.objects.filter(bot=OuterRef("pk")).alias(reply=Subquery(replied)).filter(reply__isnull=False)
    return Bot.objects.annotate(connected=Exists(threads))


def latest_attempt(bot: Bot) -> Attempt | None:
    """Of the thread that was active last."""
    thread = bot.threads.order_by("-last_message_at").values("pk")[:1]
    return Attempt.objects.filter(thread__in=thread).defer("window").select_related("message").order_by("pk").last()
