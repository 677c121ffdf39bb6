import uuid

from django.db import models
from django.utils import timezone

__all__ = ["Curation"]


class Curation(models.Model):
    """One change to one message, as it stands in the thread's audit trail.

    `before` and `after` hold only what changed: "content" together with "change", "quarantined", "review", and for a
    rescan "verdict". They hold no ids, so they can move to another installation as they are.
    """

    class Action(models.TextChoices):
        TRIM = "trim", "Trimmed"
        EDIT = "edit", "Edited"
        QUARANTINE = "quarantine", "Quarantined"
        RESTORE = "restore", "Restored"
        RELEASE = "release", "Released"
        RESCAN = "rescan", "Rescanned"
        UNDO = "undo", "Undid a change to"

    ACTOR_CHARS = 254

    thread = models.ForeignKey("Thread", models.CASCADE, related_name="curations")
    message = models.ForeignKey("Message", models.CASCADE, related_name="curations")
    action = models.CharField(max_length=16, choices=Action)
    actor = models.CharField(max_length=ACTOR_CHARS)
    at = models.DateTimeField(default=timezone.now)
    # Changes that were made in one step are undone in one step.
    step = models.UUIDField(default=uuid.uuid4)
    undone = models.BooleanField(default=False)
    before = models.JSONField()
    after = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["step", "id"], name="curation_step")]

    def __str__(self) -> str:
        return f"{self.action} of turn {self.message_id}"
