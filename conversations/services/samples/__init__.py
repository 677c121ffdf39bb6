"""Sample data: a made-up week that goes through the gate and the write path like any other traffic."""

from itertools import count

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from conversations.models import Bot, Installation, Source, Thread
from conversations.services.bots import create_bot
from conversations.services.erasure import delete_bot, discard_thread
from guardian import samples
from guardian.samples import errands

from .chats import play_chat, store_chats
from .runs import play_errand

KEY_PREFIX = "sample-"


def load_samples() -> bool:
    """Return False, and store nothing, if the sample data is there already."""
    bots = {
        sample: Bot(name=_free_name(sample.name), kind=sample.kind, mode=sample.mode, is_sample=True)
        for sample in samples.BOTS
    }
    now, keys = timezone.now(), (f"{KEY_PREFIX}{number}" for number in count(1))

    def thread(bot: samples.SampleBot, title: str) -> Thread:
        return Thread(bot=bots[bot], key=next(keys), title=title, source=Source.REST)

    asked = [each for chat in samples.week_until(now) for each in play_chat(chat, thread(chat.bot, chat.title))]
    with transaction.atomic():
        # Of two clicks at once, the second waits here and then finds the first one's bots.
        Installation.objects.select_for_update().get(pk=Installation.load().pk)
        if Bot.objects.filter(is_sample=True).exists():
            return False
        for bot in bots.values():
            create_bot(bot)
        for number, errand in enumerate(errands.ERRANDS, start=1):
            play_errand(errand, thread(samples.AGENT, f"Sample task {number}"), now)
        store_chats(asked)
    return True


def remove_samples() -> None:
    """A sample bot that the owner has since given real threads keeps those, and becomes an ordinary bot."""
    for bot in Bot.objects.filter(is_sample=True):
        made_up = Q(key__startswith=KEY_PREFIX, title__startswith="Sample", source=Source.REST)
        if bot.threads.exclude(made_up).exists():
            for thread in bot.threads.filter(made_up):
                discard_thread(thread)
            Bot.objects.filter(pk=bot.pk).update(is_sample=False)
        else:
            delete_bot(bot)


def _free_name(name: str) -> str:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(name for name in names if not Bot.objects.filter(name=name).exists())
