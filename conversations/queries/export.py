"""Threads as lines of JSON: the clean history, or the whole audit record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from conversations.models import Bot, Message, Outcome, Role, Thread
from conversations.queries import raw_format
from conversations.queries.raw_format import Row
from conversations.queries.visible import visible_threads
from guardian import window
from guardian.logs.exports import RAW_VERSION
from guardian.logs.terminal import json_line

BATCH_THREADS = 200
BATCH_MESSAGES = 5000
ERASED_PER_LINE = 10_000


def export_bot(bot: Bot, *, raw: bool) -> Iterator[str]:
    # What is left of erased threads rides along on the lines of the others, and gets lines of its own only if it must.
    erased = _erased(bot) if raw else iter(())
    for threads in _batches(bot):
        for record in _raw(bot, threads) if raw else _clean(threads):
            yield json_line(record | next(erased, {})) + "\n"
    for rest in erased:
        yield json_line(_heading(bot, None) | {"messages": []} | rest) + "\n"


def export_thread(thread: Thread, *, raw: bool) -> Iterator[bytes]:
    for record in _raw(thread.bot, [thread]) if raw else _clean([thread]):
        yield json_line(record).encode() + b"\n"


def _batches(bot: Bot) -> Iterator[list[Thread]]:
    threads = visible_threads().filter(bot=bot)
    ids = list(threads.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH_THREADS):
        batch: list[Thread] = []
        for thread in Thread.objects.filter(pk__in=ids[start : start + BATCH_THREADS]).order_by("pk"):
            if batch and thread.message_count + sum(each.message_count for each in batch) > BATCH_MESSAGES:
                yield batch
                batch = []
            batch.append(thread)
        yield batch


def _clean(threads: Sequence[Thread]) -> Iterator[Row]:
    usable = Message.objects.filter(thread__in=threads, quarantined=False, discarded="")
    # A fallback line is Guardian's text, until the owner puts another in its place.
    rows = usable.exclude(outcome=Outcome.FALLBACK, change="").order_by("thread", "position", "pk")
    turns = defaultdict(list)
    for thread_id, role, content, calls, call_id in rows.values_list(
        "thread", "role", "content", "tool_calls", "tool_call_id"
    ):
        message = {"role": role, "content": content}
        if calls:
            message["tool_calls"] = calls
        if role == Role.TOOL:
            message["tool_call_id"] = call_id
        if content.strip() or calls or role == Role.TOOL:
            turns[thread_id].append(window.Turn(message))
    for thread in threads:
        whole = window.without_broken_calls(turns[thread.pk])
        yield {"thread": thread.key, "messages": [turn.message for turn in whole]}


def _raw(bot: Bot, threads: Sequence[Thread]) -> Iterator[Row]:
    tables = {section: _rows_by_thread(section, threads) for section in raw_format.SECTIONS}
    for thread in threads:
        record = _heading(bot, thread.key) | {raw_format.DETAILS.name: raw_format.DETAILS.write(vars(thread))}
        indexes: dict[str, dict[int, int]] = {}
        for section, table in tables.items():
            indexes[section.name] = {}
            written = record[section.name] = []
            for row in table[thread.pk]:
                links = {name: indexes[target].get(row[name]) for name, target in section.references.items()}
                # A live bot may have written this row after those that it refers to were read.
                if any(links[name] is None and row[name] is not None for name in links):
                    continue
                if section is raw_format.ATTEMPTS:
                    row["window"] = [indexes["messages"][pk] for pk in row["window"] if pk in indexes["messages"]]
                indexes[section.name][row["pk"]] = len(written)
                written.append(links | section.write(row))
        yield record


def _heading(bot: Bot, key: str | None) -> Row:
    return {
        "guardian_export": RAW_VERSION,
        "thread": key,
        "bot": {"kind": bot.kind, "rules": bot.rules, "fingerprint_key": bot.fingerprint_key},
    }


def _rows_by_thread(section: raw_format.Section, threads: Sequence[Thread]) -> dict[int, list[Row]]:
    rows: QuerySet[Any] = section.model._default_manager.filter(**{f"{section.thread}__in": threads})
    columns = [section.thread, "pk", *section.references, *(each.name for each in section.fields)]
    by_thread: dict[int, dict[int, Row]] = defaultdict(dict)
    for row in rows.order_by(*section.order).values(*columns):
        by_thread[row[section.thread]][row["pk"]] = row
    return {thread.pk: list(by_thread[thread.pk].values()) for thread in threads}


def _erased(bot: Bot) -> Iterator[Row]:
    orphans: dict[raw_format.Section, QuerySet[Any]] = {
        raw_format.FINGERPRINTS: bot.fingerprints.filter(message=None),
        raw_format.TRANSCRIPTS: bot.transcripts.filter(thread=None),
    }
    streams = {name: orphans[section].order_by("pk").values().iterator() for name, section in raw_format.ERASED.items()}
    while True:
        line = {
            name: [raw_format.ERASED[name].write(row) for row in islice(rows, ERASED_PER_LINE)]
            for name, rows in streams.items()
        }
        if not any(line.values()):
            return
        yield line
