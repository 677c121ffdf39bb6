"""Trying a rule's unsaved settings on stored replies. A worker does it, in slices, and changes no reply."""

import heapq
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction

from conversations.models import Backtest, Bot, Message, Role
from conversations.queries.contexts import Context, contexts_of
from conversations.queries.installation import thresholds_for
from conversations.queries.tuning import Scope, Settings, bot_of, bots_under, effective, proposed_default
from conversations.services.nudges import nudge
from guardian import gate, tuning

BATCH = 200
SLICE_SECONDS = 0.5
COLUMNS = ("bot", "sent_at", "review", "tool_calls", "content", "raw")


class Result(NamedTuple):
    effect: tuning.Effect
    finding: gate.Finding | None
    flagged_by_another: bool


@transaction.atomic
def start_backtest(scope: Scope, rule: str, settings: Settings, *, days: int | None) -> Backtest:
    """This takes the place of the scope's last backtest of the rule."""
    Backtest.objects.filter(bot=bot_of(scope), rule=rule).delete()
    backtest = Backtest.objects.create(bot=bot_of(scope), rule=rule, settings=settings, days=days)
    nudge("run_backtest", backtest.pk)
    return backtest


def advance(backtest_id: int) -> bool:
    """Work off one slice, and return whether more is left."""
    backtest = Backtest.objects.select_related("bot").filter(pk=backtest_id, finished=False).first()
    if backtest is None:
        return False
    # If another worker gets further meanwhile, this slice is dropped and not counted twice.
    unmoved = Backtest.objects.filter(pk=backtest.pk, covered=backtest.covered)
    counts, deadline = Counter(backtest.counts), time.monotonic() + SLICE_SECONDS
    for reply, before, after in _results(backtest):
        _count(backtest, counts, reply, before, after)
        backtest.reached_at, backtest.reached_id, backtest.covered = reply.sent_at, reply.pk, backtest.covered + 1
        if time.monotonic() > deadline and not backtest.is_capped:
            break
    else:
        backtest.finished = True
    progress = {
        name: getattr(backtest, name) for name in ("reached_at", "reached_id", "covered", "examples", "finished")
    }
    return bool(unmoved.update(counts=counts, **progress)) and not backtest.finished


def _results(backtest: Backtest) -> Iterator[tuple[Message, Result, Result]]:
    """Both settings run on the raw text with today's gate, so a difference is the setting's doing alone."""
    bots = {bot.pk: bot for bot in bots_under(backtest.bot)}
    propose = effective if backtest.bot else proposed_default
    compared = {id: (thresholds_for(bot), propose(bot, backtest.rule, backtest.settings)) for id, bot in bots.items()}
    while ids := _next_ids(backtest, bots):
        replies, contexts = Message.objects.only(*COLUMNS).in_bulk(ids), contexts_of(ids)
        for reply in (replies[id] for id in ids if id in replies and id in contexts):
            reply.bot, (today, proposed) = bots[reply.bot_id], compared[reply.bot_id]
            before = _result(backtest.rule, reply, contexts[reply.pk], today)
            same = today == proposed
            yield reply, before, before if same else _result(backtest.rule, reply, contexts[reply.pk], proposed)


def _next_ids(backtest: Backtest, bots: Mapping[int, Bot]) -> list[int]:
    replies = Message.objects.filter(role=Role.ASSISTANT, sent_at__lte=backtest.reached_at)
    if backtest.since:
        replies = replies.filter(sent_at__gte=backtest.since)
    if backtest.reached_id:
        replies = replies.exclude(sent_at=backtest.reached_at, pk__gte=backtest.reached_id)
    newest = replies.order_by("-sent_at", "-pk").values_list("sent_at", "pk")
    # Bot by bot, because that is the order in which the index holds them.
    candidates: list[tuple[datetime, int]] = [row for bot in bots for row in newest.filter(bot=bot)[:BATCH]]
    return [id for _, id in heapq.nlargest(min(BATCH, Backtest.MAX_REPLIES - backtest.covered), candidates)]


def _result(rule: str, reply: Message, context: Context, thresholds: gate.Thresholds) -> Result:
    shared: dict[str, Any] = {
        "thresholds": thresholds,
        "usual_length": reply.bot.usual_length,
        "earlier": context.earlier,
    }
    verdict = gate.inspect(
        reply.raw_text, context.prompt, system=context.system, has_tool_calls=bool(reply.tool_calls), **shared
    )
    findings = list(verdict.findings)
    if gate.RULES[rule].style and thresholds.mode(rule) is gate.Mode.REPORT:
        findings += [tuning.in_raw_text(found, verdict.kept) for found in gate.screen(verdict.text, **shared).findings]
    own = tuning.findings_of(rule, findings)
    others = any(found not in own for found in verdict.findings)
    return Result(tuning.effect_of(own, verdict), own[0] if own else None, others)


def _count(backtest: Backtest, counts: Counter[str], reply: Message, before: Result, after: Result) -> None:
    if (finding := after.finding or before.finding) is None:
        return
    for when, result in (("before", before), ("after", after)):
        counts[when] += bool(result.effect)
        if reply.review:
            counts[f"{reply.review}_{when}"] += bool(result.effect)
    if reply.review:
        counts[reply.review] += 1
    if change := tuning.change_between(before.effect, after.effect):
        counts[change] += 1
        if counts[change] <= Backtest.MAX_EXAMPLES:
            backtest.examples.append(
                {
                    "reply": reply.pk,
                    "before": before.effect,
                    "after": after.effect,
                    "finding": [finding.rule, finding.start, finding.end, finding.value, finding.threshold],
                    "flagged_by_another": after.flagged_by_another,
                }
            )
