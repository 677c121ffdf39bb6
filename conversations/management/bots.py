import shlex

from django.core.management.base import CommandError

from conversations.models import Bot
from guardian.text import storable


def bot_called(name: str) -> Bot:
    if bot := Bot.objects.filter(name=storable(name)).first():
        return bot
    others = ", ".join(Bot.objects.values_list("name", flat=True))
    choice = f" The bots are: {others}." if others else ""
    remedy = f"Create it with: guardian bot {shlex.quote(name)}"
    raise CommandError(f"There is no bot called {name!r}.{choice} {remedy}", returncode=2)
