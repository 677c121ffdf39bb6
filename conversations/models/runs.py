from django.db import models

__all__ = ["Run"]


class RunLimits(models.Model):
    max_steps = models.PositiveIntegerField(default=100)
    token_budget = models.PositiveBigIntegerField(default=5_000_000)
    run_timeout = models.FloatField(default=3600)

    class Meta:
        abstract = True


class Run(models.Model):
    bot = models.ForeignKey("Bot", models.CASCADE, related_name="runs")
    key = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.key
