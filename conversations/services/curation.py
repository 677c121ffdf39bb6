"""The owner's decisions on stored turns. They are not gated, they destroy nothing, and each can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from uuid import UUID

from django.db import transaction
from django.db.models import prefetch_related_objects

from conversations.models import Curation, Message, Outcome, Review, Role, Thread
from conversations.services.batches import in_batches, message_batches
from conversations.services.changes import State, Step, change, is_the_owners, lock_messages, state_of
from guardian.refusals import Refusal
from guardian.text import storable

Action = Curation.Action
# One question has a few answers at most, so its other answers stand this close.
NEIGHBOURS = 50
# Reviews and screening set these too. An undo leaves their later word standing, and takes back the rest.
SHARED = {"review", "flagged", "style_flagged"}


def curate(
    message: Message,
    action: str,
    *,
    actor: str,
    keep_chars: int | None = None,
    text: str | None = None,
    version: int | None = None,
) -> Message:
    """Change one turn, and return it as it now stands. With `version`, refuse if it has changed since it was read."""
    return curate_in(Step(action, actor), message.pk, keep_chars=keep_chars, text=text, version=version)


@transaction.atomic
def curate_in(
    step: Step, message_id: int, *, keep_chars: int | None = None, text: str | None = None, version: int | None = None
) -> Message:
    """`curate`, for a caller that keeps the step in order to offer its undo."""
    message = lock_messages([message_id]).get(message_id)
    if message is None:
        raise Refusal(404, "not_found", "This turn has been erased.")
    _check_version(message, version)
    change(step, [(message, _wanted(message, step.action, keep_chars, text))])
    return message


def curate_many(
    message_ids: Iterable[int], action: str, *, actor: str, versions: Mapping[int, int] | None = None
) -> Step:
    """Quarantine, restore or release turns of any threads in one step.

    It skips those that it does not apply to, and those that have changed since they were read at `versions`.
    """
    if action not in (Action.QUARANTINE, Action.RESTORE, Action.RELEASE):
        raise Refusal(422, "bad_action", "Several turns at once can be quarantined, restored or released.")
    step = Step(action, actor)
    for batch in message_batches(sorted(set(message_ids))):
        with transaction.atomic():
            wanted = []
            for message in lock_messages(batch).values():
                try:
                    _check_version(message, versions.get(message.pk) if versions else None)
                    state = _wanted(message, action)
                except Refusal:
                    step.skipped += 1
                    continue
                if is_fallback_line(message):
                    # At once, so that the next one finds its question answered.
                    change(step, [(message, state)])
                else:
                    wanted.append((message, state))
            change(step, wanted)
    return step


def quarantine_after(message: Message, *, actor: str) -> Step:
    """Wind a thread back to this turn."""
    later = Message.objects.filter(thread=message.thread_id, position__gt=message.position, discarded="")
    return curate_many(later.filter(quarantined=False).values_list("pk", flat=True), Action.QUARANTINE, actor=actor)


def undo(step_id: UUID, *, actor: str, thread: Thread | None = None) -> Step:
    """Take a step back, everywhere or in one thread. Where it was since overruled, the newer decision stands."""
    entries = Curation.objects.filter(step=step_id, undone=False).exclude(action=Action.UNDO)
    if thread:
        entries = entries.filter(thread=thread)
    ids = list(entries.order_by("pk").values_list("pk", flat=True))
    if not ids:
        raise Refusal(409, "already_undone", "This has been undone already.")
    step = Step(Action.UNDO, actor)
    for batch in in_batches(ids):
        undo_entries(step, batch)
    if not step.changed:
        raise Refusal(409, "stale", "A newer change stands in the way. Undo that one first.")
    return step


@transaction.atomic
def undo_entries(step: Step, entry_ids: Sequence[int]) -> None:
    entries = Curation.objects.filter(pk__in=entry_ids, undone=False)
    messages = lock_messages(entries.values_list("message", flat=True))
    prefetch_related_objects(list(messages.values()), "findings")
    earlier = {
        entry.pk: (messages[entry.message_id], state)
        for entry in entries
        if (state := _earlier_state(entry, messages[entry.message_id])) is not None
    }
    change(step, earlier.values())
    Curation.objects.filter(pk__in=earlier).update(undone=True)
    step.skipped += len(entry_ids) - len(earlier)


def _earlier_state(entry: Curation, message: Message) -> State | None:
    """What undoing an entry goes back to, or None if the message is no longer as the entry left it."""
    now = state_of(message, entry.after)
    overruled = {name for name in now if now[name] != entry.after[name]}
    if overruled - SHARED or (entry.action == Action.RESCAN and is_the_owners(message)):
        return None
    state = {name: value for name, value in entry.before.items() if name not in overruled}
    return None if _would_answer_twice(message, state) else state


def _check_version(message: Message, version: int | None) -> None:
    if version is not None and version != message.version:
        raise Refusal(409, "stale", "This turn has changed since you opened it. Look at it again, then retry.")


def _wanted(message: Message, action: str, keep_chars: int | None = None, text: str | None = None) -> State:
    state: State
    match action:
        case Action.TRIM:
            state = _trimmed(message, keep_chars)
        case Action.EDIT:
            state = _edited(message, text)
        case Action.QUARANTINE:
            state = {"quarantined": True}
        case Action.RESTORE:
            state = {"content": message.healed_text, "change": "", "quarantined": False}
        case Action.RELEASE:
            state = _released(message)
        case _:
            raise Refusal(422, "bad_action", "The action must be trim, edit, quarantine, restore or release.")
    if _would_answer_twice(message, state):
        raise Refusal(409, "already_answered", "This question has another answer. Quarantine that one first.")
    return state


def _trimmed(message: Message, keep_chars: int | None) -> State:
    length = len(message.content)
    if keep_chars is None or not 0 <= keep_chars <= length:
        raise Refusal(422, "bad_keep_chars", f"To trim this turn, keep_chars must be between 0 and {length}.")
    if is_fallback_line(message):
        raise Refusal(422, "fallback_line", "This is the fallback line, which no model sees. Edit or release it.")
    if keep_chars == length:
        return {}
    # What is left of an edit is still the owner's own text.
    is_edit = message.change == Message.Change.EDITED
    return {"content": message.content[:keep_chars], "change": message.change if is_edit else Message.Change.TRIMMED}


def _edited(message: Message, text: str | None) -> State:
    if text is None:
        raise Refusal(422, "missing_text", "To edit a turn, give its new text.")
    text = storable(text)
    return {} if text == message.content else {"content": text, "change": Message.Change.EDITED}


def _released(message: Message) -> State:
    """A failed attempt gets its text back but stays discarded: it was never sent, and its question has an answer."""
    if message.role != Role.ASSISTANT:
        raise Refusal(422, "not_a_reply", "Only replies are gated, so only replies can be released.")
    state: State = {"content": message.raw_text, "change": Message.Change.RELEASED, "quarantined": False}
    if message.flagged or message.style_flagged:
        state["review"] = Review.FALSE_ALARM
    return state


def is_fallback_line(message: Message) -> bool:
    return message.outcome == Outcome.FALLBACK and not message.change and not message.observed


def _would_answer_twice(message: Message, state: State) -> bool:
    """A fallback that is given real text enters the window, where a later try may have answered the same question."""
    if message.outcome != Outcome.FALLBACK or message.discarded or not state:
        return False
    if not state.get("change", message.change) or state.get("quarantined", message.quarantined):
        return False
    others = message.thread.messages.filter(discarded="").defer("raw", "healed", "reasoning")
    sides = (
        others.filter(position__lt=message.position).order_by("-position"),
        others.filter(position__gt=message.position).order_by("position"),
    )
    return any(
        other.content.strip() and not other.quarantined and not is_fallback_line(other)
        for side in sides
        for other in takewhile(lambda turn: turn.role == Role.ASSISTANT, side[:NEIGHBOURS])
    )
