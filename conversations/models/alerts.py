import re
from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, validate_email
from django.db import models
from django.db.models import Q
from django.utils import timezone

from .fields import SecretField
from .leases import Leased


def addresses_in(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\s,;]+", text)))


def validate_addresses(text: str) -> None:
    for address in addresses_in(text):
        try:
            validate_email(address)
        except ValidationError:
            raise ValidationError("“%(address)s” is not an email address.", params={"address": address}) from None


def validate_host(host: str) -> None:
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", host):
        raise ValidationError("Give the server's name alone, such as smtp.example.com. The port has its own box.")


class AlertSettings(models.Model):
    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS (usually port 587)"
        TLS = "tls", "TLS (usually port 465)"
        NONE = "none", "None (usually port 25)"

    alert_recipients = models.CharField(
        "recipients",
        max_length=1000,
        blank=True,
        validators=[validate_addresses],
        help_text="Email addresses, separated by commas. Empty sends to the owner.",
    )
    # The kinds that are switched off, so that a new kind starts switched on.
    unmailed_kinds = models.JSONField(default=list, editable=False)
    send_digest = models.BooleanField(
        "send a daily digest", default=True, help_text="It is skipped on days with nothing to say."
    )
    digest_hour = models.PositiveSmallIntegerField(
        default=8, validators=[MaxValueValidator(23)], help_text="From 0 to 23, in the dashboard's time zone."
    )

    smtp_host = models.CharField(
        "server", max_length=253, blank=True, validators=[validate_host], help_text="Such as smtp.example.com."
    )
    smtp_security = models.CharField("encryption", max_length=16, choices=Security, default=Security.STARTTLS)
    smtp_port = models.PositiveIntegerField(
        "port",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(65535)],
        help_text="Empty takes the usual one.",
    )
    smtp_username = models.CharField("user name", max_length=254, blank=True)
    smtp_password = SecretField(
        "password", blank=True, help_text="Stored encrypted and never shown. Leave empty to keep it."
    )
    mail_from = models.EmailField(
        "sender", blank=True, help_text="Empty takes the user name if it is an address, or else the first recipient."
    )

    class Meta:
        abstract = True


class Alert(models.Model):
    """Something that the owner should hear of. It points at text and copies none, so erasure leaves no excerpt."""

    class Kind(models.TextChoices):
        FALLBACK = "fallback", "A fallback was sent"
        THREAD_TRIPPING = "thread_tripping", "A thread keeps tripping"
        TRIP_RATE = "trip_rate", "The trip rate jumped"
        RUN_STOPPED = "run_stopped", "A run was stopped"
        SPEND_WARNING = "spend_warning", "Spend reached 80% of a cap"
        SPEND_CAP = "spend_cap", "Spend reached a cap"
        CHATTER = "chatter", "A WhatsApp thread hit its rate limit"
        WHATSAPP_FAILED = "whatsapp_failed", "A WhatsApp reply failed"

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting to be emailed"
        SENT = "sent", "Emailed"
        FOLDED = "folded", "Part of an incident already emailed"
        MUTED = "muted", "Muted"
        UNMAILED = "unmailed", "Not emailed"

    SUMMARY_CHARS = 500

    kind = models.CharField(max_length=32, choices=Kind)
    bot = models.ForeignKey("Bot", models.CASCADE, null=True, related_name="alerts", db_index=False)
    thread = models.ForeignKey("Thread", models.CASCADE, null=True, related_name="alerts")
    message = models.ForeignKey("Message", models.CASCADE, null=True, related_name="alerts")
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="alerts")
    summary = models.CharField(max_length=SUMMARY_CHARS, blank=True)
    once = models.CharField(max_length=255, blank=True)

    # Earlier than `created_at` where it takes several trips to raise the alert.
    began_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    # The same for all alerts of one email, and for those folded into it later.
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["once"], condition=~Q(once=""), name="alert_once")]
        indexes = [
            models.Index(fields=["id"], condition=Q(state="waiting"), name="alert_waiting"),
            models.Index(fields=["bot", "kind", "created_at"], name="alert_by_bot"),
            models.Index(fields=["sent_at"], name="alert_sent"),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    def get_absolute_url(self) -> str:
        """The page on which the owner can act on it."""
        if self.run_id:
            return f"/runs/{self.run_id}/"
        if self.is_about_spend:
            return f"/admin/conversations/bot/{self.bot_id}/change/" if self.bot_id else "/"
        if self.thread_id:
            return f"/threads/{self.thread_id}/" + (f"?turn={self.message_id}" if self.message_id else "")
        return f"/replies/?{urlencode({'bot': self.bot.name})}" if self.bot else "/"

    @property
    def is_about_spend(self) -> bool:
        return self.kind in (self.Kind.SPEND_WARNING, self.Kind.SPEND_CAP)


class Mute(models.Model):
    """No email about one thread, one bot or, with neither, anything. The alerts are still recorded."""

    bot = models.ForeignKey("Bot", models.CASCADE, null=True, related_name="mutes")
    thread = models.ForeignKey("Thread", models.CASCADE, null=True, related_name="mutes")
    # Null lasts until the owner lifts it.
    until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.thread or self.bot or "Everything")

    def covers(self, alert: Alert) -> bool:
        return self.bot_id in (None, alert.bot_id) and self.thread_id in (None, alert.thread_id)


class Outbox(Leased):
    """The one row that says how mail is doing. It is apart from the settings, which a form saves whole."""

    error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    digested_until = models.DateTimeField(default=timezone.now)
    watched_until = models.DateTimeField(default=timezone.now)
    # Where the web server last started, which a worker that runs apart from it cannot know otherwise.
    dashboard_url = models.CharField(max_length=500, blank=True)

    def __str__(self) -> str:
        return self.error or "Mail is going out"

    @classmethod
    def load(cls) -> Outbox:
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def change(cls, **values: object) -> None:
        cls.objects.update_or_create(pk=1, defaults=values)

    @property
    def backing_off(self) -> bool:
        return self.retry_at is not None and self.retry_at > timezone.now()
