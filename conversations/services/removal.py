"""Deleting a bot, however much it has stored."""

from django.db import transaction

from conversations.models import Bot, Removal
from conversations.services.bots import rotate_key
from conversations.services.erasure import delete_bot
from conversations.services.nudges import nudge

# More than this would keep the owner's request waiting for seconds.
MESSAGES_AT_ONCE = 1000


def remove_bot(bot: Bot) -> bool:
    """Cut the bot off and delete it. False if that was left to a worker. Call it outside any transaction."""
    is_large = bot.messages.all()[MESSAGES_AT_ONCE:].exists()
    with transaction.atomic():
        rotate_key(bot)
        # WhatsApp needs no API key.
        Bot.objects.filter(pk=bot.pk).update(paused=True, twilio_auth_token="")
        if is_large:
            Removal.objects.get_or_create(bot=bot)
            nudge("finish_removals")
    if not is_large:
        delete_bot(bot)
    return not is_large


def finish_removals() -> None:
    for bot_id in Removal.objects.values_list("pk", flat=True):
        if bot := Bot.objects.filter(pk=bot_id).first():
            delete_bot(bot)
        Removal.objects.filter(pk=bot_id).delete()
