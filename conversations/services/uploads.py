"""An uploaded log's way: into the database, to a worker, and back to its owner if there is something to ask."""

import tempfile
import time
from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from typing import IO, Any, cast

from django.db.models import F, QuerySet
from django.utils import timezone

from conversations.models import Bot, Upload, UploadPart
from conversations.queries.installation import installation
from conversations.services.importing import load_log
from conversations.services.leases import hold, unclaimed
from conversations.services.nudges import nudge
from guardian import logs
from guardian.text import storable, storable_json

State = Upload.State
MAX_TRIES = 3
SENDERS_OFFERED = 200
REPORT_SECONDS = 0.5
# A file's name and its senders' names say who the chat was with, so they are not kept for long.
KEPT_FOR = timedelta(days=1)


def receive(bot: Bot, name: str, file: IO[bytes]) -> Upload:
    upload = Upload.objects.create(bot=bot, name=storable(name[: Upload.NAME_CHARS]), size=0)
    while data := file.read(UploadPart.BYTES):
        UploadPart.objects.create(upload=upload, data=data)
        upload.size += len(data)
    upload.state = State.WAITING
    upload.save()
    nudge("load_upload", upload.pk)
    return upload


def answer(upload: Upload, choice: str) -> None:
    field = "assistant" if upload.state == State.NEEDS_ASSISTANT else "date_order"
    Upload.objects.filter(pk=upload.pk, state=upload.state).update(
        **{field: choice}, state=State.WAITING, question=None, tries=0
    )
    nudge("load_upload", upload.pk)


def delete_upload(upload: Upload) -> None:
    """This also stops a load that is under way. The threads that it has stored stay."""
    Upload.objects.filter(pk=upload.pk).update(state=State.FAILED)
    _delete_parts(upload.pk)
    Upload.objects.filter(pk=upload.pk).delete()


def due_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(unclaimed(), state__in=(State.WAITING, State.LOADING))


def expired_uploads() -> QuerySet[Upload]:
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    return old.exclude(state__in=(State.WAITING, State.LOADING))


def load_upload(upload_id: int) -> None:
    """Loading is idempotent, so the work of a worker that died is simply begun again."""
    row = Upload.objects.filter(pk=upload_id)
    with hold(row) as held:
        due = row.filter(state__in=(State.WAITING, State.LOADING))
        if not held or not due.update(state=State.LOADING, tries=F("tries") + 1):
            return
        try:
            result = _outcome(row.select_related("bot").get())
        except Upload.DoesNotExist:
            return
        if result["state"] in (State.DONE, State.FAILED):
            result["assistant"] = ""
        due.update(**result)
        if result["state"] in (State.DONE, State.FAILED):
            _delete_parts(upload_id)


def _outcome(upload: Upload) -> dict[str, Any]:
    if upload.tries > MAX_TRIES:
        cause = f"The worker stopped {MAX_TRIES} times while it loaded this file. Its log may say why."
        return {"state": State.FAILED, "error": cause}
    order = cast(logs.DateOrder, upload.date_order) if upload.date_order else None
    options = logs.Options(upload.assistant, order, installation().zone)
    try:
        with tempfile.TemporaryFile() as file:
            for part in _part_ids(upload.pk):
                file.writelines(UploadPart.objects.filter(pk=part).values_list("data", flat=True))
            if file.tell() != upload.size:
                raise Upload.DoesNotExist
            summary = load_log(file, upload.bot, options, report=_Progress(upload.pk))
    except logs.UnknownAssistant as error:
        senders = [list(sender) for sender in error.senders.most_common(SENDERS_OFFERED)]
        return {"state": State.NEEDS_ASSISTANT, "question": storable_json(senders)}
    except logs.AmbiguousDates as error:
        return {"state": State.NEEDS_DATE_ORDER, "question": error.example}
    except logs.LogError as error:
        return {"state": State.FAILED, "error": storable(f"{str(error)[0].upper()}{str(error)[1:]}.")}
    return {"state": State.DONE, "summary": asdict(summary)}


class _Progress:
    def __init__(self, upload_id: int) -> None:
        self._row = Upload.objects.filter(pk=upload_id, state=State.LOADING)
        self._reported_at = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._reported_at >= REPORT_SECONDS:
            self._reported_at = time.monotonic()
            if not self._row.update(turns_done=done, turns_total=total):
                raise Upload.DoesNotExist


def _part_ids(upload_id: int) -> Iterable[int]:
    return list(UploadPart.objects.filter(upload=upload_id).order_by("pk").values_list("pk", flat=True))


def _delete_parts(upload_id: int) -> None:
    for part in _part_ids(upload_id):
        UploadPart.objects.filter(pk=part).delete()
