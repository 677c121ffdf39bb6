from django.db import models

from .validators import validate_api_url

__all__: list[str] = []


class JudgeSettings(models.Model):
    judge_url = models.CharField(max_length=500, blank=True, validators=[validate_api_url])
    judge_model = models.CharField(max_length=200, blank=True)
    judge_sample_rate = models.FloatField(default=0.05)

    class Meta:
        abstract = True
