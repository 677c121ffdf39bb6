"""Storing an import in transactions short enough that live sends hardly notice."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction

from conversations.models import Curation, Message, Role, Thread, Transcript
from conversations.services.batches import has_live_traffic, make_way
from conversations.services.changes import Step, change
from conversations.services.importing.removed import Removed
from conversations.services.inserting import insert
from conversations.services.replies import Draft, inspect, store_turns

# Rows in one transaction. Beside live traffic a load writes less, and rests.
ROWS_WHEN_QUIET = 400
ROWS_WHEN_BUSY = 25

ACTOR = "import"


@dataclass(slots=True)
class Addition:
    """What one conversation adds to its thread, which may be unsaved."""

    thread: Thread
    drafts: list[Draft]
    transcript: Transcript | None = None
    # Whether the thread will hold nothing but the transcript's turns.
    in_step: bool = True


@dataclass
class Summary:
    format: str = ""
    new_threads: int = 0
    grown_threads: int = 0
    unchanged_threads: int = 0
    messages: int = 0
    replies: int = 0
    tripped: int = 0
    quarantined: int = 0

    def count(self, addition: Addition | None) -> None:
        if not addition or not addition.drafts:
            self.unchanged_threads += 1
        elif addition.thread.pk:
            self.grown_threads += 1
        else:
            self.new_threads += 1


class Writer:
    def __init__(self, summary: Summary, removed: Removed, on_stored: Callable[[int], None]) -> None:
        self._summary, self._removed, self._on_stored = summary, removed, on_stored
        self._busy = has_live_traffic()

    def write(self, additions: Sequence[Addition]) -> None:
        """Store whole threads together. One that is too long for a transaction stays hidden until all of it is in."""
        group: list[Addition] = []
        rows = 0
        for addition in additions:
            if group and rows + len(addition.drafts) > self._rows:
                self._write_together(group)
                group, rows = [], 0
            if len(addition.drafts) > self._rows:
                self._write_long(addition)
            else:
                group.append(addition)
                rows += len(addition.drafts)
        if group:
            self._write_together(group)

    def parts[Row](self, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
        start = 0
        while part := rows[start : start + self._rows]:
            yield part
            start += len(part)

    @contextmanager
    def storing(self, drafts: Sequence[Draft]) -> Iterator[list[Message]]:
        verdicts = [inspect(draft) for draft in drafts if draft.role == Role.ASSISTANT]
        with self.transaction():
            yield store_turns(drafts)
        self._summary.messages += len(drafts)
        self._summary.replies += len(verdicts)
        self._summary.tripped += sum(verdict.tripped for verdict in verdicts)
        self._on_stored(len(drafts))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with transaction.atomic():
            began = time.monotonic()
            yield
        held = time.monotonic() - began
        self._busy = has_live_traffic()
        if self._busy:
            make_way(held, gently=True)

    @property
    def _rows(self) -> int:
        return ROWS_WHEN_BUSY if self._busy else ROWS_WHEN_QUIET

    @contextmanager
    def _storing_with_curation(self, drafts: Sequence[Draft]) -> Iterator[None]:
        copies = self._removed.curated_elsewhere(drafts)
        with self.storing(drafts) as messages:
            step = Step(Curation.Action.QUARANTINE, ACTOR)
            change(step, [(messages[index], {"quarantined": True}) for index in copies])
            yield
        self._summary.quarantined += len(copies)

    def _write_together(self, additions: Sequence[Addition]) -> None:
        with self._storing_with_curation([draft for addition in additions for draft in addition.drafts]):
            _record(additions)

    def _write_long(self, addition: Addition) -> None:
        thread = addition.thread
        thread.loading = thread.pk is None
        if addition.transcript and addition.transcript.pk:
            # Should this load die halfway, the next compares the whole thread with the log.
            Transcript.objects.filter(pk=addition.transcript.pk).update(last_position=0)
        for part in self.parts(addition.drafts):
            with self._storing_with_curation(part):
                if part[-1] is addition.drafts[-1]:
                    Thread.objects.filter(pk=thread.pk).update(loading=False)
                    _record([addition])


def _record(additions: Sequence[Addition]) -> None:
    new = []
    for addition in additions:
        if transcript := addition.transcript:
            transcript.thread_id = addition.thread.pk
            transcript.last_position = addition.thread.last_position if addition.in_step else 0
            if transcript.pk:
                transcript.save()
            else:
                new.append(transcript)
    insert(new)
