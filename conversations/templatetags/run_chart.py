"""A run's tokens against its budget. Positions are percentages, so the chart stretches and its text does not."""

import math
from typing import Any

from django import template

from conversations.models import Run
from conversations.queries.steps import Step

register = template.Library()

MOST_BARS = 80
FEWEST_SLOTS = 8
# Below this share of the budget, bars drawn to the budget's scale would be too flat to read.
VISIBLE_SHARE = 0.1


@register.inclusion_tag("runs/_chart.html")
def run_chart(run: Run, steps: list[Step]) -> dict[str, Any]:
    total = max(run.tokens, 1)
    shows_budget = total >= run.token_budget * VISIBLE_SHARE
    top = max(run.token_budget, total) if shows_budget else _round_up(total)
    stride = math.ceil(len(steps) / MOST_BARS)
    groups = [steps[start : start + stride] for start in range(0, len(steps), stride)]
    slot = 100 / max(len(groups), FEWEST_SLOTS)
    label_every = math.ceil(max(len(groups), FEWEST_SLOTS) / 8)

    def share(tokens: float) -> str:
        return f"{100 * tokens / top:.2f}%"

    bars = [
        {
            "step": group[-1],
            "x": f"{(index + 0.14) * slot:.2f}%",
            "middle": f"{(index + 0.5) * slot:.2f}%",
            "width": f"{0.72 * slot:.2f}%",
            "y": share(top - group[-1].running_tokens),
            "height": share(group[-1].running_tokens),
            "own_height": share(sum(step.tokens for step in group)),
            "labelled": index % label_every == 0,
        }
        for index, group in enumerate(groups)
    ]
    return {
        "run": run,
        "bars": bars,
        "ticks": [{"y": share(top - tokens), "label": _short(tokens)} for tokens in (0, top / 2, top)],
        "budget_y": share(top - run.token_budget) if shows_budget else None,
        "used": run.tokens / run.token_budget,
    }


def _round_up(tokens: int) -> int:
    unit: int = 10 ** (len(str(tokens)) - 1)
    return next(unit * multiple for multiple in (1, 2, 3, 4, 6, 8, 10) if unit * multiple >= tokens)


def _short(tokens: float) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (1000, "k")):
        if tokens >= size * 0.9995:
            return f"{tokens / size:.3g}{letter}"
    return f"{tokens:.0f}"
