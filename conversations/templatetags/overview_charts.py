"""The geometry of the overview's charts. Lengths are percentages, so that the SVG stretches and its text does not."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone

from conversations.models import Bot
from conversations.queries.overview import Bar, Counts
from conversations.templatetags.ui import OUTCOME_TONES, number, percent

register = template.Library()

BAR_SHARE = 0.7
LABELS = 7


@dataclass(frozen=True)
class Block:
    tone: str
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    x: float
    bar_x: float
    blocks: list[Block]
    words: str
    url: str


@register.inclusion_tag("overview/_chart.html")
def replies_chart(bars: Sequence[Bar], bot: Bot | None) -> dict[str, Any]:
    return _chart("Replies over time", bars, bot, "all", _by_outcome, number, least=2)


@register.inclusion_tag("overview/_chart.html")
def rate_chart(bars: Sequence[Bar], bot: Bot | None) -> dict[str, Any]:
    return _chart("Trip rate over time", bars, bot, "tripped", _rate, percent, least=0.02)


def _by_outcome(counts: Counts) -> dict[str, float]:
    tripped = {OUTCOME_TONES[outcome]: count for outcome, count in reversed(counts.outcomes.items())}
    return {**tripped, "passed": counts.replies - sum(tripped.values())}


def _rate(counts: Counts) -> dict[str, float]:
    return {"rate": counts.rate or 0}


def _chart(
    title: str,
    bars: Sequence[Bar],
    bot: Bot | None,
    scope: str,
    parts: Callable[[Counts], dict[str, float]],
    written: Callable[[float], str],
    least: float,
) -> dict[str, Any]:
    stacks = [parts(bar.counts) for bar in bars]
    top = _round_up(max(least, *(sum(stack.values()) for stack in stacks)))
    width = 100 / len(bars)
    rows = f"{reverse('replies')}?{urlencode({'show': scope} | ({'bot': bot.name} if bot else {}))}"
    columns = [
        Column(
            place * width,
            (place + (1 - BAR_SHARE) / 2) * width,
            _blocks(stack, top),
            _words(bar),
            f"{rows}&{urlencode({'start': bar.start.isoformat(), 'end': bar.end.isoformat()})}",
        )
        for place, (bar, stack) in enumerate(zip(bars, stacks, strict=True))
        if bar.counts.replies
    ]
    return {
        "title": title,
        "columns": columns,
        "width": width,
        "bar_width": width * BAR_SHARE,
        "ticks": [written(top), written(top / 2), written(0)],
        "labels": [(place * width, label) for place, label in _labels(bars)],
    }


def _round_up(value: float) -> float:
    """The next round figure whose half is round too."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)


def _blocks(stack: dict[str, float], top: float) -> list[Block]:
    blocks, y = [], 100.0
    for tone, value in stack.items():
        if value > 0:
            y -= 100 * value / top
            blocks.append(Block(tone, y, 100 * value / top))
    return blocks


def _labels(bars: Sequence[Bar]) -> list[tuple[int, str]]:
    starts = [timezone.localtime(bar.start) for bar in bars]
    days = [(place, f"{start.day} {start:%b}") for place, start in enumerate(starts) if start.hour == 0]
    labels = days if len(days) > 2 else [(place, f"{start:%H:%M}") for place, start in enumerate(starts)]
    # A label too near the right edge would be cut off.
    return [label for label in labels[:: math.ceil(len(labels) / LABELS)] if label[0] < 0.9 * len(bars)]


def _words(bar: Bar) -> str:
    counts, start = bar.counts, timezone.localtime(bar.start)
    outcomes = "".join(f", {count:,} {outcome}" for outcome, count in counts.outcomes.items() if count)
    when = f"{start:%a} {start.day} {start:%b, %H:%M}"
    return f"From {when}: {counts.tripped:,} of {counts.replies:,} tripped ({percent(counts.rate)}){outcomes}"
