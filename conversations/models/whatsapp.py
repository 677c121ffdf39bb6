import re
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from .fields import SecretField
from .leases import Leased
from .validators import validate_api_url


def whatsapp_address(number: str) -> str:
    """Twilio's form of a number, however people write it."""
    return "whatsapp:" + re.sub(r"(?i)^\s*whatsapp:|[\s().\-\u200e\u202a\u202c]", "", number)


def validate_number(number: str) -> None:
    if not re.fullmatch(r"whatsapp:\+[0-9]{5,15}", whatsapp_address(number)):
        raise ValidationError("Give the number with its country code, such as whatsapp:+14155238886.")


class TwilioSettings(models.Model):
    twilio_account_sid = models.CharField(
        "Twilio account SID",
        max_length=64,
        blank=True,
        validators=[RegexValidator(r"\AAC\w+\Z", "An account SID starts with AC. An API key (SK…) will not do.")],
        help_text="From the Twilio console. It starts with AC.",
    )
    twilio_auth_token = SecretField(
        "Twilio auth token", blank=True, help_text="Stored encrypted and never shown. Leave empty to keep it."
    )
    twilio_from = models.CharField(
        "WhatsApp number",
        max_length=64,
        blank=True,
        validators=[validate_number],
        help_text="Such as whatsapp:+14155238886. Empty answers from whichever number was written to.",
    )
    twilio_base_url = models.CharField(
        "Twilio base URL",
        max_length=500,
        blank=True,
        validators=[validate_api_url],
        help_text="Leave empty, unless you test against a stand-in for Twilio.",
    )
    whatsapp_unavailable_text = models.CharField(
        "unavailable text",
        max_length=500,
        blank=True,
        default="Sorry, I can't answer right now. Please try again later.",
        help_text="Sent once when the model is down or a cap is reached. Empty stays silent.",
    )
    whatsapp_per_minute = models.PositiveIntegerField(
        "messages a minute",
        default=20,
        validators=[MinValueValidator(1)],
        help_text="Past this, a WhatsApp thread goes unanswered for five minutes. It stops two bots talking forever.",
    )
    whatsapp_per_hour = models.PositiveIntegerField(
        "messages an hour",
        default=150,
        validators=[MinValueValidator(1)],
        help_text="The same, for bots that answer each other slowly.",
    )

    class Meta:
        abstract = True

    @property
    def on_whatsapp(self) -> bool:
        return bool(self.twilio_account_sid and self.twilio_auth_token)


class Inbound(Leased):
    """A message that Twilio's webhook brought, and how far its answer has got."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        FAILED = "failed"
        LIMITED = "limited"
        # One of several files sent together, of which the last gets the answer.
        JOINED = "joined"

    # WhatsApp takes free text only this long after the user's message.
    ANSWER_WINDOW = timedelta(hours=24)

    thread = models.ForeignKey("Thread", models.CASCADE, related_name="inbounds", db_index=False)
    turn = models.OneToOneField("Message", models.CASCADE, related_name="inbound")
    reply = models.OneToOneField("Message", models.CASCADE, null=True, related_name="answered_inbound")
    # The bot's number that was written to.
    to = models.CharField(max_length=255)
    # Where Twilio reached Guardian, and so where it can report on delivery.
    origin = models.CharField(max_length=500)
    received_at = models.DateTimeField(default=timezone.now)

    # When a worker should next look at it. Null once nothing is left to do.
    due_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    tries = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    limited_until = models.DateTimeField(null=True)
    # Of the reply as it was when it was split, and how many chunks it would take without the cap.
    reply_version = models.PositiveIntegerField(default=0)
    chunks_needed = models.PositiveIntegerField(default=0)
    screening_asked = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["thread", "received_at"], name="inbound_recent"),
            models.Index(fields=["thread", "id"], condition=Q(due_at__isnull=False), name="inbound_open"),
        ]

    def __str__(self) -> str:
        return f"WhatsApp message {self.pk}"

    @property
    def expired(self) -> bool:
        return timezone.now() - self.received_at > self.ANSWER_WINDOW

    @property
    def can_retry(self) -> bool:
        """Only what surely did not arrive: a chunk whose fate is unknown is never sent again."""
        if self.due_at or self.expired or (self.reply and self.reply.quarantined):
            return False
        return self.outcome == self.Outcome.FAILED or any(chunk.status in Chunk.UNSENT for chunk in self.chunks.all())


class Chunk(models.Model):
    """One WhatsApp bubble of an answer."""

    class Status(models.IntegerChoices):
        """In the order of progress. A report from Twilio only ever raises it."""

        PENDING = 0, "Waiting"
        WITHHELD = 10, "Not sent"
        SENDING = 20, "Sending"
        UNKNOWN = 30, "Unknown"
        ACCEPTED = 40, "Accepted by Twilio"
        SENT = 50, "Sent"
        FAILED = 60, "Failed"
        DELIVERED = 70, "Delivered"
        READ = 80, "Read"

    UNSENT = (Status.WITHHELD, Status.FAILED)

    inbound = models.ForeignKey(Inbound, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    status = models.PositiveSmallIntegerField(choices=Status, default=Status.PENDING)
    # Also tells a report on this try from a late one on an earlier try.
    tries = models.PositiveSmallIntegerField(default=0)
    sid = models.CharField(max_length=64, blank=True, db_index=True)
    error = models.TextField(blank=True)
    text = models.TextField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["inbound", "number"], name="chunk_number")]

    def __str__(self) -> str:
        return f"chunk {self.number}"
