import zoneinfo
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from .alerts import AlertSettings
from .spend import AccountCap
from .validators import validate_rules


def validate_time_zone(name: str) -> None:
    if name not in zoneinfo.available_timezones():
        raise ValidationError("Give a time zone's name, such as Europe/London.")


class Installation(AccountCap, AlertSettings):
    """The one row of settings that hold for all bots."""

    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text="Times are shown, and daily caps start again, in this zone.",
    )
    rules = models.JSONField(default=dict, blank=True, validators=[validate_rules])
    retention_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Delete messages for good once they are this old. "
        "Imported messages count by their own dates. Empty keeps everything.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "settings"

    def __str__(self) -> str:
        return "Settings"

    @classmethod
    def load(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.time_zone or "UTC")
