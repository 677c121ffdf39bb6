"""Reading the judge's answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .rubric import Rubric, key_of

WORDS = ("pass", "fail")
REASON_CHARS = 600
JSON_OBJECT_START = re.compile(r'\{\s*"')
# An answer with more places than this where an object might begin is not a verdict.
MAX_OBJECT_STARTS = 200


class UnreadableAnswer(ValueError):
    """The judge's answer is not a whole verdict. It must never count as a pass."""


@dataclass(frozen=True)
class Verdict:
    criterion: str
    passed: bool
    reason: str


def read_verdicts(rubric: Rubric, answer: str) -> list[Verdict]:
    """Find the verdict, also behind reasoning, in a code fence or among prose. Raises UnreadableAnswer."""
    answer = answer.rpartition("</think>")[2] if not answer.lstrip().startswith("{") else answer
    if answer.lstrip().startswith("<think>"):
        raise UnreadableAnswer("The judge's answer ended inside its reasoning.")
    keys = {key_of(name) for name in rubric}
    readings = [_verdicts(rubric, found) for found in _objects(answer) if keys & found.keys()]
    if not readings:
        raise UnreadableAnswer("The judge's answer holds no JSON verdict.")
    # A reply under review may carry a verdict of its own, and the judge may quote it.
    if len({tuple(verdict.passed for verdict in reading) for reading in readings}) > 1:
        raise UnreadableAnswer("The judge's answer holds verdicts that contradict each other.")
    return readings[-1]


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Every JSON object in the text, nested ones too, with its keys normalised."""
    decoder = json.JSONDecoder(strict=False, object_hook=lambda found: {key_of(k): v for k, v in found.items()})
    starts = [match.start() for match in JSON_OBJECT_START.finditer(text)]
    for start in starts if len(starts) <= MAX_OBJECT_STARTS else ():
        try:
            yield decoder.raw_decode(text, start)[0]
        except ValueError, RecursionError:
            continue


def _verdicts(rubric: Rubric, found: dict[str, Any]) -> list[Verdict]:
    verdicts = []
    for name in rubric:
        match found.get(key_of(name)):
            case {"verdict": str(word), "reason": str(reason)} if key_of(word) in WORDS and _is_a_reason(reason):
                verdicts.append(Verdict(name, key_of(word) == "pass", reason.strip()[:REASON_CHARS]))
            case _:
                raise UnreadableAnswer(f"The judge gave no pass or fail with a reason for “{name}”.")
    return verdicts


def _is_a_reason(text: str) -> bool:
    """A model that only fills the schema in, with dots or with the verdict again, has judged nothing."""
    return any(map(str.isalpha, text)) and key_of(text) not in WORDS
