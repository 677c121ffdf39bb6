"""Whether bots have been heard from."""

from django.db.models import Exists, OuterRef, QuerySet

from conversations.models import Attempt, Bot

# Imported replies have no attempt, so they do not make a bot look connected.
REPLIED = Attempt.objects.filter(message__isnull=False)


def has_replied(bot: Bot) -> bool:
    return REPLIED.filter(thread__bot=bot).exists()


def bots_with_status() -> QuerySet[Bot]:
    """Each with `connected`: a live reply has arrived."""
    return Bot.objects.annotate(connected=Exists(REPLIED.filter(thread__bot=OuterRef("pk"))))


def latest_attempt(bot: Bot) -> Attempt | None:
    """Of the thread that was active last."""
    thread = bot.threads.order_by("-last_message_at").values("pk")[:1]
    return Attempt.objects.filter(thread__in=thread).defer("window").select_related("message").order_by("pk").last()
