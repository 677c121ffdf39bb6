from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models

MODEL_CHARS = 200
NOT_NEGATIVE = [MinValueValidator(0)]


class Metered(models.Model):
    """What one model call counts for: its reservation while it is in flight, and then what it used."""

    input_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    # The provider gave no counts.
    estimated = models.BooleanField(default=False)
    # Guardian or its caller hung up. Some providers keep billing, so the whole reservation stands.
    at_reservation = models.BooleanField(default=False)
    # US dollars. Null where the price is unknown.
    cost = models.DecimalField(max_digits=16, decimal_places=8, null=True)
    # Not a foreign key: a reservation is deleted when it expires, whatever points to it.
    reservation_id = models.BigIntegerField(null=True, editable=False)

    class Meta:
        abstract = True

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


class SpendCaps(models.Model):
    daily_token_cap = models.PositiveBigIntegerField(
        null=True,
        blank=True,
        help_text="The most tokens a day, input, regenerations and the judge included. Empty sets no cap.",
    )
    daily_spend_cap = models.DecimalField(
        max_digits=14,
        decimal_places=6,
        null=True,
        blank=True,
        validators=NOT_NEGATIVE,
        help_text="The most US dollars a day. It does not bound a model whose price is unknown. Empty sets no cap.",
    )

    class Meta:
        abstract = True


class AccountCap(models.Model):
    daily_spend_cap = models.DecimalField(
        max_digits=14,
        decimal_places=6,
        default=Decimal(25),
        null=True,
        blank=True,
        validators=NOT_NEGATIVE,
        help_text="The most US dollars a day for all bots together. Empty sets no cap.",
    )
    spend_cap_confirmed = models.BooleanField(
        "refuse calls at this cap", default=False, help_text="Until this is on, reaching the cap only raises an alert."
    )

    class Meta:
        abstract = True


class Price(models.Model):
    """The owner's price for a model that the bundled price list lacks."""

    model = models.CharField(max_length=MODEL_CHARS, unique=True, help_text="The name that requests give the model.")
    input = models.DecimalField(
        max_digits=14, decimal_places=6, validators=NOT_NEGATIVE, help_text="US dollars per million input tokens."
    )
    output = models.DecimalField(
        max_digits=14,
        decimal_places=6,
        validators=NOT_NEGATIVE,
        help_text="US dollars per million output tokens. Enter 0 in both for a model that costs nothing.",
    )

    class Meta:
        ordering = ["model"]
        verbose_name = "model price"

    def __str__(self) -> str:
        return self.model


class Spend(models.Model):
    """A day's settled calls of one bot to one model. It outlives threads and bots, as the bill does."""

    day = models.DateField()
    bot = models.ForeignKey("Bot", models.SET_NULL, null=True, related_name="spend", db_index=False)
    model = models.CharField(max_length=MODEL_CHARS, blank=True)
    tokens = models.BigIntegerField()
    estimated_tokens = models.BigIntegerField()
    unpriced_tokens = models.BigIntegerField()
    # Billionths of a dollar, because SQLite adds decimals as floats.
    nanodollars = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "model", "day"], name="spend")]
        indexes = [models.Index(fields=["day"], name="spend_day")]

    def __str__(self) -> str:
        return f"{self.model} on {self.day}"


class Reservation(models.Model):
    """The most that a call in flight can use. The table is as small as the number of such calls."""

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="+", db_index=False)
    # Not a foreign key: the call still costs money if its run is erased meanwhile.
    run_id = models.BigIntegerField(null=True)
    model = models.CharField(max_length=MODEL_CHARS, blank=True)
    url = models.TextField(blank=True)
    input_guess = models.BigIntegerField()
    tokens = models.BigIntegerField()
    nanodollars = models.BigIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.tokens} tokens until {self.expires_at}"
