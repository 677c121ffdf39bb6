"""Restoring a raw export: its turns go through the write path, and the rest of the audit record follows them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model

from conversations.models import Bot, Curation, Finding, Message, Outcome, Review, Role, Thread
from conversations.queries import raw_format
from conversations.queries.raw_format import Row, Section
from conversations.services.changes import Step, change, lock_messages
from conversations.services.importing.records import Record
from conversations.services.importing.removed import Removed
from conversations.services.importing.writing import Addition, Summary, Writer
from conversations.services.replies import Draft, inspect
from guardian import gate, logs

_DRAFT_FIELDS = (
    "sent_at",
    "dated",
    "external_id",
    "tool_calls",
    "tool_call_id",
    "model",
    "provider",
    "reasoning",
    "outcome",
    "discarded",
    "observed",
)
_CURATED = {"content", "change", "quarantined", "review"}
# Rows of these sections may be there already: the write path makes some, and others belong to no one thread.
_UNIQUE_BY = {
    raw_format.FINGERPRINTS: ("digest", "kind", "scope", "message_id"),
    raw_format.TRANSCRIPTS: ("digest", "thread_id"),
}


@dataclass
class _Thread:
    """One line on its way in."""

    record: Record
    thread: Thread
    is_new: bool
    # By section and index, the id that a row has here.
    ids: dict[tuple[str, int], int] = field(default_factory=dict)
    added: set[tuple[str, int]] = field(default_factory=set)


@dataclass(slots=True)
class _Turn:
    owner: _Thread
    index: int
    draft: Draft
    # The recorded values that the write path's own give way to.
    recorded: Row


def adopt(bot: Bot, source: Row) -> None:
    """Take over the key that the export's digests were made with, which only a bot without digests of its own can."""
    if bot.fingerprint_key == source["fingerprint_key"]:
        return
    if bot.threads.exists() or bot.fingerprints.exists() or bot.transcripts.exists():
        raise logs.LogError(
            f"a raw export restores a bot's whole history, and {bot.name} has one of its own. "
            "Load it into a new bot, or load a plain export into this one"
        )
    has_own_rules = bot.rules or bot.kind != Bot.Kind.COMPANION
    adopted = {"fingerprint_key": source["fingerprint_key"]} if has_own_rules else source
    Bot.objects.filter(pk=bot.pk).update(**adopted)
    bot.refresh_from_db()


def restore(bot: Bot, records: Sequence[Record], writer: Writer, removed: Removed, summary: Summary) -> None:
    """New threads stay hidden until all of their record is in."""
    stored = {thread.key: thread for thread in bot.threads.filter(key__in=[record.key for record in records])}
    threads, turns = [], []
    for record in (record for record in records if record.key):
        thread = stored.get(record.key) or Thread(bot=bot, key=record.key, loading=True, **record.details)
        owner = _Thread(record, thread, is_new=thread.pk is None)
        missing = _missing_turns(owner, removed)
        summary.count(Addition(thread, [turn.draft for turn in missing]))
        if missing or not owner.is_new:
            threads.append(owner)
            turns += missing
    _store_turns(turns, writer)
    for section in raw_format.SECTIONS:
        if section not in (raw_format.MESSAGES, raw_format.FINDINGS, raw_format.TRANSCRIPTS):
            _store_rows(bot, section, threads, writer)
    for owner in threads:
        if not owner.is_new:
            _catch_up_on_curation(owner, writer)
    with writer.transaction():
        Thread.objects.filter(pk__in=[owner.thread.pk for owner in threads]).update(loading=False)
        _store_rows(bot, raw_format.TRANSCRIPTS, threads, writer)
    for record in records:
        for section, rows in record.erased.items():
            _create(bot, section, [section.model(bot=bot, **row) for row in rows], writer)


def _missing_turns(owner: _Thread, removed: Removed) -> list[_Turn]:
    here = defaultdict(list)
    if not owner.is_new:
        for pk, *identity in owner.thread.messages.order_by("-position").values_list("pk", "digest", "sent_at"):
            here[tuple(identity)].append(pk)
    findings = defaultdict(list)
    for row in owner.record.rows[raw_format.FINDINGS]:
        findings[row["message"]].append(Finding(**row | {"message": None}).as_gate_finding())
    context, turns = logs.Context(), []
    for index, row in enumerate(owner.record.rows[raw_format.MESSAGES]):
        if same := here[row["digest"], row["sent_at"]]:
            owner.ids["messages", index] = same.pop()
        else:
            turns.append(_turn(owner, index, row, findings[index], context))
        context = context.after(logs.Turn(row["role"], row["content"]))
    kept = {id(draft) for draft in removed.without_erased(owner.thread, [turn.draft for turn in turns])}
    return [turn for turn in turns if id(turn.draft) in kept]


