from django.db import models
from django.utils import timezone

from .leases import Leased


class Transcript(models.Model):
    """What has been loaded of one conversation, as keyed digests. It holds no text, and it outlives erasure."""

    MARK_BYTES = 8
    OPENING_BYTES = 32 * MARK_BYTES

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="transcripts", db_index=False)
    # Null once the thread is erased.
    thread = models.ForeignKey("Thread", models.SET_NULL, null=True, related_name="transcripts")
    # The thread's last position when the load ended. Whatever stands after it came by another way.
    last_position = models.BigIntegerField(default=0)
    # Of the conversation's id if its turns have ids too, and otherwise the last mark.
    digest = models.BigIntegerField()
    # The first marks again, few enough for an index. Empty where the turns have ids.
    opening = models.BinaryField()
    # One for each turn: of its id, or else of the whole transcript up to it.
    marks = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["bot", "digest"], name="transcript_digest"),
            # Finds the transcripts that start with a shorter one.
            models.Index(fields=["bot", "opening"], name="transcript_opening"),
        ]

    def __str__(self) -> str:
        return f"transcript {self.pk}"


class ImportLock(Leased):
    """A bot loads one log at a time, or two loads of the same log would each take it for new."""

    bot = models.OneToOneField("Bot", models.CASCADE, primary_key=True, related_name="import_lock")
    taken_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"import lock of bot {self.pk}"


class Upload(Leased):
    """A log on its way from the upload page to a worker, which may run on another machine."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        LOADING = "loading"
        NEEDS_ASSISTANT = "needs_assistant", "Needs an answer"
        NEEDS_DATE_ORDER = "needs_date_order", "Needs an answer"
        DONE = "done", "Loaded"
        FAILED = "failed", "Not loaded"

    NAME_CHARS = 200

    bot = models.ForeignKey("Bot", models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=NAME_CHARS)
    size = models.BigIntegerField()
    state = models.CharField(max_length=16, choices=State, default=State.RECEIVING)
    created_at = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)

    # What the owner may choose from: senders with their counts, or one date as written.
    question = models.JSONField(null=True)
    assistant = models.TextField(blank=True)
    date_order = models.CharField(max_length=3, blank=True)

    turns_done = models.BigIntegerField(default=0)
    # Zero until the whole file has been checked.
    turns_total = models.BigIntegerField(default=0)
    summary = models.JSONField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/upload/{self.pk}/"

    @property
    def under_way(self) -> bool:
        return self.state in (self.State.RECEIVING, self.State.WAITING, self.State.LOADING)

    @property
    def asking(self) -> bool:
        return self.state in (self.State.NEEDS_ASSISTANT, self.State.NEEDS_DATE_ORDER)


class UploadPart(models.Model):
    """A piece of an upload's bytes, in the order of the ids. It is deleted once the upload is loaded or has failed."""

    BYTES = 1024 * 1024

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"part of upload {self.upload_id}"
