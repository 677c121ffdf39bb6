import uuid

from django.db import models
from django.utils import timezone


class Curation(models.Model):
    """One change to one message, as it stands in the thread's audit trail.

    `before` and `after` hold only what changed: "content" together with "change", "quarantined", "review", and for a
    rescan "findings" with the columns that follow from them. They hold no ids, so they move to another installation
    as they are.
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


class Rescan(models.Model):
    """Today's rules over stored replies: first previewed, then perhaps applied, then perhaps undone."""

    class State(models.TextChoices):
        PREVIEWING = "previewing", "Scanning"
        READY = "ready", "Previewed"
        APPLYING = "applying"
        APPLIED = "applied"
        UNDOING = "undoing"
        UNDONE = "undone"

    BUSY = (State.PREVIEWING, State.APPLYING, State.UNDOING)

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="rescans")
    # Null for the whole bot.
    thread = models.ForeignKey("Thread", models.CASCADE, null=True, related_name="rescans")
    # Who began the present state.
    actor = models.CharField(max_length=Curation.ACTOR_CHARS)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.PREVIEWING)
    step = models.UUIDField(default=uuid.uuid4, unique=True)
    undo_step = models.UUIDField(default=uuid.uuid4)
    # What the preview found: the replies "scanned", and the changes of each kind.
    counts = models.JSONField(default=dict)

    # The progress of the present state. It is saved with each batch, so any worker can carry on from it.
    total = models.IntegerField(default=0)
    done = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    cursor = models.BigIntegerField(default=0)
    # A preview of a whole bot walks its messages by time.
    cursor_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"rescan {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/threads/rescans/{self.pk}/"

    @property
    def is_busy(self) -> bool:
        return self.state in self.BUSY

    @property
    def change_count(self) -> int:
        return sum(self.counts.get(kind, 0) for kind in RescanChange.Kind.values)


class RescanChange(models.Model):
    """What a preview would do to one reply. Applying does exactly this, whatever the rules say by then."""

    class Kind(models.TextChoices):
        CUT = "cut", "Loses text"
        RETURNED = "returned", "Gets text back"
        FINDINGS = "findings", "Findings only"

    rescan = models.ForeignKey(Rescan, models.CASCADE, related_name="changes", db_index=False)
    message = models.ForeignKey("Message", models.CASCADE, related_name="rescan_changes")
    kind = models.CharField(max_length=16, choices=Kind)
    # The message's version at the preview.
    version = models.PositiveIntegerField()
    # As in a curation, but complete.
    before = models.JSONField()
    after = models.JSONField()

    class Meta:
        indexes = [
            models.Index(fields=["rescan", "id"], name="rescan_change_order"),
            models.Index(fields=["rescan", "kind", "id"], name="rescan_change_kind"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} of turn {self.message_id}"


class Erasure(models.Model):
    """A thread that is being erased. Pages leave it out, and a worker finishes the job if it was interrupted."""

    thread = models.OneToOneField("Thread", models.CASCADE, primary_key=True, related_name="erasure")

    def __str__(self) -> str:
        return f"erasure of thread {self.pk}"
