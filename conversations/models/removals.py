from django.db import models


class Removal(models.Model):
    """A bot whose data a worker is deleting."""

    # It does not cascade, because it must outlast everything else of the bot's for an interrupted job to go on.
    bot = models.OneToOneField("Bot", models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="removal")

    def __str__(self) -> str:
        return f"removal of bot {self.pk}"
