"""Live replies and alerts, made without a model."""

from datetime import timedelta

from django.db.models import F

from conversations.models import Alert, Attempt, Exchange, Source, Thread
from conversations.services.alerts import record_alert
from tests.chat import LOOP, reply


def live(thread, text, **details):
    message = reply(thread, text, **details)
    exchange = Exchange.objects.create(thread=thread, source=Source.REST, reply=message)
    Attempt.objects.create(exchange=exchange, number=1, thread=thread, message=message)
    return message


def fall_back(thread, text=LOOP):
    message = live(thread, text, outcome="fallback")
    record_alert(Alert.Kind.FALLBACK, message=message)
    return message


def new_thread(bot):
    return Thread.objects.create(bot=bot, key=f"thread {Thread.objects.count()}", source=Source.REST)


def age_alerts(**span):
    """Let time pass for the alerts."""
    Alert.objects.update(**{name: F(name) - timedelta(**span) for name in ("began_at", "created_at", "sent_at")})
