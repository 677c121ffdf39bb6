from collections.abc import Callable

SWEEPERS: list[Callable[[], None]] = []


def on_sweep(sweeper: Callable[[], None]) -> Callable[[], None]:
    """Run a function every few seconds. It should be quick: find pending work, and nudge the task that does it."""
    SWEEPERS.append(sweeper)
    return sweeper
