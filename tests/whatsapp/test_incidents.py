"""Both runaways, from the webhook to the user's phone."""

from datetime import timedelta

from django.utils import timezone

from guardian import specimens
from tests.model_server import Reply
from tests.twilio_server import BOT, USER


def words(text):
    return "".join(filter(str.isalnum, text))


def test_only_the_healthy_part_of_each_runaway_is_delivered_or_seen_again(channel, twilio, model):
    spiral, brighton = specimens.spiral(), specimens.brighton()
    model.will(Reply(spiral.text, piece=200), Reply(brighton.text, piece=200))

    channel.ask(spiral.prompt)
    assert len(twilio.sent) <= 8
    assert words("".join(twilio.bodies)) == words(spiral.healthy)

    # The provider's log still holds both runaways, as an unguarded bot sent them.
    for text in (spiral.text, brighton.text):
        for start in range(0, len(text), 1500):
            twilio.add(text[start : start + 1500], sender=BOT, to=USER, at=timezone.now() - timedelta(seconds=1))
    twilio.sent.clear()
    channel.ask(brighton.prompt)
    (bubble,) = twilio.bodies
    assert bubble.startswith(brighton.healthy)
    assert bubble.count("Brighton") <= 3

    channel.ask("Thanks!")
    window = model.requests[-1]["messages"]
    assert [turn["role"] for turn in window] == ["system", *["user", "assistant"] * 2, "user"]
    assert (window[2]["content"].strip(), window[4]["content"]) == (spiral.healthy.strip(), bubble)
