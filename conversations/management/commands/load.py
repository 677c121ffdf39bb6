import sys
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand, Error
from conversations.models import Bot
from conversations.queries.installation import installation
from conversations.services.importing import Summary, load_log
from guardian import logs
from guardian.logs import terminal
from guardian.logs.terminal import count
from guardian.text import storable


class Command(DatabaseCommand):
    help = "Import chat logs through the gate. What a bot already has is not stored again."

    def add_arguments(self, parser: CommandParser) -> None:
        terminal.add_log_arguments(parser)
        parser.add_argument(
            "--bot", required=True, metavar="NAME", help="The bot that gets the threads. It may be new."
        )
        parser.add_argument("--thread", default="", metavar="KEY", help="Put a file's one conversation under this key.")

    def handle(self, *, files: list[str], thread: str, **given: Any) -> None:
        bot = _bot_called(storable(given["bot"]))
        if thread and not thread.strip():
            raise Error("The thread's key is blank.")
        options = logs.Options(given["assistant"], given["date_order"], installation().zone)
        failed = False
        for name in files:
            was_new = bot.pk is None
            try:
                with terminal.open_log(name) as file, terminal.progress_bar(name) as report:
                    summary = load_log(file, bot, options, thread_key=thread, report=report)
            except logs.LogError as error:
                self.stderr.write(terminal.explain(name, error))
                failed = True
            else:
                self.stdout.write(f"{name} ({summary.format}): {_in_words(summary)}")
            if was_new and bot.pk:
                self.stderr.write(f"Created the bot {bot}. For an API key, run: guardian bot {bot} --rotate-key", str)
        if failed:
            sys.exit(terminal.BAD_INPUT)


def _bot_called(name: str) -> Bot:
    """A new bot stays unsaved until a file has proved good."""
    try:
        Bot._meta.get_field("name").clean(name, None)
    except ValidationError:
        raise Error("A bot's name has up to 64 letters, digits, hyphens and underscores.") from None
    return Bot.objects.filter(name=name).first() or Bot(name=name)


def _in_words(summary: Summary) -> str:
    threads = [count(summary.new_threads, "new thread")]
    if summary.grown_threads:
        threads.append(f"{summary.grown_threads:,} extended")
    if summary.unchanged_threads:
        threads.append(f"{summary.unchanged_threads:,} loaded before")
    parts = [
        ", ".join(threads),
        f"{count(summary.messages, 'message')} added",
        f"{summary.tripped:,} of {count(summary.replies, 'reply', 'replies')} tripped",
    ]
    if summary.quarantined:
        parts.append(f"{summary.quarantined:,} quarantined, as in another copy of the chat")
    return "; ".join(parts) + "."
