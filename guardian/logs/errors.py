from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_SENDERS_LISTED = 20


class LogError(Exception):
    """A log that cannot be read, with the cause in words for its owner."""

    def __init__(self, cause: str, *, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


class UnknownAssistant(LogError):
    """The log has senders and no roles, and none of the senders was named as the bot."""

    def __init__(self, senders: Counter[str], *, asked_for: str) -> None:
        listed = ", ".join(f"{name!r} ({count:,})" for name, count in senders.most_common(_SENDERS_LISTED))
        if len(senders) > _SENDERS_LISTED:
            listed += f" and {len(senders) - _SENDERS_LISTED:,} more"
        problem = f"nobody in this log is called {asked_for!r}" if asked_for else "this log does not say who the bot is"
        super().__init__(f"{problem}. Its senders are {listed}")
        self.senders = senders


class AmbiguousDates(LogError):
    """Every date in the log reads as well day first as month first."""

    def __init__(self, example: str, *, line: int) -> None:
        super().__init__(f"day and month cannot be told apart in {example}, nor in any other date here", line=line)
        self.example = example


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give a line to the errors of readers that see only parsed records."""
    try:
        yield
    except LogError as error:
        error.line = error.line or line
        raise
