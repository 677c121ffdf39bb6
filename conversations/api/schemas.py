"""The REST API's bodies. Its OpenAPI page is made from them."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, WithJsonSchema

from conversations.models import Message
from guardian.gate import Finding
from guardian.runs import Stop
from guardian.text import storable

MAX_TEXT_CHARS = 2_000_000
MAX_BACKFILL_TURNS = 2000


def _as_text(value: Any) -> Any:
    # Channels such as Telegram number their messages. Half an emoji would fail validation as it is.
    value = str(value) if isinstance(value, int) and not isinstance(value, bool) else value
    return storable(value) if isinstance(value, str) else value


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year must be from 1970 to 9998")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _text_of(max_length: int) -> tuple[Any, BeforeValidator]:
    limit = Field(max_length=max_length)
    return limit, BeforeValidator(_as_text, json_schema_input_type=Annotated[str, limit] | int)


Text = Annotated[str, *_text_of(MAX_TEXT_CHARS)]
Name = Annotated[str, *_text_of(Message.EXTERNAL_ID_CHARS)]
CallId = Annotated[str, *_text_of(10_000)]
Id = Annotated[int, Field(ge=0, lt=2**63, strict=True)]
Moment = Annotated[
    datetime, AfterValidator(_in_utc), WithJsonSchema({"type": ["string", "number"], "format": "date-time"})
]
Cursor = Annotated[str, Field(pattern="^[0-9]{0,18}$", description="The `next` of the page before.")]


class CheckIn(BaseModel):
    text: Text
    prompt: Text | None = None


class TurnIn(BaseModel):
    text: Text
    external_id: Name | None = None
    tool_call_id: CallId | None = Field(None, description="Makes this turn the result of that tool call.")


class ToolCall(BaseModel, extra="allow"):
    id: CallId
    function: dict[str, Any] | None = None


class ReplyIn(BaseModel):
    text: Text | None = Field(description="Null only beside tool calls.")
    external_id: Name | None = None
    in_reply_to: Id | Name | None = Field(None, description="A user turn's id or external id. Default: the newest.")
    tool_calls: list[ToolCall] | None = None
    model: Name | None = None
    provider: Name | None = None
    usage: dict[str, Any] | None = Field(None, description="The provider's usage object, as it came.")


class MissedIn(BaseModel):
    role: Name
    text: Text | None
    external_id: Name | None = None
    sent_at: Moment | None = Field(None, description="Taken as UTC if it names no zone. A Unix time will do too.")


class BackfillIn(BaseModel):
    messages: list[MissedIn] = Field(max_length=MAX_BACKFILL_TURNS)


class CurationIn(BaseModel):
    action: Literal["trim", "edit", "quarantine", "restore", "release"]
    keep_chars: Id | None = None
    text: Text | None = None
    version: Id | None = Field(None, description="Refuse the change if the message has changed since this version.")


class CheckOut(BaseModel):
    tripped: bool
    text: str
    findings: list[Finding]


class MessageOut(BaseModel):
    id: int
    role: str
    content: str
    raw: str | None = Field(description="Null where it equals the content.")
    outcome: str | None
    quarantined: bool
    discarded: str | None = Field(description="`failed` for a failed attempt, `replaced` if its client replaced it.")
    findings: list[Finding]
    judgement: dict[str, Any] | None
    external_id: str | None
    tool_calls: list[dict[str, Any]] | None
    tool_call_id: str | None
    reasoning: str | None
    model: str | None
    provider: str | None
    sent_at: datetime
    version: int


class TranscriptOut(BaseModel):
    items: list[MessageOut]
    next: str | None


class WindowOut(BaseModel):
    messages: list[dict[str, Any]]


class RetryOut(WindowOut):
    frequency_penalty: float


class DecisionOut(BaseModel):
    id: int
    action: Literal["send", "regenerate"]
    outcome: str
    text: str
    chunks: list[str]
    findings: list[Finding]
    tool_calls: list[dict[str, Any]] | None
    retry: RetryOut | None


class CountsOut(BaseModel):
    added: int
    skipped: int


class StepOut(BaseModel):
    step: int
    started_at: datetime
    seconds: float
    model: str
    input_tokens: int
    output_tokens: int
    tokens: int = Field(description="The run's total so far, this step included.")
    estimated: bool
    cost: float | None
    message_id: int | None
    reply: str | None
    tool_calls: list[Any] | None
    error: str


class RunOut(BaseModel):
    key: str
    stopped_by: Stop | None = Field(description="Null while the run may go on.")
    would_stop_by: Stop | None = Field(description="In observe mode, the limit that would have stopped it.")
    steps: list[StepOut]
    tokens: int
    estimated: bool = Field(description="The provider gave no counts for some call.")
    cost: float | None = Field(description="US dollars. Null if the price of any call is unknown.")


class Error(BaseModel):
    message: str
    type: Any
    code: Any


class ErrorOut(BaseModel):
    error: Error
