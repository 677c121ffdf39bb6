from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

# Far above any real call, and low enough that sums of such figures fit their columns.
MAX_TOKENS = 10**9
MAX_COST = 10**5


@dataclass(frozen=True)
class Usage:
    """A provider's own count of one call. The input includes its cached part."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cost: Decimal | None = None

    @classmethod
    def read(cls, reported: Any) -> Self | None:
        """Read a `usage` object. Null where it is missing or makes no sense."""
        if not isinstance(reported, dict):
            return None
        sent = _count(reported.get("prompt_tokens", reported.get("input_tokens")))
        received = _count(reported.get("completion_tokens", reported.get("output_tokens", 0)))
        if sent is None or received is None or sent + received == 0:
            return None
        # Some providers leave reasoning out of the completion's count, but bill it.
        received = max(received, (_count(reported.get("total_tokens")) or 0) - sent)
        details, cost = reported.get("prompt_tokens_details"), reported.get("cost")
        cached = _count(details.get("cached_tokens")) if isinstance(details, dict) else None
        is_priced = isinstance(cost, int | float) and 0 <= cost < MAX_COST
        return cls(sent, received, min(cached or 0, sent), Decimal(str(cost)) if is_priced else None)


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value <= MAX_TOKENS else None
