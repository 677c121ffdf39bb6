"""Reads chat logs in the formats that people have. Needs neither Django nor a database."""

from guardian.logs.conversation import Conversation, DateOrder, Options, Turn
from guardian.logs.errors import AmbiguousDates, LogError, UnknownAssistant
from guardian.logs.reading import read
from guardian.logs.turns import Context, whole_turns, with_context

__all__ = [
    "AmbiguousDates",
    "Context",
    "Conversation",
    "DateOrder",
    "LogError",
    "Options",
    "Turn",
    "UnknownAssistant",
    "read",
    "whole_turns",
    "with_context",
]
