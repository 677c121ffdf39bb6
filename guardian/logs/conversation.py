"""What every reader produces."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

type Role = Literal["system", "user", "assistant", "tool"]
type DateOrder = Literal["dmy", "mdy"]


@dataclass(slots=True)
class Turn:
    role: Role
    text: str
    id: str = ""
    sender: str = ""
    sender_id: str = ""
    sent_at: datetime | None = None
    model: str = ""
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str = ""
    # Not part of the chat as its model saw it, but still part of what identifies the chat.
    hidden: bool = False


@dataclass(slots=True)
class Conversation:
    format: str
    turns: list[Turn]
    id: str = ""
    title: str = ""
    # A messenger's log has senders in place of roles, and may hold one reply as several bubbles.
    from_messenger: bool = False
    # Guardian's own exports name their thread, and a raw one carries its whole audit record.
    thread_key: str = ""
    audit: dict[str, Any] | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Options:
    """What a log may leave unsaid."""

    assistant: str = ""
    date_order: DateOrder | None = None
    zone: tzinfo = UTC
