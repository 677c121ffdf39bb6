from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from guardian import judge

from .fields import SecretField
from .spend import Metered
from .validators import validate_api_url


def validate_rubric(text: str) -> None:
    try:
        judge.parse_rubric(text)
    except ValueError as error:
        raise ValidationError(str(error)) from error


class JudgeSettings(models.Model):
    judge_model = models.CharField(max_length=200, blank=True, help_text="The judge is off until you name a model.")
    judge_url = models.CharField(
        "judge URL",
        max_length=500,
        blank=True,
        validators=[validate_api_url],
        help_text="Any OpenAI-compatible address. It will be sent users' messages. Empty uses the upstream URL.",
    )
    judge_key = SecretField(
        blank=True, help_text="Without one, the upstream key is used, but only at the upstream's own host."
    )
    judge_sample_rate = models.FloatField(
        default=0.05,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="The share of live replies to judge, from 0 to 1. Regenerated replies are judged as well.",
    )
    judge_daily_cap = models.PositiveIntegerField(
        default=200, help_text="Sampling stops for the day after this many calls. “Judge now” still works."
    )
    judge_rubric = models.TextField(
        default=judge.DEFAULT_RUBRIC,
        max_length=10_000,
        validators=[validate_rubric],
        help_text="One criterion on each line: a name, a colon, and what the fault looks like.",
    )
    judge_max_tokens = models.PositiveIntegerField(
        default=2000,
        validators=[MinValueValidator(16)],
        help_text="The cap on the judge's answer. A reasoning model's thinking counts towards it.",
    )
    judge_timeout = models.FloatField(
        default=120,
        validators=[MinValueValidator(0.1), MaxValueValidator(900)],
        help_text="Seconds that one call to the judge may take.",
    )

    class Meta:
        abstract = True


class Judgement(models.Model):
    """The judge's newest word on one reply, or the wait for it."""

    class Trigger(models.TextChoices):
        SAMPLED = "sampled"
        REGENERATED = "regenerated"
        REQUESTED = "requested"

    class State(models.TextChoices):
        PENDING = "pending"
        PASSED = "passed"
        FAILED = "failed"
        ERROR = "error"
        SKIPPED = "skipped"

    # The rule of the finding that puts a failed reply in the review list.
    RULE = "judge"
    MAX_TRIES = 3

    message = models.OneToOneField("Message", models.CASCADE, primary_key=True, related_name="judgement")
    bot = models.ForeignKey("Bot", models.CASCADE, related_name="judgements", db_index=False)
    trigger = models.CharField(max_length=16, choices=Trigger)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    asked_at = models.DateTimeField(default=timezone.now)
    # When a worker may next take it up: at once, after a pause, or when a dead worker's lease ends.
    due_at = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)
    model = models.CharField(max_length=200, blank=True)
    # US dollars, of the call that gave the verdicts.
    cost = models.DecimalField(max_digits=16, decimal_places=8, null=True)
    # The owner's mark that the judge's flag set aside. It comes back if the judge withdraws the flag.
    earlier_review = models.CharField(max_length=16, blank=True)
    error = models.TextField(blank=True)
    # Each has "criterion", "passed" and "reason".
    verdicts = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["due_at"], condition=Q(state="pending"), name="judgement_due"),
            models.Index(fields=["bot", "state", "asked_at"], name="judgement_recent"),
        ]

    def __str__(self) -> str:
        return f"judgement of turn {self.pk}"


class JudgeCall(Metered):
    """One call to the judge. It names no reply, so erasing a thread does not give the day's cap back."""

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="judge_calls", db_index=False)
    model = models.CharField(max_length=200)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["bot", "started_at"], name="judge_call_recent")]

    def __str__(self) -> str:
        return f"judge call {self.pk}"
