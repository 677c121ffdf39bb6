"""Short ways to make live replies, and to do the worker's part in a test."""

from conversations.models import Attempt, Exchange, Source
from conversations.services import backtests
from conversations.services.screening import screen_batch
from tests.chat import reply

SHOUT = "THE MUSEUM OPENS AT TEN AND YOU MUST NOT BE LATE AGAIN."


def with_emoji(count):
    return "See you at the museum! " + "".join(chr(0x1F600 + index % 60) for index in range(count))


def live_reply(thread, text, **details):
    message = reply(thread, text, **details)
    exchange = Exchange.objects.create(thread=thread, source=Source.REST, reply=message)
    Attempt.objects.create(exchange=exchange, number=1, thread=thread, message=message, finished_at=message.sent_at)
    return message


def screen_all():
    while screen_batch():
        pass


def finish(backtest):
    while backtests.advance(backtest.pk):
        pass
    backtest.refresh_from_db()
    return backtest


def configure(bot, **settings):
    for name, value in settings.items():
        setattr(bot, name, value)
    bot.save()
