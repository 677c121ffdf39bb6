from django.db import models


class Screening(models.Model):
    """What the rules measured on one reply, whether or not any of them fired."""

    message = models.OneToOneField("Message", models.CASCADE, primary_key=True, related_name="screening")
    # By rule for its main threshold, and by "rule.parameter" for the others.
    values = models.JSONField()

    def __str__(self) -> str:
        return f"screening of turn {self.pk}"
