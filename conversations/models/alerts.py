from django.db import models

__all__: list[str] = []


class AlertSettings(models.Model):
    class Meta:
        abstract = True
