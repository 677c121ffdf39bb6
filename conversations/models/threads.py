from django.db import models
from django.db.models import Q
from django.utils import timezone

TRIPPED = Q(last_tripped_at__isnull=False)


class Source(models.TextChoices):
    PROXY = "proxy"
    REST = "rest", "REST"
    WHATSAPP = "whatsapp", "WhatsApp"
    IMPORT = "import"


class Thread(models.Model):
    KEY_CHARS = 255

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="threads", db_index=False)
    key = models.CharField(max_length=KEY_CHARS)
    # False where Guardian made the key up, for a log without ids or a proxy request without the header.
    named = models.BooleanField(default=True)
    title = models.CharField(max_length=200, blank=True)
    source = models.CharField(max_length=16, choices=Source)
    # A digest of the proxy client's `user` field, which keeps two people with the same history apart.
    user_digest = models.BigIntegerField(null=True)
    # An import is still writing it, so pages leave it out.
    loading = models.BooleanField(default=False)

    created_at = models.DateTimeField(default=timezone.now)
    # Kept by the write path, so that lists never count rows.
    last_message_at = models.DateTimeField(default=timezone.now)
    last_tripped_at = models.DateTimeField(null=True)
    last_position = models.BigIntegerField(default=0)
    message_count = models.IntegerField(default=0)
    reply_count = models.IntegerField(default=0)
    trip_count = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "key"], name="thread_key")]
        indexes = [
            models.Index(fields=["last_message_at", "id"], name="thread_recent"),
            models.Index(fields=["bot", "last_message_at", "id"], name="thread_bot_recent"),
            models.Index(fields=["last_tripped_at", "id"], condition=TRIPPED, name="thread_tripped"),
            models.Index(fields=["bot", "last_tripped_at", "id"], condition=TRIPPED, name="thread_bot_tripped"),
            models.Index(fields=["id"], condition=Q(loading=True), name="thread_loading"),
        ]

    def __str__(self) -> str:
        return self.title or self.key

    def get_absolute_url(self) -> str:
        return f"/threads/{self.pk}/"
