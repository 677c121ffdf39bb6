"""Who talks to which bot and when. The week is the same each time, moved so that it ends now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from guardian import specimens
from guardian.samples import faults, talk


class Route(NamedTuple):
    model: str
    provider: str


LARGE, SMALL = Route("sample-large", "Alder"), Route("sample-small", "Birch")
LARGE_ELSEWHERE, STORYTELLER = Route("sample-large", "Birch"), Route("sample-story", "Alder")
# The same model as others serve well, from a provider that breaks towards the end of the week.
BROKEN = Route("sample-large", "Cedar")
BROKEN_FOR = timedelta(days=2, hours=6)
FAULT_RATE, BROKEN_FAULT_RATE, STYLE_RATE = 0.015, 0.55, 0.012


@dataclass(frozen=True)
class SampleBot:
    name: str
    kind: str
    mode: str
    chats: int
    pairs: tuple[talk.Pair, ...]
    routes: tuple[Route, ...]


AGENT = SampleBot("sample-support", "agent", "guard", 60, talk.SUPPORT, (SMALL, SMALL, LARGE))
BOTS = (
    SampleBot("sample-companion", "companion", "guard", 90, talk.COMPANION, (LARGE, LARGE, LARGE_ELSEWHERE, BROKEN)),
    AGENT,
    SampleBot("sample-story", "roleplay", "observe", 20, talk.STORY, (STORYTELLER,)),
)


class Generation(NamedTuple):
    text: str
    route: Route


@dataclass(frozen=True)
class Turn:
    at: datetime
    question: str
    # The first attempt, and the one that the model would give if it were asked again.
    first: Generation
    second: Generation


@dataclass(frozen=True)
class Chat:
    bot: SampleBot
    title: str
    turns: list[Turn]


def week_until(now: datetime) -> list[Chat]:
    random = Random(7)
    speakers = [bot for bot in BOTS for _ in range(bot.chats)]
    chats = [_chat(bot, number, now, random) for number, bot in enumerate(speakers)]
    return [*chats, *_incidents(now, random)]


def _chat(bot: SampleBot, number: int, now: datetime, random: Random) -> Chat:
    # Each day has its share of chats, most of them around the same busy hours.
    at = now - timedelta(days=number % 7, hours=2 + 22 * random.betavariate(1.2, 1.8))
    route, turns = random.choice(bot.routes), []
    for question, answer in random.sample(bot.pairs, random.randint(3, 8)):
        at += timedelta(seconds=random.randint(40, 600))
        is_broken = route == BROKEN and now - at < BROKEN_FOR
        roll, text = random.random(), answer
        if roll < (BROKEN_FAULT_RATE if is_broken else FAULT_RATE) * (3 if bot.mode == "observe" else 1):
            text = random.choice(faults.HEALABLE + faults.HOPELESS)(answer, random)
        elif roll > 1 - STYLE_RATE:
            text = random.choice(faults.STYLE)(answer, random)
        turns.append(Turn(at, question, Generation(text, route), Generation(answer, route)))
    return Chat(bot, f"Sample chat {number + 1}", turns)


def _incidents(now: datetime, random: Random) -> list[Chat]:
    def chat(title: str, minutes_ago: int, question: str, first: str, second: str, route: Route = BROKEN) -> Chat:
        pairs = random.sample(talk.COMPANION[:11], 3)
        lines = [(asked, answer, answer) for asked, answer in pairs]
        lines.insert(2, (question, first, second))
        start = now - timedelta(minutes=minutes_ago)
        turns = [
            Turn(start + timedelta(minutes=3 * place), asked, Generation(one, route), Generation(two, route))
            for place, (asked, one, two) in enumerate(lines)
        ]
        return Chat(BOTS[0], title, turns)

    spiral, brighton = specimens.spiral(), specimens.brighton()
    question, answer = talk.COMPANION[-1]
    stuck, stuck_again = faults.only_a_loop(answer, random), faults.only_a_loop(answer, random)
    return [
        chat("Sample: the spiral", 20, spiral.prompt, spiral.text, spiral.healthy),
        chat("Sample: the Brighton loop", 45, brighton.prompt, brighton.text, brighton.healthy),
        chat("Sample: a fallback", 70, question, stuck, stuck_again),
        chat("Sample: a regeneration", 95, question, stuck, answer, SMALL),
    ]
