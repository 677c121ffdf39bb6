"""Short ways to fill a thread, through the real write path."""

from conversations.services.replies import Draft, store_turn

GOOD = "The museum opens at ten, and the last entry is at half past four."
LOOP = " Brighton." * 200
SICK = GOOD + LOOP


def say(thread, text, **details):
    return store_turn(Draft(thread, "user", text, **details))


def reply(thread, text, **details):
    return store_turn(Draft(thread, "assistant", text, **details))
