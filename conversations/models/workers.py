from datetime import timedelta

from django.db import models
from django.utils import timezone


class Heartbeat(models.Model):
    """The one row that the sweep writes. It is fresh only if beat, the broker and a worker all work."""

    SILENCE = timedelta(seconds=30)
    DELAY = timedelta(minutes=2)

    swept_at = models.DateTimeField(default=timezone.now)
    # The newest reply that was waiting to be screened at `marked_at`. The mark moves on once it is reached.
    mark = models.BigIntegerField(default=0)
    marked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"sweep at {self.swept_at}"

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.swept_at < self.SILENCE

    @property
    def is_behind(self) -> bool:
        return self.swept_at - self.marked_at > self.DELAY
