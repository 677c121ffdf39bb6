from django.db import models


class Tally(models.Model):
    """Hourly counts kept by the write path, so that figures never need a scan of the messages.

    `counter` is "replies" (every gated reply, failed attempts included), "tripped", "outcome:NAME" (what became of a
    reply that tripped, unless it broke off) or "rule:NAME" (replies on which that rule was enforced).
    """

    hour = models.DateTimeField()
    bot = models.ForeignKey("Bot", models.CASCADE, related_name="tallies")
    model = models.CharField(max_length=200, blank=True)
    provider = models.CharField(max_length=200, blank=True)
    counter = models.CharField(max_length=80)
    count = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hour", "bot", "model", "provider", "counter"], name="tally")]

    def __str__(self) -> str:
        return f"{self.counter}: {self.count}"
