"""Beginning a proxy request: join its thread, store what is new in its history, and clean the rest."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from conversations.models import Bot, Exchange, Message, Outcome, Role, Source, Thread
from conversations.queries.history import Recognition, Sent, Stored, only_thread_holding, recognise
from conversations.services.attempts import Plan
from conversations.services.replies import Draft, inspect, store_turns
from conversations.services.threads import lock_thread, open_thread, try_lock_thread
from guardian import gate, resent, window
from guardian.fingerprints import digest, turn_digest
from guardian.logs.openai import read_content
from guardian.text import storable, storable_json
from guardian.upstream.completion import Json
from guardian.window import Turn

USER_FIELDS = ("user", "safety_identifier")
# A short reply at the very end is the client's prefill, such as "{" or "<think>", and not history.
PREFILL_CHARS = 200


class ProxyClaim:
    """Plans the attempts of one proxy request. The first call takes in its history."""

    def __init__(self, bot: Bot, body: Json, *, thread_key: str, run_key: str) -> None:
        self.bot, self.body, self.thread_key, self.run_key = bot, body, thread_key, run_key
        self.plan: Plan | None = None

    def __call__(self) -> Plan:
        if self.plan is None:
            self.plan = self._first_plan()
            return self.plan
        lock_thread(self.plan.exchange.thread)
        if self.plan.exchange.pk is None:
            return self.plan
        talk = [turn for turn in self.plan.window if turn.role not in window.SYSTEM_ROLES]
        halved = window.halve(self.plan.window, max_turns=len(talk), max_chars=sum(turn.size for turn in talk))
        return replace(self.plan, number=2, window=halved)

    def _first_plan(self) -> Plan:
        bot, turns = self.bot, [Turn(message) for message in self.body["messages"]]
        talk = [turn for turn in turns if turn.role not in window.SYSTEM_ROLES]
        system = "\n".join(turn.text for turn in turns if turn.role in window.SYSTEM_ROLES)
        sent = [_as_sent(bot, turn) for turn in talk]
        history = _History(self._join(sent), talk, sent, system, named=bool(self.thread_key))
        history.follow_client()
        history.clean()
        question = history.store_new_turns()

        parameters = {name: value for name, value in self.body.items() if name != "messages"}
        if bot.model and not parameters.get("model"):
            parameters["model"] = bot.model
        exchange = Exchange(thread=history.thread, source=Source.PROXY, user_turn_id=question)
        return Plan(exchange, 1, parameters, turns if bot.observing else history.cleaned(turns), self.run_key)

    def _join(self, sent: list[Sent]) -> Recognition:
        bot = self.bot
        user = next((str(self.body[name]) for name in USER_FIELDS if self.body.get(name)), None)
        user_digest = None if user is None else digest(bot.digest_key, "user", user)
        if self.thread_key:
            return recognise(open_thread(bot, self.thread_key, Source.PROXY, user_digest=user_digest), sent)
        if found := only_thread_holding(bot, sent, user_digest):
            # Another request may have written to the thread before this one got the lock.
            unchanged = Thread.objects.filter(pk=found.thread.pk, message_count=found.thread.message_count)
            if unchanged.update(user_digest=user_digest):
                return found
            if try_lock_thread(found.thread):
                return recognise(found.thread, sent)
        key = f"chat-{secrets.token_hex(6)}"
        return recognise(Thread(bot=bot, key=key, named=False, source=Source.PROXY, user_digest=user_digest), sent)


def _as_sent(bot: Bot, turn: Turn) -> Sent:
    role = Role.TOOL if turn.role in window.RESULT_ROLES else turn.role
    text, calls = storable(read_content(turn.message.get("content"))), storable_json(window.calls_of(turn.message))
    return Sent(role, text, calls, turn_digest(bot.digest_key, role, text, calls))


class _History:
    def __init__(self, found: Recognition, talk: list[Turn], sent: list[Sent], system: str, *, named: bool) -> None:
        self.found, self.thread, self.talk, self.sent = found, found.thread, talk, sent
        self.system, self.named = system, named
        # By index: the text that takes a turn's place, or None to drop it.
        self.changes: dict[int, str | None] = {}
        self.drafts: dict[int, Draft] = {}

    def follow_client(self) -> None:
        """After a regenerate or an edit, the stored conversation is the one that the client now has."""
        places, replaced = self.found.places.values(), Message.Discarded.REPLACED
        if taken_up := [row.id for row in places if row.discarded]:
            Message.objects.filter(pk__in=taken_up).update(discarded="")
        end = max((row.position for row in places), default=None)
        if end is not None and end < self.found.last_position:
            self.thread.messages.filter(position__gt=end, discarded="").update(discarded=replaced)
        for index, row in self.found.sources.items():
            self.talk[index].ids = [row.id] if row.thread_id == self.thread.pk else []

    def clean(self) -> None:
        self.changes |= dict.fromkeys(self.found.erased)
        # The chunks of one reply are judged together: each piece of a loop would match the reply's healthy end.
        for row, indexes in groupby(range(len(self.sent)), self.found.sources.get):
            if row:
                self._clean_copy(row, list(indexes))
        self._gate_unseen()

    def store_new_turns(self) -> int | None:
        """Return the id of the turn that the request asks an answer to."""
        first_new = max(self.found.places, default=-1) + 1
        new = {index: draft for index, draft in self.drafts.items() if index >= first_new}
        persona = (
            [Draft(self.thread, Role.SYSTEM, self.system)] if self.system and not self.thread.message_count else []
        )
        stored = store_turns([*persona, *new.values()])[len(persona) :]
        for index, message in zip(new, stored, strict=True):
            self.talk[index].ids = [message.pk]
        if self.thread.pk is None:
            self.thread.save()
        return next((turn.ids[0] for turn in reversed(self.talk) if turn.ids and turn.role != Role.ASSISTANT), None)

    def cleaned(self, turns: list[Turn]) -> list[Turn]:
        if not self.changes:
            return turns
        changes = {id(self.talk[index]): text for index, text in self.changes.items()}
        kept = list(_changed(turns, changes))
        if len(kept) == len(turns):
            return kept
        mended = window.mend(kept)
        return window.from_first_user_turn(mended) if self.talk[0].role == Role.USER else mended

    def _clean_copy(self, row: Stored, indexes: list[int]) -> None:
        is_the_question = indexes[-1] == len(self.sent) - 1 and row.role != Role.ASSISTANT
        is_fallback_line = row.outcome == Outcome.FALLBACK and not row.change
        if (row.quarantined or is_fallback_line) and not is_the_question:
            self.changes |= dict.fromkeys(indexes)
        elif row.raw is not None:
            copy = "\n\n".join(self.sent[index].text for index in indexes)
            may_add_text = self.named and row.thread_id == self.thread.pk and row.change == Message.Change.EDITED
            text = row.content if may_add_text else resent.surviving(copy, row.content)
            if text.strip() != copy.strip() and (text or not is_the_question):
                self.changes |= dict.fromkeys(indexes) | {indexes[-1]: text}

    def _gate_unseen(self) -> None:
        prompt = ""
        for index, turn in enumerate(self.sent):
            prompt = turn.text if turn.role == Role.USER else prompt
            text = self.changes.get(index, turn.text)
            is_prefill = turn.role == Role.ASSISTANT and index == len(self.sent) - 1 and len(turn.text) < PREFILL_CHARS
            if index in self.found.places or text is None or is_prefill or (turn.text and not text):
                continue
            message = self.talk[index].message
            draft = self.drafts[index] = Draft(
                self.thread,
                turn.role,
                text,
                tool_calls=turn.tool_calls,
                tool_call_id=str(message.get("tool_call_id") or ""),
                prompt=prompt,
                system=self.system,
                observed=self.thread.bot.observing and turn.role == Role.ASSISTANT,
                sent=False,
            )
            if turn.role != Role.ASSISTANT:
                continue
            if index in self.found.sources or message.get("refusal") or message.get("audio"):
                # The gate or the owner has had their say on this text, or there is none to judge.
                draft.verdict = gate.Verdict(text)
            elif (verdict := inspect(draft)).tripped:
                self.changes[index] = verdict.text


def _changed(turns: list[Turn], changes: dict[int, str | None]) -> Iterator[Turn]:
    gap = False
    for turn in turns:
        message = turn.message
        if id(turn) in changes:
            text = changes[id(turn)]
            if text is None or not (text.strip() or window.calls_of(message) or turn.role in window.RESULT_ROLES):
                gap = True
                continue
            message = message | {"content": text}
        yield Turn(message, turn.ids, gap)
        gap = False
