"""The `scan` command. It stands apart from Django so that it starts at once and touches no data folder."""

import io
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from guardian import gate, logs
from guardian.logs import terminal
from guardian.logs.terminal import count

DESCRIPTION = "Gate the replies in chat logs and store nothing. Exits 0 if clean, 1 if any tripped, 2 on bad input."
_FINDING_FIELDS = ("rule", "start", "end", "value", "threshold", "enforced")
_QUOTED_CHARS = 60


class Scanned(NamedTuple):
    thread: str
    turn: int
    raw: str
    verdict: gate.Verdict


def add_arguments(parser: ArgumentParser) -> None:
    terminal.add_log_arguments(parser)
    parser.add_argument("--json", action="store_true", help="Print one line of JSON for each reply that has text.")
    parser.add_argument("--kind", choices=gate.PRESETS, default="companion", help="Use the rules for this kind of bot.")


def main(arguments: Sequence[str]) -> int:
    parser = ArgumentParser(prog="guardian scan", description=DESCRIPTION)
    add_arguments(parser)
    given = parser.parse_intermixed_args(arguments)
    return run(given.files, logs.Options(given.assistant, given.date_order), kind=given.kind, as_json=given.json)


@terminal.utf8_output()
def run(names: Sequence[str], options: logs.Options, *, kind: str, as_json: bool) -> int:
    thresholds = gate.Thresholds.layered(gate.PRESETS[kind])
    status = 0
    for name in names:
        try:
            status = max(status, _scan_file(name, options, thresholds, as_json=as_json))
        except logs.LogError as error:
            print(terminal.explain(name, error), file=sys.stderr)
            status = terminal.BAD_INPUT
    return status


def scan(file: IO[bytes], options: logs.Options, thresholds: gate.Thresholds) -> Iterator[Scanned]:
    for number, conversation in enumerate(logs.read(file, options), 1):
        thread = conversation.thread_key or conversation.id or str(number)
        for index, (turn, context) in enumerate(logs.with_context(logs.whole_turns(conversation)), 1):
            if turn.role == "assistant" and turn.text:
                verdict = gate.inspect(
                    turn.text, thresholds=thresholds, has_tool_calls=bool(turn.tool_calls), **context._asdict()
                )
                yield Scanned(thread, index, turn.text, verdict)


def _scan_file(name: str, options: logs.Options, thresholds: gate.Thresholds, *, as_json: bool) -> int:
    totals: Counter[str] = Counter()
    with terminal.open_log(name) as file, terminal.progress_bar(name, shown=not as_json) as report:
        size = file.seek(0, io.SEEK_END)
        for reply in scan(file, options, thresholds):
            totals["replies"] += 1
            totals["tripped" if reply.verdict.tripped else "reported"] += bool(reply.verdict.findings)
            if as_json:
                print(_as_json(name, reply))
            elif reply.verdict.findings:
                print(_in_words(reply))
            if totals["replies"] % 100 == 0:
                report(file.tell(), size)
    replies = count(totals["replies"], "reply", "replies")
    summary = f"{name}: {replies}, {totals['tripped']:,} tripped, {totals['reported']:,} only reported."
    print(summary, file=sys.stderr if as_json else sys.stdout, flush=True)
    return 1 if totals["tripped"] else 0


def _as_json(name: str, reply: Scanned) -> str:
    verdict = reply.verdict
    findings = [{field: getattr(found, field) for field in _FINDING_FIELDS} for found in verdict.findings]
    place = {"file": name, "thread": reply.thread, "turn": reply.turn}
    return terminal.json_line(place | {"tripped": verdict.tripped, "text": verdict.text, "findings": findings})


def _in_words(reply: Scanned) -> str:
    verdict = reply.verdict
    findings = [found for found in verdict.findings if found.enforced == verdict.tripped]
    rules = ", ".join(dict.fromkeys(found.rule for found in findings))
    effect = f"kept {len(verdict.text):,} of {len(reply.raw):,} characters" if verdict.tripped else "reported, not cut"
    # Quoted as Python does, so that a log cannot send escape codes to the terminal.
    quote = repr(reply.raw[findings[0].start :][:_QUOTED_CHARS])
    return f"thread {repr(reply.thread)[1:-1]}, turn {reply.turn}: {rules}; {effect}\n    {quote}"
