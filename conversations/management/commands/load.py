import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser

from conversations.management.base import DatabaseCommand
from conversations.management.bots import bot_called
from conversations.queries.installation import installation
from conversations.services.importing import Summary, load_log
from guardian import logs
from guardian.logs import terminal
from guardian.logs.terminal import count


class Command(DatabaseCommand):
    help = "Import chat logs through the gate. What a bot already has is not stored again."

    def add_arguments(self, parser: CommandParser) -> None:
        terminal.add_log_arguments(parser)
        parser.add_argument("--bot", required=True, metavar="NAME", help="The bot that gets the threads.")
        parser.add_argument("--thread", default="", metavar="KEY", help="Put a file's one conversation under this key.")

    @terminal.utf8_output()
    def handle(self, *, files: list[str], thread: str, **given: Any) -> None:
        bot = bot_called(given["bot"])
        if thread and not thread.strip():
            raise CommandError("The thread's key is blank.", returncode=terminal.BAD_INPUT)
        options = logs.Options(given["assistant"], given["date_order"], installation().zone)
        failed = False
        for name in files:
            try:
                with terminal.open_log(name) as file, terminal.progress_bar(name) as report:
                    summary = load_log(file, bot, options, thread_key=thread, report=report)
            except logs.LogError as error:
                self.stderr.write(terminal.explain(name, error))
                failed = True
            else:
                self.stdout.write(f"{name} ({summary.format}): {_in_words(summary)}")
        if failed:
            sys.exit(terminal.BAD_INPUT)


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
