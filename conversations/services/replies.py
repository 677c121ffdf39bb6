"""The write path. Every turn is stored by `store_turns`, and no assistant text gets past it without the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from conversations.models import Finding, Message, Outcome, Role, Thread
from conversations.queries.installation import thresholds_for
from conversations.services import fingerprints
from conversations.services.inserting import insert
from conversations.services.nudges import nudge
from conversations.services.placing import place
from conversations.services.tallies import tally
from guardian import asides, gate
from guardian.fingerprints import turn_digest
from guardian.text import storable, storable_json


@dataclass(slots=True)
class Draft:
    """A turn on its way in. Its thread may be unsaved too."""

    thread: Thread
    role: str
    text: str
    sent_at: datetime = field(default_factory=timezone.now)
    dated: bool = False
    external_id: str = ""
    tool_calls: list[Any] | None = None
    tool_call_id: str = ""
    # Zero puts the turn at the end of its thread.
    position: int = 0
    # Of the turn as its client holds it, where that is not the text and the calls that are stored.
    digest: int | None = None

    # The rest is for assistant turns.
    model: str = ""
    provider: str = ""
    reasoning: str = ""
    # What the reply answers, and what the bot said before: the gate spares what was asked for.
    prompt: str = ""
    system: str = ""
    earlier: Sequence[str] = ()
    # By default the bot's.
    thresholds: gate.Thresholds | None = None
    verdict: gate.Verdict | None = None
    # The ladder's say. Without it, a reply is clean or healed.
    outcome: str = ""
    discarded: str = ""
    observed: bool = False
    # What a stream showed before the gate tripped, which its client will send back.
    shown: str = ""
    # False where the reply is yet to be delivered.
    sent: bool = True


def inspect(draft: Draft) -> gate.Verdict:
    """Gate a reply, once. Call this early to keep the work out of a transaction."""
    if draft.verdict is None:
        bot = draft.thread.bot
        draft.verdict = gate.inspect(
            draft.text,
            prompt=draft.prompt,
            system=draft.system,
            thresholds=draft.thresholds or thresholds_for(bot),
            has_tool_calls=bool(draft.tool_calls),
            usual_length=bot.usual_length,
            earlier=draft.earlier,
        )
    return draft.verdict


def inspect_with_asides(draft: Draft, message: dict[str, Any]) -> tuple[gate.Verdict, dict[str, asides.Loop]]:
    """Gate a reply that came whole, with the reasoning and the calls of its message. Looping calls are taken out."""
    loops = asides.loops_in(message, draft.prompt, draft.thresholds or thresholds_for(draft.thread.bot))
    draft.text, draft.verdict = asides.with_loops(draft.text, inspect(draft), loops.values(), observed=draft.observed)
    if asides.ARGUMENT_LOOP in loops and not draft.observed:
        draft.tool_calls = None
    return draft.verdict, loops


def store_turn(draft: Draft) -> Message:
    return store_turns([draft])[0]


def store_turns(drafts: Sequence[Draft]) -> list[Message]:
    """Store turns of any number of threads, all or none. A reply's content is its healed text, with the raw beside."""
    messages = [_message(draft) for draft in drafts]
    replies = [
        (message, draft, inspect(draft))
        for message, draft in zip(messages, drafts, strict=True)
        if message.role == Role.ASSISTANT
    ]
    findings = [Finding.of(message, found) for message, _, verdict in replies for found in verdict.findings]
    removed = [
        fingerprint
        for message, draft, verdict in replies
        if verdict.tripped
        for fingerprint in fingerprints.of_texts(draft.thread, message, [draft.text, verdict.text, draft.shown])
    ]
    with transaction.atomic(savepoint=False):
        place(messages)
        insert(messages)
        insert(findings)
        insert(removed)
        tally(
            (message, [found.rule for found in verdict.findings if found.enforced]) for message, _, verdict in replies
        )
        if any(message.screening_due for message in messages):
            nudge("screen_replies")
    return messages


def apply_verdict(message: Message, raw: str, verdict: gate.Verdict) -> None:
    """Set what a message takes from the gate's verdict on its raw text. Saves nothing."""
    styles = [gate.RULES[found.rule].style for found in verdict.findings if found.rule in gate.RULES]
    message.tripped = verdict.tripped
    message.flagged = verdict.tripped or not all(styles)
    message.style_flagged = any(styles)
    message.kept = [list(span) for span in verdict.kept] if verdict.tripped else None
    message.content = message.thread.bot.fallback_text if message.outcome == Outcome.FALLBACK else verdict.text
    message.content, raw = storable(message.content), storable(raw)
    message.raw = None if raw == message.content else raw
    if message.outcome not in (Outcome.REGENERATED, Outcome.FALLBACK):
        message.outcome = Outcome.HEALED if verdict.tripped else Outcome.CLEAN


def _message(draft: Draft) -> Message:
    bot, text, tool_calls = draft.thread.bot, storable(draft.text), storable_json(draft.tool_calls) or None
    message = Message(
        bot=bot,
        thread=draft.thread,
        position=draft.position,
        role=draft.role,
        content=text,
        sent_at=draft.sent_at,
        dated=draft.dated,
        external_id=storable(draft.external_id),
        tool_calls=tool_calls,
        tool_call_id=storable(draft.tool_call_id),
        digest=draft.digest or turn_digest(bot.digest_key, draft.role, text, tool_calls),
        model=storable(draft.model[: Message.NAME_CHARS]),
        provider=storable(draft.provider[: Message.NAME_CHARS]),
        reasoning=storable(draft.reasoning),
        outcome=draft.outcome,
        discarded=draft.discarded,
        observed=draft.observed,
    )
    if draft.role == Role.ASSISTANT:
        apply_verdict(message, text, inspect(draft))
        is_the_models = not draft.discarded and message.outcome != Outcome.FALLBACK
        message.screening_due = draft.sent and is_the_models and bool(message.content)
    return message
