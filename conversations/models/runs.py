from datetime import datetime
from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from guardian.runs import Stop
from guardian.runs.money import dollars

LISTED = Q(listed=True)
YEAR_SECONDS = 365 * 24 * 3600


class RunLimits(models.Model):
    max_steps = models.PositiveIntegerField(
        default=100, validators=[MinValueValidator(1)], help_text="The most model calls in one run."
    )
    token_budget = models.PositiveBigIntegerField(
        default=5_000_000,
        validators=[MinValueValidator(1)],
        help_text="The most tokens in one run. Every step's input counts, so a long history adds up fast.",
    )
    run_timeout = models.FloatField(
        default=3600,
        validators=[MinValueValidator(0.1), MaxValueValidator(YEAR_SECONDS)],
        help_text="Seconds from a run's first call. Without the X-Guardian-Run header, only time in the model counts.",
    )
    stuck_after = models.PositiveSmallIntegerField(
        default=5,
        null=True,
        blank=True,
        validators=[MinValueValidator(2), MaxValueValidator(100)],
        help_text="Stop a run when the same tool calls get the same results this often in a row. Empty never does.",
    )

    class Meta:
        abstract = True


class RunState(models.TextChoices):
    RUNNING = "running"
    MAX_STEPS = Stop.MAX_STEPS.value, "Step limit"
    TOKEN_BUDGET = Stop.TOKEN_BUDGET.value, "Token budget"
    TIMEOUT = Stop.TIMEOUT.value, "Timed out"
    STUCK = Stop.STUCK.value, "Stuck"
    DAILY_TOKEN_CAP = Stop.DAILY_TOKEN_CAP.value, "Daily token cap"
    DAILY_SPEND_CAP = Stop.DAILY_SPEND_CAP.value, "Daily spend cap"
    ACCOUNT_SPEND_CAP = Stop.ACCOUNT_SPEND_CAP.value, "Account cap"
    OWNER = Stop.OWNER.value, "Stopped by hand"
    MODEL = Stop.MODEL.value, "Finished"
    IDLE = "idle", "Idle"


class Run(RunLimits):
    """One agent task, with the limits that held at its last step. It keeps figures and keyed digests, never text."""

    KEY_CHARS = 255

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="runs", db_index=False)
    # A run has the caller's key, and may then span threads, or else it is the tool loop of one thread.
    key = models.CharField(max_length=KEY_CHARS, null=True)  # noqa: DJ001
    thread = models.ForeignKey("Thread", models.CASCADE, null=True, related_name="runs", db_index=False)
    # False for an ordinary chat turn: one call, no tools, no key and no stop.
    listed = models.BooleanField(default=False)

    started_at = models.DateTimeField(default=timezone.now)
    # When a call last ended.
    replied_at = models.DateTimeField(null=True)
    # Past this, the run is no longer shown as running.
    live_until = models.DateTimeField(default=timezone.now)
    # The last reply called no tool.
    answered = models.BooleanField(default=False)
    # A repeated user turn carried it on.
    scripted = models.BooleanField(default=False)

    steps = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    model_seconds = models.FloatField(default=0)
    # Of the calls whose price is known.
    nanodollars = models.BigIntegerField(default=0)
    unpriced = models.BooleanField(default=False)
    estimated = models.BooleanField(default=False)
    # By how much the provider's last count of the input exceeded the estimate, which the next reservation adds.
    input_surplus = models.PositiveBigIntegerField(default=0)

    # The limit that fired. The model's own answer is not one, since another call may always follow it.
    stopped_by = models.CharField(max_length=24, blank=True)
    stopped_at = models.DateTimeField(null=True)
    stopped_after = models.PositiveIntegerField(null=True)
    # The bot was in observe mode, so the stop was only noted.
    observed = models.BooleanField(default=False)

    # Of the last step's user turn, and of its whole request.
    prompt_digest = models.BigIntegerField(null=True)
    request_digest = models.BigIntegerField(null=True)
    # Digests of the newest tool calls with their results, and whether the next request will bring another.
    trail = models.JSONField(default=list)
    results_due = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "key"], name="run_key")]
        indexes = [
            models.Index(fields=["thread", "id"], name="run_of_thread"),
            models.Index(fields=["request_digest", "id"], name="run_by_request"),
            models.Index(fields=["id"], condition=LISTED, name="run_recent"),
            models.Index(fields=["bot", "id"], condition=LISTED, name="run_by_bot"),
            models.Index(fields=["stopped_by", "answered", "id"], condition=LISTED, name="run_by_reason"),
            models.Index(fields=["bot", "stopped_by", "answered", "id"], condition=LISTED, name="run_by_bot_reason"),
            models.Index(fields=["live_until"], condition=LISTED, name="run_live"),
        ]

    def __str__(self) -> str:
        return self.key or f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/runs/{self.pk}/"

    @property
    def halted(self) -> bool:
        return bool(self.stopped_by) and not self.observed

    @property
    def is_live(self) -> bool:
        return not self.halted and self.live_until > timezone.now()

    @property
    def state(self) -> RunState:
        if self.stopped_by:
            return RunState(self.stopped_by)
        if self.is_live:
            return RunState.RUNNING
        return RunState.MODEL if self.answered else RunState.IDLE

    @property
    def priced_cost(self) -> Decimal:
        return dollars(self.nanodollars)

    @property
    def cost(self) -> Decimal | None:
        """None if the price of any call is unknown."""
        return None if self.unpriced else self.priced_cost

    def seconds_at(self, now: datetime) -> float:
        """The time that counts against the time-out."""
        return (now - self.started_at).total_seconds() if self.key else self.model_seconds
