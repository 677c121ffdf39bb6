"""A made-up week of chat traffic, for looking around before any real bot is connected."""

from guardian.samples.week import AGENT, BOTS, Chat, Generation, SampleBot, Turn, week_until

__all__ = ["AGENT", "BOTS", "Chat", "Generation", "SampleBot", "Turn", "week_until"]
