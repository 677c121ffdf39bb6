import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from .fields import SecretField
from .judging import JudgeSettings
from .runs import RunLimits
from .spend import SpendCaps
from .validators import validate_api_url, validate_rules
from .whatsapp import TwilioSettings


def new_fingerprint_key() -> str:
    return secrets.token_hex(16)


class Bot(JudgeSettings, RunLimits, SpendCaps, TwilioSettings):
    class Kind(models.TextChoices):
        COMPANION = "companion"
        ROLEPLAY = "roleplay", "Role-play"
        AGENT = "agent"

    class Mode(models.TextChoices):
        GUARD = "guard"
        OBSERVE = "observe"

    name = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    kind = models.CharField(
        max_length=16, choices=Kind, default=Kind.COMPANION, help_text="Sets which rules cut and which only report."
    )
    mode = models.CharField(
        max_length=16,
        choices=Mode,
        default=Mode.GUARD,
        help_text="Observe passes everything unchanged and only shows what Guardian would have done.",
    )
    paused = models.BooleanField(default=False, help_text="A paused bot makes no model calls.")
    rules = models.JSONField(default=dict, blank=True, validators=[validate_rules])

    upstream_url = models.CharField(
        "upstream URL",
        max_length=500,
        blank=True,
        validators=[validate_api_url],
        help_text="The model's OpenAI-compatible address, such as https://api.openai.com/v1.",
    )
    upstream_key = SecretField(blank=True, help_text="Stored encrypted and never shown. Leave empty to keep it.")
    model = models.CharField(max_length=200, blank=True, help_text="Used where the caller names no model.")
    system_prompt = models.TextField(blank=True, help_text="Used where Guardian builds the prompt.")
    fallback_text = models.TextField(
        default="Sorry, I lost my train of thought. Could you say that again?",
        help_text="Sent, in the bot's own voice, when two attempts in a row went wrong.",
    )
    retry_penalty = models.FloatField(
        default=1.0,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="The frequency penalty of a regeneration.",
    )

    max_output_tokens = models.PositiveIntegerField(
        default=8192, validators=[MinValueValidator(1)], help_text="The cap on a reply where the caller sets none."
    )
    window_turns = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(1)], help_text="The most turns of history that the model sees."
    )
    window_chars = models.PositiveIntegerField(
        "window characters",
        default=20_000,
        validators=[MinValueValidator(1)],
        help_text="The most characters of history that the model sees.",
    )
    chunk_chars = models.PositiveIntegerField(
        "chunk characters",
        default=1500,
        validators=[MinValueValidator(50)],
        help_text="The longest piece that a reply is delivered in.",
    )
    max_chunks = models.PositiveIntegerField(
        default=8, validators=[MinValueValidator(1)], help_text="The most pieces that one reply is delivered in."
    )
    connect_timeout = models.FloatField(
        default=10, validators=[MinValueValidator(0.1)], help_text="Seconds to wait for a connection to the model."
    )
    idle_timeout = models.FloatField(
        default=300,
        validators=[MinValueValidator(0.1)],
        help_text="Seconds that the model may stay silent. A cold local model needs minutes.",
    )
    total_timeout = models.FloatField(
        default=900, validators=[MinValueValidator(0.1)], help_text="Seconds that one model call may take in all."
    )
    rate_limit = models.PositiveIntegerField(
        default=30_000,
        validators=[MinValueValidator(1)],
        help_text="The most API calls a minute that each web process takes with this bot's key.",
    )

    # An unsalted digest is enough for a random key, and it outlives a change of the installation's secret.
    key_digest = models.CharField(max_length=64, unique=True, editable=False)
    key_prefix = models.CharField(max_length=12, editable=False)
    fingerprint_key = models.CharField(max_length=32, default=new_fingerprint_key, editable=False)
    # Per model, the parameters that the upstream refused.
    quirks = models.JSONField(default=dict, editable=False)
    usual_length = models.PositiveIntegerField(null=True, editable=False)
    is_sample = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def observing(self) -> bool:
        return self.mode == self.Mode.OBSERVE

    @property
    def digest_key(self) -> bytes:
        return self.fingerprint_key.encode()
