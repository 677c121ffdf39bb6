"""One page of a thread's turns. It costs the same wherever it lies, however long the thread is."""

from dataclasses import dataclass

from django.db.models import QuerySet, prefetch_related_objects

from conversations.models import Message, Thread

PAGE = 50
# How many turns stand above the one that a link points at.
LEAD_IN = 15


@dataclass(frozen=True)
class Page:
    turns: list[Message]
    has_earlier: bool
    # The turn that the next page begins with.
    next_turn: Message | None


def page_from(thread: Thread, first: Message | None) -> Page:
    """The page that begins with a turn, or with the thread."""
    later = _turns(thread).filter(position__gte=first.position) if first else _turns(thread)
    turns = list(later.order_by("position")[: PAGE + 1])
    has_earlier = first is not None and thread.messages.filter(position__lt=first.position).exists()
    return _page(turns[:PAGE], has_earlier, turns[PAGE] if len(turns) > PAGE else None)


def page_before(thread: Thread, next_turn: Message | None) -> Page:
    """The page that ends just before a turn, or with the thread."""
    earlier = _turns(thread).filter(position__lt=next_turn.position) if next_turn else _turns(thread)
    turns = list(earlier.order_by("-position")[: PAGE + 1])
    return _page(turns[:PAGE][::-1], len(turns) > PAGE, next_turn)


def page_around(thread: Thread, turn: Message) -> Page:
    later = list(
        thread.messages.filter(position__gt=turn.position)
        .order_by("position")
        .only("position", "thread")[: PAGE - LEAD_IN]
    )
    return page_before(thread, later[-1] if len(later) == PAGE - LEAD_IN else None)


def trip_before(thread: Thread, turn: Message | None) -> Message | None:
    """The nearest earlier reply that tripped. From the first, or from no turn, it is the thread's last."""
    trips = thread.messages.filter(tripped=True).order_by("-position").only("thread")
    return (trips.filter(position__lt=turn.position).first() if turn else None) or trips.first()


def _turns(thread: Thread) -> QuerySet[Message]:
    return thread.messages.defer("healed", "reasoning")


def _page(turns: list[Message], has_earlier: bool, next_turn: Message | None) -> Page:
    prefetch_related_objects(turns, "findings", "inbound__chunks", "answered_inbound__chunks")
    return Page(turns, has_earlier, next_turn)
