"""Beginning a proxy request: join its thread, store what is new in its history, and plan its attempts."""

import secrets
from dataclasses import replace

from conversations.models import Bot, Exchange, Message, Role, Source, Thread
from conversations.queries.history import Recognition, Sent, recognise
from conversations.queries.installation import thresholds_for
from conversations.queries.joining import only_thread_holding
from conversations.queries.rows import one
from conversations.services.attempts import Plan, asks_for_json
from conversations.services.cleaning import Cleaning
from conversations.services.replies import Draft, store_turns
from conversations.services.threads import lock_thread, open_thread
from guardian import window
from guardian.fingerprints import digest, turn_digest
from guardian.logs.openai import read_content
from guardian.text import storable, storable_json
from guardian.upstream.completion import Json
from guardian.window import Turn

USER_FIELDS = ("user", "safety_identifier")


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
            # The first attempt is still waiting for room in a budget.
            return self.plan
        talk = [turn for turn in self.plan.window if turn.role not in window.SYSTEM_ROLES]
        halved = window.halve(self.plan.window, max_turns=len(talk), max_chars=sum(turn.size for turn in talk))
        return replace(self.plan, number=2, window=halved)

    def _first_plan(self) -> Plan:
        bot, turns = self.bot, [Turn(message) for message in self.body["messages"]]
        talk = [turn for turn in turns if turn.role not in window.SYSTEM_ROLES]
        system = "\n".join(turn.text for turn in turns if turn.role in window.SYSTEM_ROLES)
        sent = [_as_sent(bot, turn) for turn in talk]
        found = self._join(sent)
        _follow_client(found)
        # A client that asks for JSON has had JSON before, which the rules for prose would cut.
        thresholds = thresholds_for(bot).for_json() if asks_for_json(self.body) else thresholds_for(bot)
        cleaning = Cleaning(found, talk, sent, system=system, thresholds=thresholds, named=bool(self.thread_key))
        ids = _store_new_turns(found, cleaning.unseen, system)
        for index, id in ids.items():
            talk[index].ids = [id]

        parameters = {name: value for name, value in self.body.items() if name != "messages"}
        if bot.model and not parameters.get("model"):
            parameters["model"] = bot.model
        question = next((turn.ids[0] for turn in reversed(talk) if turn.ids and turn.role != Role.ASSISTANT), None)
        exchange = Exchange(thread=found.thread, source=Source.PROXY, user_turn_id=question)
        return Plan(exchange, 1, parameters, turns if bot.observing else cleaning.applied_to(turns), self.run_key)

    def _join(self, sent: list[Sent]) -> Recognition:
        bot = self.bot
        user = next((str(self.body[name]) for name in USER_FIELDS if self.body.get(name)), None)
        user_digest = None if user is None else digest(bot.digest_key, "user", user)
        if self.thread_key:
            return recognise(open_thread(bot, self.thread_key, Source.PROXY, user_digest=user_digest), sent)
        found = only_thread_holding(bot, sent, user_digest)
        if found and (locked := one(Thread, locked=True, id=found.thread.pk)):
            if locked.user_digest != user_digest:
                Thread.objects.filter(pk=locked.pk).update(user_digest=user_digest)
            # Another request may have written to the thread before this one got the lock.
            return found if locked.message_count == found.thread.message_count else recognise(found.thread, sent)
        key = f"chat-{secrets.token_hex(6)}"
        return recognise(Thread(bot=bot, key=key, named=False, source=Source.PROXY, user_digest=user_digest), sent)


def _as_sent(bot: Bot, turn: Turn) -> Sent:
    role = Role.TOOL if turn.role in window.RESULT_ROLES else turn.role
    text, calls = storable(read_content(turn.message.get("content"))), storable_json(window.calls_of(turn.message))
    return Sent(role, text, calls, turn_digest(bot.digest_key, role, text, calls))


def _follow_client(found: Recognition) -> None:
    """After a regenerate or an edit, the stored conversation is the one that the client now has."""
    if taken_up := [row.id for row in found.places.values() if row.discarded]:
        Message.objects.filter(pk__in=taken_up).update(discarded="")
    end = max((row.position for row in found.places.values()), default=None)
    if end is not None and end < found.last_position:
        found.thread.messages.filter(position__gt=end, discarded="").update(discarded=Message.Discarded.REPLACED)


def _store_new_turns(found: Recognition, unseen: dict[int, Draft], system: str) -> dict[int, int]:
    """Store the turns that follow all known ones. Return the id of each sent turn that the thread has, by index."""
    thread, first_new = found.thread, max(found.places, default=-1) + 1
    new = {index: draft for index, draft in unseen.items() if index >= first_new}
    persona = [Draft(thread, Role.SYSTEM, system)] if system and not thread.message_count else []
    stored = store_turns([*persona, *new.values()])[len(persona) :]
    if thread.pk is None:
        thread.save()
    known = {index: row.id for index, row in (found.sources | found.places).items() if row.thread_id == thread.pk}
    return known | {index: message.pk for index, message in zip(new, stored, strict=True)}
