from typing import Any

from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand, Error
from conversations.models import Bot
from conversations.queries.export import export_bot
from guardian.text import storable


class Command(DatabaseCommand):
    help = "Write a bot's threads to standard output, one on each line, as a history that a bot can use again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bot", required=True, metavar="NAME")
        parser.add_argument("--raw", action="store_true", help="Write the whole audit record, which `load` restores.")

    def handle(self, *, bot: str, raw: bool, **_: Any) -> None:
        found = Bot.objects.filter(name=storable(bot)).first()
        if found is None:
            others = ", ".join(Bot.objects.values_list("name", flat=True)) or "none yet"
            raise Error(f"There is no bot called {bot!r}. The bots are: {others}.")
        for line in export_bot(found, raw=raw):
            self.stdout.write(line)
