import uuid

from django.db import models
from django.utils import timezone

__all__ = ["Curation"]


class Curation(models.Model):
    """One change to one message, as it stands in the thread's audit trail."""

    class Action(models.TextChoices):
        TRIM = "trim"
        EDIT = "edit"
        QUARANTINE = "quarantine"
        RESTORE = "restore"
        RELEASE = "release"
        RESCAN = "rescan"
        UNDO = "undo"

    thread = models.ForeignKey("Thread", models.CASCADE, related_name="curations")
    message = models.ForeignKey("Message", models.CASCADE, related_name="curations")
    action = models.CharField(max_length=16, choices=Action)
    actor = models.CharField(max_length=254)
    at = models.DateTimeField(default=timezone.now)
    # Changes that were made in one step are undone in one step.
    step = models.UUIDField(default=uuid.uuid4, db_index=True)
    before = models.JSONField()
    after = models.JSONField()

    def __str__(self) -> str:
        return f"{self.action} of turn {self.message_id}"
