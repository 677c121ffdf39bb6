from django.db import models

from .fields import SecretField

__all__: list[str] = []


class TwilioSettings(models.Model):
    twilio_account_sid = models.CharField(max_length=64, blank=True)
    twilio_auth_token = SecretField(blank=True)
    twilio_from = models.CharField(max_length=64, blank=True)
    twilio_base_url = models.CharField(max_length=500, blank=True)

    class Meta:
        abstract = True
