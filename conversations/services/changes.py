"""The one way in which a stored message changes: locked, recorded in the audit trail, and fingerprinted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any
from uuid import UUID, uuid4

from django.db.models import F

from conversations.models import Curation, Fingerprint, Message, Thread
from conversations.services import fingerprints, regating
from guardian.fingerprints import wording_digest
from guardian.text import storable

type State = dict[str, Any]
TEXT = ("content", "change")


@dataclass(slots=True)
class Step:
    """One decision, over any number of messages. Its id undoes it."""

    action: str
    actor: str
    id: UUID = field(default_factory=uuid4)
    changed: int = 0
    skipped: int = 0


def lock_messages(ids: Iterable[int]) -> dict[int, Message]:
    """Read messages afresh, by id, and hold off other writers to their threads until the transaction ends."""
    messages = Message.objects.filter(pk__in=list(ids)).order_by("pk")
    # Threads first and in one order, as every writer takes them, or two could deadlock.
    threads = Thread.objects.filter(pk__in=messages.values("thread")).select_related("bot").order_by("pk")
    locked = {thread.pk: thread for thread in threads.select_for_update(of=["self"], no_key=True)}
    found = {message.pk: message for message in messages.select_for_update(no_key=True)}
    for message in found.values():
        message.thread = locked[message.thread_id]
    return found


def is_the_owners(message: Message) -> bool:
    """The owner has decided on this turn, so no rescan may."""
    return bool(message.change or message.quarantined or message.review)


def state_of(message: Message, names: Iterable[str]) -> State:
    return {name: regating.findings_of(message) if name == "findings" else getattr(message, name) for name in names}


def change(step: Step, wanted: Iterable[tuple[Message, State]]) -> None:
    """Bring locked messages into the wanted states. One that is there already is left alone, and out of the trail."""
    entries = [entry for message, state in wanted if (entry := _entry(step, message, state))]
    if not entries:
        return
    with regating.bookkeeping([entry for entry in entries if "findings" in entry.after]):
        _save(entries)
    Curation.objects.bulk_create(entries)
    _remember(entries)
    step.changed += len(entries)


def _entry(step: Step, message: Message, wanted: State) -> Curation | None:
    now = state_of(message, wanted)
    names = {name for name in wanted if wanted[name] != now[name]}
    if not names:
        return None
    if not names.isdisjoint(TEXT):
        names.update(TEXT)
    if "findings" in wanted:
        names.add("findings")
    return Curation(
        thread=message.thread,
        message=message,
        action=step.action,
        actor=storable(step.actor[: Curation.ACTOR_CHARS]),
        step=step.id,
        before={name: now[name] for name in sorted(names)},
        after={name: wanted[name] for name in sorted(names)},
    )


def _save(entries: Sequence[Curation]) -> None:
    """Messages that get the same values, as in a bulk quarantine, share one statement."""
    assigned = ((_assign(entry.message, entry.after), entry.message.pk) for entry in entries)
    for values, alike in groupby(assigned, key=itemgetter(0)):
        Message.objects.filter(pk__in=[id for _, id in alike]).update(**values, version=F("version") + 1)


def _assign(message: Message, state: State) -> State:
    """Set a state on a message, and return the columns to save."""
    values = {name: value for name, value in state.items() if name != "findings"}
    if "content" in state:
        values["raw"] = None if message.raw_text == state["content"] else message.raw_text
        values["healed"] = message.healed_text if state["change"] else None
    for name, value in values.items():
        setattr(message, name, value)
    message.version += 1
    return values


def _remember(entries: Sequence[Curation]) -> None:
    """A client may still hold any text that one of these messages has had."""
    stored = Fingerprint.objects.filter(message__in=[entry.message for entry in entries])
    known = set(stored.values_list("message", "kind", "digest"))
    new: list[Fingerprint] = []
    for entry in entries:
        message, key = entry.message, entry.thread.bot.digest_key
        texts = {message.raw_text, message.content, entry.before.get("content", "")}
        unknown = [
            text for text in texts if (message.pk, Fingerprint.Kind.WORDING, wording_digest(key, text)) not in known
        ]
        found = fingerprints.of_texts(entry.thread, message, unknown)
        new += (mark for mark in found if (message.pk, mark.kind, mark.digest) not in known)
    Fingerprint.objects.bulk_create(new)
