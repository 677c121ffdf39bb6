from typing import Any

from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand
from conversations.management.bots import bot_called
from conversations.queries.export import export_bot
from guardian.logs import terminal


class Command(DatabaseCommand):
    help = "Write a bot's threads to standard output, one on each line, as a history that a bot can use again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bot", required=True, metavar="NAME")
        parser.add_argument("--raw", action="store_true", help="Write the whole audit record, which `load` restores.")

    def handle(self, *, bot: str, raw: bool, **_: Any) -> None:
        with terminal.utf8_output():
            for line in export_bot(bot_called(bot), raw=raw):
                self.stdout.write(line)
