"""Whether the next model call may be made, and how much it may write. Pure functions of what has been used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

LONGEST_CYCLE = 4
# A reply cut shorter than this is not worth its input.
USEFUL_TOKENS = 256
# Enough for any ordinary reply. Other calls in flight never squeeze a call below this: it waits for them instead.
ROOMY_TOKENS = 4096
# Beside other calls, one call reserves at most this part of what is free, which leaves room for the next.
SHARES = 8


class Stop(StrEnum):
    MODEL = "model"
    MAX_STEPS = "max_steps"
    TOKEN_BUDGET = "token_budget"
    TIMEOUT = "timeout"
    STUCK = "stuck"
    OWNER = "owner"
    DAILY_TOKEN_CAP = "daily_token_cap"
    DAILY_SPEND_CAP = "daily_spend_cap"
    ACCOUNT_SPEND_CAP = "account_spend_cap"


@dataclass(frozen=True, slots=True)
class Limits:
    max_steps: int
    timeout: float
    stuck_after: int | None = None

    def reached(self, *, steps: int, seconds: float, trail: Sequence[object] = ()) -> Stop | None:
        """The limit that forbids another step. `trail` stands for the tool calls so far, each with its result."""
        if steps >= self.max_steps:
            return Stop.MAX_STEPS
        if seconds >= self.timeout:
            return Stop.TIMEOUT
        if self.stuck_after and is_stuck(trail, self.stuck_after):
            return Stop.STUCK
        return None


@dataclass(frozen=True, slots=True)
class Budget:
    """A limit in tokens or in dollars, as one call meets it."""

    stop: Stop
    limit: int | Decimal
    spent: int | Decimal
    # What the call takes before it writes anything, and then for each token that it writes.
    for_input: int | Decimal
    per_token: int | Decimal = 1
    # Reserved by calls in flight.
    held: int | Decimal = 0

    def buys(self, taken: int | Decimal, most: int) -> int:
        """How many tokens the call can write once `taken` is gone. Negative if not even its input fits."""
        room = self.limit - taken - self.for_input
        if room < 0:
            return -1 if self.for_input or self.per_token else most
        return most if room >= most * self.per_token else int(room // self.per_token)


@dataclass(frozen=True, slots=True)
class Denial:
    budget: Budget
    # The call would fit but for the reservations of calls in flight.
    crowded: bool = False


def grant(wanted: int, budgets: Iterable[Budget], *, divisible: bool = True) -> int | Denial:
    """The output cap with which a call cannot overshoot any budget. One that is not `divisible` gets all or nothing."""
    granted, crowded = wanted, None
    for budget in budgets:
        alone = budget.buys(budget.spent, wanted)
        # Under a tiny budget, tiny replies are what the owner asked for.
        useful = min(wanted, max(budget.buys(0, USEFUL_TOKENS * 10) // 10, 1)) if divisible else wanted
        if alone < useful:
            return Denial(budget)
        if budget.held:
            free = budget.buys(budget.spent + budget.held, wanted * SHARES)
            alone = min(alone, max(free // SHARES, ROOMY_TOKENS if divisible else wanted))
            if alone > free:
                crowded = Denial(budget, crowded=True)
        granted = min(granted, alone)
    return crowded or granted


def is_stuck(trail: Sequence[object], repeats: int) -> bool:
    """Whether the trail ends in one item, or one short cycle of items, `repeats` times over."""
    return any(
        len(trail) >= length * repeats and list(trail[-length * repeats :]) == list(trail[-length:]) * repeats
        for length in range(1, LONGEST_CYCLE + 1)
    )
