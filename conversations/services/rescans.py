"""Rescans. Each batch commits together with the rescan's progress, so a killed worker loses and repeats nothing."""

import copy
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import Q, QuerySet, Sum, prefetch_related_objects

from conversations.models import Bot, Curation, Message, Outcome, Rescan, RescanChange, Role, Thread
from conversations.queries.contexts import contexts_of
from conversations.services import batches, curation
from conversations.services.changes import State, Step, change, is_the_owners, lock_messages, state_of
from conversations.services.nudges import nudge
from conversations.services.regating import is_from_the_text
from conversations.services.replies import Draft, apply_verdict, inspect
from guardian.fingerprints import wording_digest
from guardian.ladder import is_json
from guardian.refusals import Refusal

VERDICT_COLUMNS = ("content", "change", "outcome", "tripped", "flagged", "style_flagged", "kept")
# A preview only reads while it gates, so it takes more turns at a time than a batch that writes.
PREVIEW_TURNS = 400


def start(bot: Bot, thread: Thread | None = None, *, actor: str) -> Rescan:
    """Begin a preview of one thread or of the whole bot."""
    total = thread.reply_count if thread else bot.threads.aggregate(replies=Sum("reply_count"))["replies"]
    rescan = Rescan.objects.create(bot=bot, thread=thread, actor=actor, total=total or 0)
    nudge("rescan", rescan.pk)
    return rescan


def apply(rescan: Rescan, *, actor: str) -> None:
    _begin(rescan, Rescan.State.APPLYING, after=[Rescan.State.READY], actor=actor)


def undo(rescan: Rescan, *, actor: str) -> None:
    """Take back what was applied, also while more is still to come."""
    _begin(rescan, Rescan.State.UNDOING, after=[Rescan.State.APPLYING, Rescan.State.APPLIED], actor=actor)


def discard(rescan: Rescan) -> None:
    """Drop a preview."""
    row = Rescan.objects.filter(pk=rescan.pk, state__in=[Rescan.State.PREVIEWING, Rescan.State.READY])
    # Marked first, so that nobody adds to or applies a preview that is half gone.
    if not row.update(state=Rescan.State.UNDONE):
        raise Refusal(409, "stale", "This rescan has been applied. Undo it instead.")
    batches.delete_rows(rescan.changes.all())
    rescan.delete()


def work(rescan_id: int, *, seconds: float) -> bool:
    """Carry a rescan on for about this long. Return whether work is left."""
    deadline = time.monotonic() + seconds
    while rescan := Rescan.objects.filter(pk=rescan_id, state__in=Rescan.BUSY).select_related("bot").first():
        began = time.monotonic()
        if began > deadline:
            return True
        if rescan.state == Rescan.State.PREVIEWING:
            _preview_batch(rescan)
        else:
            gently = batches.has_live_traffic()
            _write_batch(rescan, gently=gently)
            batches.make_way(time.monotonic() - began, gently=gently)
    return False


@transaction.atomic
def _begin(rescan: Rescan, state: str, *, after: Sequence[str], actor: str) -> None:
    row = Rescan.objects.filter(pk=rescan.pk)
    if not row.filter(state__in=after).update(state=state, actor=actor, done=0, skipped=0, cursor=0):
        raise Refusal(409, "stale", "This rescan has moved on since you opened the page.")
    row.update(total=_rows_to_write(row.get()).count())
    nudge("rescan", rescan.pk)


def _claim(rescan: Rescan) -> bool:
    """Lock the rescan, unless another worker or the owner has moved it on since it was read."""
    return Rescan.objects.select_for_update().filter(pk=rescan.pk, state=rescan.state, cursor=rescan.cursor).exists()


def _preview_batch(rescan: Rescan) -> None:
    turns = list(_turns_left(rescan).select_related("thread")[:PREVIEW_TURNS])
    replies = [turn for turn in turns if turn.role == Role.ASSISTANT]
    changes = _without_released_copies(rescan.bot, list(_changes(rescan, replies)))
    with transaction.atomic():
        if not _claim(rescan):
            return
        remaining = lock_messages(found.message_id for found in changes)
        changes = RescanChange.objects.bulk_create(found for found in changes if found.message_id in remaining)
        rescan.done += len(replies)
        rescan.counts = Counter(rescan.counts) + Counter(found.kind for found in changes)
        rescan.counts["scanned"] = rescan.done
        if turns:
            last = turns[-1]
            rescan.cursor, rescan.cursor_at = last.position if rescan.thread_id else last.pk, last.sent_at
        if len(turns) < PREVIEW_TURNS:
            rescan.state = Rescan.State.READY
        rescan.save()


