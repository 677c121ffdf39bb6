"""A made-up week of chat traffic, for looking around before any real bot is connected."""

from guardian.samples.week import BOTS, Chat, Generation, SampleBot, Turn, week_until

__all__ = ["BOTS", "Chat", "Generation", "SampleBot", "Turn", "week_until"]
