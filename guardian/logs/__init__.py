"""Reads chat logs in the formats that people have. Needs neither Django nor a database."""

from guardian.logs.conversation import Conversation, DateOrder, Options, Turn
from guardian.logs.errors import AmbiguousDates, LogError, UnknownAssistant
from guardian.logs.reading import read, whole_turns

__all__ = [
    "AmbiguousDates",
    "Conversation",
    "DateOrder",
    "LogError",
    "Options",
    "Turn",
    "UnknownAssistant",
    "read",
    "whole_turns",
]
