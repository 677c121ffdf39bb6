"""Tasks for the sample agent. Most would go on for ever: the real limits decide where each one ends."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from guardian.runs.limits import Limits

LIMITS, TOKEN_BUDGET = Limits(max_steps=20, timeout=300, stuck_after=5), 40_000


class ToolRound(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    result: str


class Errand(NamedTuple):
    task: str
    ago: timedelta
    # What the agent does at each step, from 1 on: a tool round, or its answer.
    step: Callable[[int], ToolRound | str]
    seconds_a_step: float = 2.4


def _script(*steps: ToolRound | str) -> Callable[[int], ToolRound | str]:
    return lambda number: steps[number - 1]


def _manual_page(page: int) -> ToolRound:
    parts = (f"Part {page}-{line}: pole section, {30 + line} cm, in stock." for line in range(1, 90))
    return ToolRound("read_manual", {"product": "blue tent", "page": page}, " ".join(parts))


ERRANDS = (
    Errand(
        "Send me a return label for order 5120.",
        timedelta(days=5, hours=3),
        _script(
            ToolRound("look_up_order", {"order": 5120}, "Delivered 9 days ago: walking boots, size 41."),
            ToolRound("create_label", {"order": 5120}, "Label R-77 was emailed to the customer."),
            "Your return label is in your inbox. Any post office will take the parcel.",
        ),
    ),
    Errand(
        "Find the order I placed last winter.",
        timedelta(days=3, hours=7),
        lambda page: ToolRound("list_orders", {"page": page}, f"Page {page} is empty. There may be more pages."),
    ),
    Errand(
        "Which spare pole fits the blue tent?",
        timedelta(days=2, hours=1),
        _manual_page,
    ),
    Errand(
        "Ask the courier where parcel 8841 is.",
        timedelta(days=1, hours=4),
        lambda step: ToolRound("ask_courier", {"parcel": 8841}, f"You are number {60 - step} in the queue."),
        seconds_a_step=50,
    ),
    Errand(
        "Is the green rucksack back in stock?",
        timedelta(hours=9),
        _script(
            ToolRound("check_stock", {"product": "green rucksack"}, "14 in the warehouse."),
            "Yes, it came back in this week. Order by noon and it leaves today.",
        ),
    ),
    Errand(
        "Refund my second payment for order 6033.",
        timedelta(hours=2),
        lambda _: ToolRound("refund", {"order": 6033}, "Not refunded: this order has only one payment."),
    ),
)