def _turns_left(rescan: Rescan) -> QuerySet[Message]:
    if rescan.thread_id:
        turns = Message.objects.filter(thread=rescan.thread_id).order_by("position")
        return turns.filter(position__gt=rescan.cursor) if rescan.cursor_at else turns
    turns = Message.objects.filter(bot=rescan.bot_id).order_by("sent_at", "pk")
    if rescan.cursor_at is None:
        return turns
    return turns.filter(Q(sent_at__gt=rescan.cursor_at) | Q(pk__gt=rescan.cursor), sent_at__gte=rescan.cursor_at)


def _changes(rescan: Rescan, replies: list[Message]) -> Iterator[RescanChange]:
    prefetch_related_objects(replies, "findings")
    replies = [reply for reply in replies if _is_open_to_rescan(reply)]
    contexts = contexts_of([reply.pk for reply in replies])
    for reply in replies:
        if (context := contexts.get(reply.pk)) is None:
            continue
        reply.thread.bot = rescan.bot
        draft = Draft(
            reply.thread,
            Role.ASSISTANT,
            reply.raw_text,
            tool_calls=reply.tool_calls,
            prompt=context.prompt,
            system=context.system,
            earlier=context.earlier,
        )
        before, after = state_of(reply, [*VERDICT_COLUMNS, "findings"]), _state_today(reply, draft)
        # A caller that asked for JSON never gets a broken prefix, and neither does its history.
        may_be_json = reply.raw is None and reply.content.lstrip().startswith(("{", "["))
        breaks_json = may_be_json and before["content"] != after["content"] and is_json(reply.content)
        if (kind := _kind_of_change(before, after)) and not breaks_json:
            yield RescanChange(
                rescan=rescan, message=reply, kind=kind, version=reply.version, before=before, after=after
            )


def _without_released_copies(bot: Bot, changes: list[RescanChange]) -> list[RescanChange]:
    """A proxy client may have resent a released reply into another thread, where it was rightly stored whole."""
    digests = [wording_digest(bot.digest_key, found.before["content"]) for found in changes]
    marks = bot.fingerprints.filter(digest__in=digests, message__change=Message.Change.RELEASED)
    released = set(marks.values_list("message__content", flat=True))
    return [found for found in changes if found.before["content"] not in released]


def _is_open_to_rescan(reply: Message) -> bool:
    """Failed attempts and fallbacks are the ladder's record. Some trips, as in a tool call, do not show in the text."""
    if is_the_owners(reply) or reply.discarded or reply.outcome == Outcome.FALLBACK:
        return False
    return all(is_from_the_text(found) for found in reply.findings.all() if found.enforced)


def _state_today(reply: Message, draft: Draft) -> State:
    verdict, regated = inspect(draft), copy.copy(reply)
    apply_verdict(regated, reply.raw_text, verdict)
    findings = [asdict(found) for found in verdict.findings if is_from_the_text(found)]
    return state_of(regated, VERDICT_COLUMNS) | {"findings": findings}


def _kind_of_change(before: State, after: State) -> str | None:
    """A value that has only drifted, as the usual length does, is no change."""
    if before["content"] != after["content"]:
        return RescanChange.Kind.RETURNED if len(after["content"]) > len(before["content"]) else RescanChange.Kind.CUT
    rules = [{(found["rule"], found["enforced"]) for found in state["findings"]} for state in (before, after)]
    return RescanChange.Kind.FINDINGS if rules[0] != rules[1] else None


@transaction.atomic
def _write_batch(rescan: Rescan, *, gently: bool) -> None:
    if not _claim(rescan):
        return
    rows = _rows_to_write(rescan).filter(pk__gt=rescan.cursor).order_by("pk")
    ids = batches.next_batch(rows, gently=gently)
    if rescan.state == Rescan.State.APPLYING:
        step, end = Step(Curation.Action.RESCAN, rescan.actor, rescan.step), Rescan.State.APPLIED
        _apply_changes(step, ids)
    else:
        step, end = Step(Curation.Action.UNDO, rescan.actor, rescan.undo_step), Rescan.State.UNDONE
        curation.undo_entries(step, ids)
    rescan.done += len(ids)
    rescan.skipped += len(ids) - step.changed
    rescan.cursor = max(ids, default=rescan.cursor)
    if not rows.filter(pk__gt=rescan.cursor).exists():
        rescan.state = end
    rescan.save()


def _rows_to_write(rescan: Rescan) -> QuerySet[RescanChange] | QuerySet[Curation]:
    is_applying = rescan.state == Rescan.State.APPLYING
    return rescan.changes.all() if is_applying else Curation.objects.filter(step=rescan.step)


def _apply_changes(step: Step, change_ids: Sequence[int]) -> None:
    changes = list(RescanChange.objects.filter(pk__in=change_ids).defer("before"))
    replies = lock_messages(found.message_id for found in changes)
    prefetch_related_objects(list(replies.values()), "findings")
    change(
        step,
        (
            (reply, found.after)
            for found in changes
            if (reply := replies.get(found.message_id)) and reply.version == found.version and not is_the_owners(reply)
        ),
    )
