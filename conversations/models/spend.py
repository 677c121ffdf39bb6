from django.db import models

__all__ = ["Metered"]


class Metered(models.Model):
    """What one model call used."""

    input_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    estimated = models.BooleanField(default=False)
    # US dollars. Null where the price is unknown.
    cost = models.DecimalField(max_digits=16, decimal_places=8, null=True)

    class Meta:
        abstract = True


class SpendCaps(models.Model):
    daily_token_cap = models.PositiveBigIntegerField(null=True, blank=True)
    daily_spend_cap = models.DecimalField(max_digits=16, decimal_places=8, null=True, blank=True)

    class Meta:
        abstract = True


class AccountCap(models.Model):
    daily_spend_cap = models.DecimalField(max_digits=16, decimal_places=8, default=25, null=True, blank=True)
    spend_cap_confirmed = models.BooleanField(default=False)

    class Meta:
        abstract = True
