"""Sample data: a made-up week that goes through the gate and the write path like any other traffic."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from conversations.models import Alert, Attempt, Bot, Exchange, Installation, Message, Outcome, Role, Source, Thread
from conversations.services.alerts import record_alert
from conversations.services.bots import create_bot
from conversations.services.erasure import delete_bot, discard_thread
from conversations.services.replies import Draft, inspect, store_turns
from guardian import samples
from guardian.ladder import is_usable

KEY_PREFIX = "sample-"
CHARS_PER_TOKEN, TOKENS_PER_SECOND = 4, 70


@dataclass(frozen=True)
class Asked:
    question: Draft
    attempts: list[Draft]


def load_samples() -> bool:
    """Return False, and store nothing, if the sample data is there already."""
    bots = {
        sample: Bot(name=_free_name(sample.name), kind=sample.kind, mode=sample.mode, is_sample=True)
        for sample in samples.BOTS
    }
    chats = samples.week_until(timezone.now())
    asked = [each for number, chat in enumerate(chats, start=1) for each in _play(chat, bots[chat.bot], number)]
    with transaction.atomic():
        # Of two clicks at once, the second waits here and then finds the first one's bots.
        Installation.objects.select_for_update().get(pk=Installation.load().pk)
        if Bot.objects.filter(is_sample=True).exists():
            return False
        for bot in bots.values():
            create_bot(bot)
        for each in asked:
            each.question.thread.bot_id = each.question.thread.bot.pk
        stored = iter(store_turns([draft for each in asked for draft in (each.question, *each.attempts)]))
        _record([(next(stored), [next(stored) for _ in each.attempts]) for each in asked])
    return True


def remove_samples() -> None:
    """A sample bot that the owner has since given real threads keeps those, and becomes an ordinary bot."""
    for bot in Bot.objects.filter(is_sample=True):
        made_up = Q(key__startswith=KEY_PREFIX, title__startswith="Sample", source=Source.REST)
        if bot.threads.exclude(made_up).exists():
            for thread in bot.threads.filter(made_up):
                discard_thread(thread)
            Bot.objects.filter(pk=bot.pk).update(is_sample=False)
        else:
            delete_bot(bot)


def _free_name(name: str) -> str:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(name for name in names if not Bot.objects.filter(name=name).exists())


def _play(chat: samples.Chat, bot: Bot, number: int) -> Iterator[Asked]:
    thread = Thread(bot=bot, key=f"{KEY_PREFIX}{number}", title=chat.title, source=Source.REST)
    for turn in chat.turns:
        question = Draft(thread, Role.USER, turn.question, sent_at=turn.at)
        first = _answer(question, turn.first, seconds=4)
        attempts = [first]
        if not is_usable(inspect(first)):
            first.outcome = Outcome.REGENERATED
            if not bot.observing:
                first.discarded = Message.Discarded.FAILED
                second = _answer(question, turn.second, seconds=8)
                second.outcome = Outcome.REGENERATED if is_usable(inspect(second)) else Outcome.FALLBACK
                attempts.append(second)
        yield Asked(question, attempts)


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
    """The exchanges, attempts and alerts that live traffic would have left. Nothing is spent, so no cap is touched."""
    exchanges, attempts = [], []
    windows: dict[int, list[Message]] = {}
    for question, replies in stored:
        thread, window = question.thread, windows.setdefault(question.thread_id, [])
        window.append(question)
        exchange = Exchange(
            thread=thread, source=thread.source, user_turn=question, reply=replies[-1], created_at=question.sent_at
        )
        exchanges.append(exchange)
        attempts += [_attempt(exchange, number, reply, window) for number, reply in enumerate(replies, start=1)]
        if replies[-1].outcome == Outcome.FALLBACK:
            record_alert(Alert.Kind.FALLBACK, message=replies[-1], summary="Sample: both attempts looped.")
        else:
            window.append(replies[-1])
    Exchange.objects.bulk_create(exchanges)
    Attempt.objects.bulk_create(attempts)


def _attempt(exchange: Exchange, number: int, reply: Message, window: list[Message]) -> Attempt:
    written = len(reply.raw_text) // CHARS_PER_TOKEN
    return Attempt(
        exchange=exchange,
        number=number,
        thread=exchange.thread,
        message=reply,
        model=reply.model,
        provider=reply.provider,
        started_at=reply.sent_at - timedelta(seconds=0.4 + written / TOKENS_PER_SECOND),
        finished_at=reply.sent_at,
        finish_reason="stop",
        input_tokens=sum(len(turn.content) for turn in window) // CHARS_PER_TOKEN,
        output_tokens=written,
        window=[turn.pk for turn in window],
        window_floor=window[0].pk,
    )
