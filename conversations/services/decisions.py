"""Taking a gated reply up the ladder and storing the result. Every way in ends here."""

from collections.abc import Sequence
from dataclasses import dataclass

from conversations.models import Alert, Exchange, Message, Outcome, Role, Source, Thread
from conversations.queries.window import next_user_position
from conversations.services.alerts import record_alert
from conversations.services.inserting import update
from conversations.services.placing import room_before
from conversations.services.replies import Draft, inspect, store_turn
from guardian import chunks, gate, ladder
from guardian.ladder import Rung
from guardian.window import EARLIER_REPLIES, SYSTEM_ROLES, Turn


@dataclass(frozen=True)
class Decision:
    message: Message

    @property
    def action(self) -> Rung:
        return Rung.REGENERATE if self.message.discarded == Message.Discarded.FAILED else Rung.SEND

    @property
    def outcome(self) -> str:
        return self.message.outcome

    @property
    def text(self) -> str:
        if self.action == Rung.REGENERATE:
            return ""
        return self.message.raw_text if self.message.observed and not self.message.change else self.message.content

    @property
    def chunks(self) -> list[str]:
        bot = self.message.bot
        return chunks.split(self.text, bot.chunk_chars, None if self.message.observed else bot.max_chunks).pieces


def reply_draft(thread: Thread, window: Sequence[Turn], text: str = "") -> Draft:
    """A reply to this window, with what the gate should know of it."""
    recent = [turn.text for turn in window[-4 * EARLIER_REPLIES :] if turn.role == Role.ASSISTANT]
    return Draft(
        thread,
        Role.ASSISTANT,
        text,
        prompt=next((turn.text for turn in reversed(window) if turn.role == Role.USER), ""),
        system="\n".join(turn.text for turn in window if turn.role in SYSTEM_ROLES),
        earlier=recent[-EARLIER_REPLIES:],
        observed=thread.bot.observing,
    )


def decide(exchange: Exchange, draft: Draft, rung: Rung, *, is_second: bool) -> Decision:
    """Store a reply as its rung says. The thread must be locked."""
    if rung is not Rung.SEND or is_second:
        draft.outcome = Outcome.FALLBACK if rung is Rung.FALLBACK else Outcome.REGENERATED
    if draft.observed:
        # The outcome says what Guardian would have done. The reply goes out all the same.
        rung = Rung.SEND
    elif rung is not Rung.SEND:
        draft.tool_calls = None
    if rung in (Rung.REGENERATE, Rung.FAIL):
        draft.discarded = Message.Discarded.FAILED
    if exchange.source != Source.PROXY:
        draft.position = _position_of_answer(exchange)
        draft.sent = exchange.source != Source.WHATSAPP
        if rung is Rung.SEND:
            _note_chunk_cap(draft)
    message = store_turn(draft)
    if not draft.discarded:
        exchange.reply = message
        update(exchange, "reply")
    if rung is Rung.FALLBACK:
        record_alert(
            Alert.Kind.FALLBACK, message=message, summary="No usable reply came, so the fallback line was sent."
        )
    elif rung is Rung.FAIL:
        record_alert(Alert.Kind.FALLBACK, message=message, summary="No usable JSON came, so the caller got an error.")
    return Decision(message)


def _position_of_answer(exchange: Exchange) -> int:
    """An answer stands before any user turn that came in while it was being written."""
    position = exchange.user_turn and next_user_position(exchange.thread, exchange.user_turn)
    return room_before(exchange.thread, position, 1)[0] if position else 0


def _note_chunk_cap(draft: Draft) -> None:
    bot, verdict = draft.thread.bot, inspect(draft)
    split = chunks.split(verdict.text, bot.chunk_chars, bot.max_chunks)
    if split.shortened:
        end = verdict.kept[-1][1] if verdict.tripped else len(draft.text)
        start = end - len(verdict.text) + split.delivered_chars
        capped = gate.Finding("chunk_cap", start, end, split.needed, bot.max_chunks, enforced=False)
        draft.verdict = ladder.with_finding(verdict, capped)
