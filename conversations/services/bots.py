import hashlib
import secrets
import statistics

from django.db.models.functions import Length

from conversations.models import Bot, Role

KEY_PREFIX = "gdn_"
USUAL_LENGTH_SAMPLE = 500
USUAL_LENGTH_MINIMUM = 20


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def create_bot(bot: Bot) -> str:
    """Validate and save a new bot. Return its API key, which cannot be shown again."""
    key = _assign_key(bot)
    bot.full_clean()
    bot.save()
    return key


def ensure_bot(name: str) -> Bot:
    """The bot of this valid name, however many callers create it at once. Nobody knows a new one's API key."""
    bot = Bot(name=name)
    _assign_key(bot)
    return Bot.objects.get_or_create(name=name, defaults={"key_digest": bot.key_digest, "key_prefix": bot.key_prefix})[
        0
    ]


def rotate_key(bot: Bot) -> str:
    """Return a new API key. The old one stops working at once."""
    key = _assign_key(bot)
    bot.save(update_fields=["key_digest", "key_prefix"])
    return key


def refresh_usual_length(bot: Bot) -> None:
    """Learn the median length of the bot's recent healthy replies, which the length rule compares with."""
    recent = bot.messages.order_by("-sent_at").values_list("role", "tripped", Length("content"))
    lengths = [
        length
        for role, tripped, length in recent[:USUAL_LENGTH_SAMPLE]
        if role == Role.ASSISTANT and length and not tripped
    ]
    if len(lengths) >= USUAL_LENGTH_MINIMUM:
        bot.usual_length = int(statistics.median(lengths))
        Bot.objects.filter(pk=bot.pk).update(usual_length=bot.usual_length)


def _assign_key(bot: Bot) -> str:
    key = KEY_PREFIX + secrets.token_hex(24)
    bot.key_digest, bot.key_prefix = key_digest(key), key[:10]
    return key
