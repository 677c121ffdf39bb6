from django.db import models


class Fingerprint(models.Model):
    """A keyed digest of text that was removed. It holds no text, and it outlives erasure."""

    class Kind(models.IntegerChoices):
        WORDING = 1, "A whole text that a message once had"
        PASSAGE = 2, "A sample of such a text"
        TURN = 3, "An erased turn"
        EXTERNAL_ID = 4, "An erased turn's external id"
        LEAD_IN = 5, "An erased turn that its client may put before every chat"
        EXPIRED = 6, "A healthy turn that outlived the retention period"

    DELETED_TURNS = (Kind.TURN, Kind.LEAD_IN, Kind.EXPIRED)

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="fingerprints", db_index=False)
    kind = models.PositiveSmallIntegerField(choices=Kind)
    digest = models.BigIntegerField()
    # A digest of the thread's key. Short texts count only within their own thread.
    scope = models.BigIntegerField()
    # Null once the message is erased.
    message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="fingerprints")

    class Meta:
        indexes = [models.Index(fields=["bot", "digest", "scope"], name="fingerprint_digest")]

    def __str__(self) -> str:
        return f"fingerprint {self.digest:x}"
