"""The sample chats, taken up the ladder."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from conversations.models import Alert, Attempt, Exchange, Message, Outcome, Role, Thread
from conversations.services.alerts import record_alert
from conversations.services.replies import Draft, inspect, store_turns
from guardian import samples
from guardian.ladder import is_usable

from .attempts import made_up_attempt


@dataclass(frozen=True)
class Asked:
    question: Draft
    attempts: list[Draft]


def play_chat(chat: samples.Chat, thread: Thread) -> Iterator[Asked]:
    for turn in chat.turns:
        question = Draft(thread, Role.USER, turn.question, sent_at=turn.at)
        first = _answer(question, turn.first, seconds=4)
        attempts = [first]
        if not is_usable(inspect(first)):
            first.outcome = Outcome.REGENERATED
            if not thread.bot.observing:
                first.discarded = Message.Discarded.FAILED
                second = _answer(question, turn.second, seconds=8)
                second.outcome = Outcome.REGENERATED if is_usable(inspect(second)) else Outcome.FALLBACK
                attempts.append(second)
        yield Asked(question, attempts)


def store_chats(asked: list[Asked]) -> None:
    """The bots must have been saved by now."""
    for each in asked:
        each.question.thread.bot_id = each.question.thread.bot.pk
    stored = iter(store_turns([draft for each in asked for draft in (each.question, *each.attempts)]))
    _record([(next(stored), [next(stored) for _ in each.attempts]) for each in asked])


def _answer(question: Draft, generation: samples.Generation, seconds: int) -> Draft:
    return Draft(
        question.thread,
        Role.ASSISTANT,
        generation.text,
        sent_at=question.sent_at + timedelta(seconds=seconds),
        model=generation.route.model,
        provider=generation.route.provider,
        prompt=question.text,
        observed=question.thread.bot.observing,
    )


def _record(stored: list[tuple[Message, list[Message]]]) -> None:
    """The exchanges, attempts and alerts that live traffic would have left."""
    exchanges, attempts = [], []
    windows: dict[int, list[Message]] = {}
    for question, replies in stored:
        thread, window = question.thread, windows.setdefault(question.thread_id, [])
        window.append(question)
        exchange = Exchange(
            thread=thread, source=thread.source, user_turn=question, reply=replies[-1], created_at=question.sent_at
        )
        exchanges.append(exchange)
        attempts += [made_up_attempt(exchange, number, reply, window) for number, reply in enumerate(replies, start=1)]
        if replies[-1].outcome == Outcome.FALLBACK:
            record_alert(Alert.Kind.FALLBACK, message=replies[-1], summary="Sample: both attempts looped.")
        else:
            window.append(replies[-1])
    Exchange.objects.bulk_create(exchanges)
    Attempt.objects.bulk_create(attempts)
