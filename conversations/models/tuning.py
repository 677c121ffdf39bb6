from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone


class RuleChange(models.Model):
    """One step in the history of a rule's settings."""

    # Null for the defaults of all bots.
    bot = models.ForeignKey("Bot", models.CASCADE, null=True, related_name="rule_changes")
    rule = models.CharField(max_length=64)
    before = models.JSONField()
    after = models.JSONField()
    actor = models.CharField(max_length=254)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"change of {self.rule}"


class Backtest(models.Model):
    """A rule's unsaved settings, tried on stored replies by a worker. It points at replies and copies no text."""

    MAX_REPLIES = 100_000
    # Of each kind of change.
    MAX_EXAMPLES = 100

    # Null for the defaults of all bots.
    bot = models.ForeignKey("Bot", models.CASCADE, null=True, related_name="backtests")
    rule = models.CharField(max_length=64)
    settings = models.JSONField()
    # Null reaches back to the first reply.
    days = models.PositiveSmallIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished = models.BooleanField(default=False)

    # It works from the newest reply backwards, and has come as far as this one.
    reached_at = models.DateTimeField(default=timezone.now)
    reached_id = models.BigIntegerField(null=True)
    covered = models.PositiveIntegerField(default=0)
    # Replies by kind of change, those flagged "before" and "after", and the same for each review mark.
    counts = models.JSONField(default=dict)
    examples = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(finished=False), name="backtest_open")]

    def __str__(self) -> str:
        return f"backtest of {self.rule}"

    @property
    def since(self) -> datetime | None:
        return self.created_at - timedelta(days=self.days) if self.days else None

    @property
    def is_capped(self) -> bool:
        return self.covered >= self.MAX_REPLIES
