"""A second model's review of a reply, for what string rules cannot see."""

from .prompt import RECENT_TURNS, messages_for, request_for
from .rubric import DEFAULT_RUBRIC, Rubric, parse_rubric
from .verdicts import UnreadableAnswer, Verdict, read_verdicts

__all__ = [
    "DEFAULT_RUBRIC",
    "RECENT_TURNS",
    "Rubric",
    "UnreadableAnswer",
    "Verdict",
    "messages_for",
    "parse_rubric",
    "read_verdicts",
    "request_for",
]
