"""What must follow when a stored reply gets another verdict: its findings, the tallies and its thread's totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict
from typing import Any

from django.db.models import F

from conversations.models import Curation, Finding, Message, Thread
from conversations.services.tallies import tally
from conversations.services.totals import refresh_last_trip
from guardian import gate


def is_from_the_text(found: Finding | gate.Finding) -> bool:
    """Whether gating the text again gives this kind of finding. Style reports and the judge's come after the send."""
    rule = gate.RULES.get(found.rule)
    return rule is not None and rule.tunable and (found.enforced or not rule.style)


def findings_of(reply: Message) -> list[dict[str, Any]]:
    return [asdict(found.as_gate_finding()) for found in reply.findings.all() if is_from_the_text(found)]


@contextmanager
def bookkeeping(entries: Sequence[Curation]) -> Iterator[None]:
    """Wrap the saving of these changes. The replies' findings should be prefetched."""
    before = [(copy(entry.message), _enforced(entry.before)) for entry in entries]
    yield
    if not entries:
        return
    stored = [found for entry in entries for found in entry.message.findings.all()]
    Finding.objects.filter(pk__in=[found.pk for found in stored if is_from_the_text(found)]).delete()
    Finding.objects.bulk_create(
        Finding.of(entry.message, gate.Finding(**found)) for entry in entries for found in entry.after["findings"]
    )
    _keep_flags([found for found in stored if not is_from_the_text(found)])
    reworded = [entry.message.pk for entry in entries if entry.after.get("content")]
    Message.objects.filter(pk__in=reworded).update(screening_due=True)
    _count_trips(entries)
    after = [(entry.message, _enforced(entry.after)) for entry in entries]
    # Adding nothing locks all the rows in the order that a send takes them, which two passes would not.
    tally(before + after, sign=0)
    tally(before, sign=-1)
    tally(after)


def _enforced(state: dict[str, Any]) -> list[str]:
    return [found["rule"] for found in state["findings"] if found["enforced"]]


def _keep_flags(later: Sequence[Finding]) -> None:
    """What the judge or a style rule flagged stays flagged."""
    judged = [found.message_id for found in later if found.rule == "judge"]
    styled = [found.message_id for found in later if found.rule in gate.RULES and gate.RULES[found.rule].style]
    Message.objects.filter(pk__in=judged).update(flagged=True)
    Message.objects.filter(pk__in=styled).update(style_flagged=True)


def _count_trips(entries: Sequence[Curation]) -> None:
    trips: Counter[Thread] = Counter()
    for entry in entries:
        if "tripped" in entry.after:
            trips[entry.thread] += 1 if entry.after["tripped"] else -1
    for thread, more in trips.items():
        Thread.objects.filter(pk=thread.pk).update(trip_count=F("trip_count") + more)
        refresh_last_trip(thread)
