"""For the rules that need several signs close together, since each alone is innocent."""

from collections.abc import Iterable
from typing import NamedTuple

from guardian.gate.reply import Fault, Reply

REACH = 400
"""How close together signs must come to count as one passage."""


class Passage(NamedTuple):
    start: int
    signs: int


def first_fault(rule: str, passages: Iterable[Passage], reply: Reply) -> list[Fault]:
    """The first passage with enough signs. A stream waits at one that may yet gather them."""
    for start, signs in passages:
        if signs >= (needed := reply.limit(rule, "min_signs")):
            return [Fault(rule, start, len(reply.text), signs, needed)]
        if len(reply.text) < start + REACH:
            reply.hold(start)
    return []


def with_heading(reply: Reply, position: int) -> int:
    """A passage that opens its line goes with the heading above; within a line of prose, only the sentence goes."""
    line = reply.line_start(position)
    if position - line > 4:
        return position
    heading = reply.line_start(line - 1) if line else 0
    return heading if reply.text[heading:line].rstrip().endswith(("]", ":", "**_")) else line
