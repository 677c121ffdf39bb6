from django.db import models
from django.db.models import Q
from django.utils import timezone

from guardian import gate


class Role(models.TextChoices):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class Outcome(models.TextChoices):
    CLEAN = "clean"
    HEALED = "healed"
    REGENERATED = "regenerated"
    FALLBACK = "fallback"


class Review(models.TextChoices):
    RIGHT_CALL = "right_call", "Right call"
    FALSE_ALARM = "false_alarm", "False alarm"


FLAGGED = Q(flagged=True)


class Message(models.Model):
    """One turn of a thread. Each attempt at a reply is a message too, whether or not it was sent."""

    class Change(models.TextChoices):
        TRIMMED = "trimmed"
        EDITED = "edited"
        RELEASED = "released"

    class Discarded(models.TextChoices):
        FAILED = "failed", "Failed attempt"
        REPLACED = "replaced", "Regenerated or edited by the client"

    # Positions leave room between them, so that a backfill can put a missed turn in its place.
    POSITION_GAP = 2**20
    EXTERNAL_ID_CHARS = 255
    NAME_CHARS = 200

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="messages", db_index=False)
    thread = models.ForeignKey("Thread", models.CASCADE, related_name="messages", db_index=False)
    position = models.BigIntegerField()
    role = models.CharField(max_length=16, choices=Role)
    sent_at = models.DateTimeField(default=timezone.now)
    # The time is the channel's own, from a backfill, and not the moment when Guardian got the turn.
    dated = models.BooleanField(default=False)
    external_id = models.CharField(max_length=EXTERNAL_ID_CHARS, blank=True)
    model = models.CharField(max_length=NAME_CHARS, blank=True)
    provider = models.CharField(max_length=NAME_CHARS, blank=True)

    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    tripped = models.BooleanField(default=False)
    # Tripped, reported by a rule other than a style rule, or failed by the judge.
    flagged = models.BooleanField(default=False)
    style_flagged = models.BooleanField(default=False)
    # Why the turn is not part of the conversation. Empty if it is.
    discarded = models.CharField(max_length=16, choices=Discarded, blank=True)
    # The bot was in observe mode: the caller got the raw text, and the rest says what Guardian would have done.
    observed = models.BooleanField(default=False)
    quarantined = models.BooleanField(default=False)
    change = models.CharField(max_length=16, choices=Change, blank=True)
    # Rises with every change, so that an edit from a stale page is noticed.
    version = models.PositiveIntegerField(default=0)
    review = models.CharField(max_length=16, choices=Review, blank=True)
    screening_due = models.BooleanField(default=False)

    # Of the turn as received, to know it again when a client resends it.
    digest = models.BigIntegerField()

    # Long values come last, so that SQLite reads the columns above without following overflow pages.
    tool_call_id = models.TextField(blank=True)
    tool_calls = models.JSONField(null=True)
    # The spans of the raw text that survived the gate. Null unless it tripped.
    kept = models.JSONField(null=True)
    content = models.TextField(blank=True)
    # Null where it equals the content.
    raw = models.TextField(null=True)  # noqa: DJ001
    # The content as the gate left it, which "restore" goes back to. Null until the owner changes the text.
    healed = models.TextField(null=True)  # noqa: DJ001
    reasoning = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["thread", "external_id"], condition=~Q(external_id=""), name="message_external_id"
            )
        ]
        indexes = [
            models.Index(fields=["thread", "position"], name="message_order"),
            models.Index(fields=["bot", "sent_at", "id"], name="message_bot_recent"),
            # The proxy finds a resent turn by its digest, in one thread or in any.
            models.Index(fields=["digest", "thread", "position"], name="message_digest"),
            models.Index(fields=["id"], condition=Q(screening_due=True), name="message_screening_due"),
            models.Index(fields=["sent_at", "id"], condition=Q(role="assistant"), name="reply_recent"),
            # The review list, newest first, under each of its filters.
            models.Index(fields=["sent_at", "id"], condition=FLAGGED, name="flagged_recent"),
            models.Index(fields=["bot", "sent_at", "id"], condition=FLAGGED, name="flagged_by_bot"),
            models.Index(fields=["outcome", "sent_at", "id"], condition=FLAGGED, name="flagged_by_outcome"),
            models.Index(fields=["model", "sent_at", "id"], condition=FLAGGED, name="flagged_by_model"),
            models.Index(fields=["review", "sent_at", "id"], condition=FLAGGED, name="flagged_by_review"),
            models.Index(fields=["sent_at", "id"], condition=Q(style_flagged=True), name="style_flagged_recent"),
        ]

    def __str__(self) -> str:
        return f"{self.role} turn {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/replies/{self.pk}/"

    @property
    def raw_text(self) -> str:
        return self.content if self.raw is None else self.raw

    @property
    def broke_off(self) -> bool:
        """Its call failed or its caller left, so the outcome is only the gate's, and nothing came of it."""
        return self.discarded == self.Discarded.FAILED and self.outcome != Outcome.REGENERATED

    @property
    def healed_text(self) -> str:
        return self.content if self.healed is None else self.healed


class Finding(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="findings")
    rule = models.CharField(max_length=64)
    start = models.IntegerField()
    end = models.IntegerField()
    value = models.FloatField()
    threshold = models.FloatField()
    enforced = models.BooleanField()
    # The message's time again, so that the review list can page through one rule's findings by index.
    sent_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["rule", "sent_at", "message"], name="finding_by_rule")]

    def __str__(self) -> str:
        return f"{self.rule} at {self.start}"

    @classmethod
    def of(cls, message: Message, found: gate.Finding) -> Finding:
        return cls(
            message=message,
            sent_at=message.sent_at,
            rule=found.rule,
            start=found.start,
            end=found.end,
            value=found.value,
            threshold=found.threshold,
            enforced=found.enforced,
        )

    def as_gate_finding(self) -> gate.Finding:
        return gate.Finding(self.rule, self.start, self.end, self.value, self.threshold, self.enforced)
