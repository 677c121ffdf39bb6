from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Cursor(NamedTuple):
    """The last row that was read of a list in order of time. As text, it goes in an address."""

    at: datetime
    id: int
    # In a search of threads: this thread's turns before this position are still to read.
    position: int | None = None

    def __str__(self) -> str:
        numbers = ((self.at - EPOCH) // MICROSECOND, self.id, self.position)
        return "_".join(str(number) for number in numbers if number is not None)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        try:
            time, id, *position = map(int, text.split("_"))
            return cls(EPOCH + time * MICROSECOND, id, *position[:1])
        except ValueError, OverflowError:
            return None
