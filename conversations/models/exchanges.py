from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .messages import Message
from .spend import Metered
from .threads import Source


class Exchange(models.Model):
    """One request for a reply."""

    thread = models.ForeignKey("Thread", models.CASCADE, related_name="exchanges")
    source = models.CharField(max_length=16, choices=Source)
    # The turn that it answers. In a tool loop that is the newest tool result.
    user_turn = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="exchanges")
    # What was sent. Null while the exchange is open, and if it failed.
    reply = models.OneToOneField(Message, models.SET_NULL, null=True, related_name="answered_exchange")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"exchange {self.pk}"


class Attempt(Metered):
    """One generation. It is recorded before the call, so that a crashed attempt counts too."""

    exchange = models.ForeignKey(Exchange, models.CASCADE, related_name="attempts", db_index=False)
    number = models.PositiveSmallIntegerField()
    thread = models.ForeignKey("Thread", models.CASCADE, related_name="attempts", db_index=False)
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="attempts")
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="attempt")
    model = models.CharField(max_length=Message.NAME_CHARS, blank=True)
    provider = models.CharField(max_length=Message.NAME_CHARS, blank=True)

    started_at = models.DateTimeField(default=timezone.now)
    # Past this, an unfinished attempt's process is taken for dead.
    lease_until = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    # The provider's reason, or "gate" where Guardian hung up, or "client" where the caller did.
    finish_reason = models.CharField(max_length=32, blank=True)
    error = models.TextField(blank=True)

    # The lowest id in the window, which lets the poison trail skip most attempts without reading their windows.
    window_floor = models.BigIntegerField(null=True)
    window = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["exchange", "number"], name="attempt_number"),
            models.CheckConstraint(condition=Q(number__in=(1, 2)), name="two_attempts_at_most"),
        ]
        indexes = [models.Index(fields=["thread", "window_floor"], name="attempt_trail")]

    def __str__(self) -> str:
        return f"attempt {self.number} of exchange {self.exchange_id}"

    @property
    def duration(self) -> timedelta | None:
        return self.finished_at - self.started_at if self.finished_at else None
