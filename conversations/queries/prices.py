"""What a call costs where its provider does not say. Nothing here uses the network."""

import functools
import time
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone
lazy import genai_prices

from conversations.models import Price
from conversations.queries.installation import FRESH_SECONDS
from guardian.usage import Usage

type Pricing = Callable[[Usage], Decimal]
MILLION = 10**6
# Some prices rise with the size of the input, in steps that are far wider than this.
RATE_STEP = 1000


class Rates(NamedTuple):
    """US dollars for the call itself, and for each token in and out."""

    call: Decimal
    input: Decimal
    output: Decimal


def pricing(url: str, model: str) -> Pricing | None:
    """The provider's listed price, or else the owner's, or else the list price of a model of that name."""
    return _listed(model, url) or _entered(_period()).get(model.lower()) or _listed(model, None)


def rates(url: str, model: str, input_tokens: int) -> Rates | None:
    """For reserving. The list is slow to work out a price, so calls of about the same size share their rates."""
    price = pricing(url, model)
    return _rates(price, (input_tokens // RATE_STEP + 1) * RATE_STEP, int(time.time() / 60)) if price else None


def load_price_list() -> None:
    """Spend the half second that the list takes to import now, instead of within the first call."""
    _listed("gpt-4o", None)


@receiver([post_save, post_delete], sender=Price)
def forget_prices(**_: object) -> None:
    _entered.cache_clear()


def _period() -> int:
    return int(time.monotonic() / FRESH_SECONDS)


@functools.lru_cache(maxsize=1024)
def _rates(price: Pricing, size: int, minute: int) -> Rates:
    call, read = price(Usage(0, 0)), price(Usage(size, 0))
    return Rates(call, (read - call) / size, price(Usage(size, 1)) - read)


@functools.lru_cache(maxsize=1024)
def _listed(model: str, url: str | None) -> Pricing | None:
    # Under this provider's name, the list reads a gateway's "openai/gpt-4o" as well as a bare "gpt-4o".
    gateway = "litellm" if url is None else None
    try:
        _, listed = genai_prices.data_snapshot.get_snapshot().find_provider_model(model, None, gateway, url)
    except LookupError:
        return None

    def price(usage: Usage) -> Decimal:
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cache_read_tokens=usage.cached_tokens
        )
        return listed.get_prices(timezone.now()).calc_price(counts)["total_price"]

    return price


@functools.lru_cache(maxsize=1)
def _entered(period: int) -> dict[str, Pricing]:
    return {price.model.lower(): functools.partial(_at, price) for price in Price.objects.all()}


def _at(price: Price, usage: Usage) -> Decimal:
    return (price.input * usage.input_tokens + price.output * usage.output_tokens) / MILLION
