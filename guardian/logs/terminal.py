"""What the commands that read and write logs have in common."""

import errno
import io
import json
import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

# Loading these takes longer than scanning a small log.
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from guardian.logs.errors import AmbiguousDates, LogError, UnknownAssistant

BAD_INPUT = 2
_BROKEN_PIPE = 141
type Report = Callable[[int, int], None]

_REMEDIES: dict[type[LogError], str] = {
    UnknownAssistant: ". Name the bot with --assistant NAME",
    AmbiguousDates: ". Add --date-order dmy if the day comes first, or --date-order mdy if the month does",
}
# JSON allows these unescaped, but many readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


def add_log_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="A chat log, or - for standard input.")
    parser.add_argument("--assistant", default="", metavar="NAME", help="The bot's name in a WhatsApp or Telegram log.")
    parser.add_argument(
        "--date-order",
        type=str.lower,
        choices=("dmy", "mdy"),
        help="Whether day or month comes first, for a WhatsApp log whose dates do not show it.",
    )


@contextmanager
def open_log(name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            file: IO[bytes] = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            if not file.seekable():
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise LogError(f"the file cannot be read: {error.strerror}") from None
        yield file


def explain(name: str, error: LogError) -> str:
    return f"{name}: {error}{_REMEDIES.get(type(error), '')}."


@contextmanager
def utf8_output() -> Iterator[None]:
    """Output is UTF-8 whatever the locale. Half an emoji comes out as the escape that JSON has for it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        # Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:
            # The reader, such as `head`, has seen enough.
            sys.exit(_BROKEN_PIPE)
        print("The disk is full, so the output is incomplete.", file=sys.stderr)
        sys.exit(BAD_INPUT)


def json_line(record: Any) -> str:
    line = json.dumps(record, ensure_ascii=False)
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@contextmanager
def progress_bar(label: str, *, shown: bool = True) -> Iterator[Report]:
    """A bar on standard error, if someone is there to see it. Report to it what is done, and of how much."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