def _turn(owner: _Thread, index: int, row: Row, findings: list[gate.Finding], context: logs.Context) -> _Turn:
    text = row["content"] if row["raw"] is None else row["raw"]
    fields = {name: row[name] for name in _DRAFT_FIELDS} | context._asdict()
    draft = Draft(owner.thread, row["role"], text, sent=row["screening_due"], **fields)
    if draft.role != Role.ASSISTANT:
        return _Turn(owner, index, draft, row)
    # A reply that nobody has ruled on faces today's gate: a file's word that it is healthy is not enough.
    if not (row["tripped"] or row["change"] or row["review"] == Review.FALSE_ALARM):
        objections = {found.rule for found in inspect(draft).findings if found.enforced}
        if objections - {found.rule for found in findings}:
            return _Turn(owner, index, draft, {name: row[name] for name in ("digest", "quarantined", "version")})
        row = row | {"content": row["content"] if row["outcome"] == Outcome.FALLBACK else text}
    healed = row["content"] if row["healed"] is None else row["healed"]
    draft.verdict = gate.Verdict("" if row["outcome"] == Outcome.FALLBACK else healed, findings)
    return _Turn(owner, index, draft, row)


def _store_turns(turns: Sequence[_Turn], writer: Writer) -> None:
    for part in writer.parts(turns):
        with writer.storing([turn.draft for turn in part]) as messages:
            for turn, message in zip(part, messages, strict=True):
                turn.owner.ids["messages", turn.index] = message.pk
                turn.owner.added.add(("messages", turn.index))
                if changed := {name: value for name, value in turn.recorded.items() if getattr(message, name) != value}:
                    Message.objects.filter(pk=message.pk).update(**changed)


def _store_rows(bot: Bot, section: Section, threads: Sequence[_Thread], writer: Writer) -> None:
    built = [
        (owner, (section.name, index), instance)
        for owner in threads
        for index, row in enumerate(owner.record.rows[section])
        if (instance := _instance(bot, section, owner, row))
    ]
    _create(bot, section, [instance for _, _, instance in built if instance._state.adding], writer)
    for owner, place, instance in built:
        owner.ids[place] = instance.pk
        owner.added.add(place)


def _instance(bot: Bot, section: Section, owner: _Thread, row: Row) -> Model | None:
    """The row as it is stored here. None if it is here already, or if what it belongs to is not."""
    if section is raw_format.RUNS and row["key"]:
        # A run with a key may span threads.
        return bot.runs.get_or_create(key=row["key"], defaults=row)[0]
    links = {name: (target, row[name]) for name, target in section.references.items() if row[name] is not None}
    if any(place not in owner.ids for name, place in links.items() if name != "run"):
        return None
    is_news = any(place in owner.added for name, place in links.items() if name != "run")
    if not (owner.is_new or is_news or section is raw_format.TRANSCRIPTS):
        return None
    values: dict[str, Any] = {name: value for name, value in row.items() if name not in section.references}
    values |= {f"{name}_id": owner.ids.get(place) for name, place in links.items()}
    values |= {
        f"{name}_id": pk for name, pk in (("bot", bot.pk), ("thread", owner.thread.pk)) if hasattr(section.model, name)
    }
    if section is raw_format.ATTEMPTS:
        window = [owner.ids["messages", index] for index in row["window"] if ("messages", index) in owner.ids]
        values |= {"window": window, "window_floor": min(window, default=None)}
    return section.model(**values)


def _create(bot: Bot, section: Section, instances: Sequence[Any], writer: Writer) -> None:
    rows = section.model._default_manager
    if columns := _UNIQUE_BY.get(section):
        here = {
            found
            for part in writer.parts(instances)
            for found in rows.filter(bot=bot, digest__in=[each.digest for each in part]).values_list(*columns)
        }
        instances = [each for each in instances if tuple(getattr(each, column) for column in columns) not in here]
    for part in writer.parts(instances):
        with writer.transaction():
            rows.bulk_create(part)


def _catch_up_on_curation(owner: _Thread, writer: Writer) -> None:
    """Repeat what was decided at the source since an earlier export, except on turns that were curated here too."""
    entries = [
        (pk, row)
        for row in owner.record.rows[raw_format.CURATIONS]
        if (pk := owner.ids.get(("messages", row["message"])))
    ]
    if not entries:
        return
    here = set(Curation.objects.filter(thread=owner.thread).values_list("message", "step"))
    decided_here = {pk for pk, _ in here - {(pk, row["step"]) for pk, row in entries}}
    for pk, row in entries:
        state = row["after"]
        if (
            (pk, row["step"]) not in here
            and pk not in decided_here
            and isinstance(state, dict)
            and set(state) <= _CURATED
        ):
            with writer.transaction():
                step = Step(row["action"], row["actor"], row["step"])
                change(step, [(message, state) for message in lock_messages([pk]).values()])
