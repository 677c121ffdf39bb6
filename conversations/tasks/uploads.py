from celery import shared_task

from conversations.services import importing, uploads
from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep


@shared_task(name="load_upload")
def load_upload(upload_id: int) -> None:
    uploads.load_upload(upload_id)


@shared_task(name="tidy_imports")
def tidy_imports() -> None:
    importing.clear_abandoned_loads()
    for upload in uploads.expired_uploads():
        uploads.delete_upload(upload)


@on_sweep
def nudge_imports() -> None:
    for upload_id in uploads.due_uploads().values_list("pk", flat=True):
        nudge("load_upload", upload_id)
    if importing.abandoned_loads().exists() or uploads.expired_uploads().exists():
        nudge("tidy_imports")
