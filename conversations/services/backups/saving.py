import base64
import contextlib
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, TextField
from django.db.models.functions import Cast

from conversations.models.fields import SecretField

from .archive import FORMAT, MANIFEST, PASSING, Manifest, member, models_after

# Few, since a row may be a megabyte of an upload.
ROWS_AT_ONCE = 100


def back_up(path: Path) -> dict[str, int]:
    """Write everything as it stood at one moment, while others go on writing. Return each model's number of rows."""
    # `path` never holds half a backup. It is renamed into place, since USB drives and shares may have no hard links.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
                counts = _write(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)
    return counts


def _write(archive: zipfile.ZipFile) -> dict[str, int]:
    loader = MigrationLoader(connection)
    applied = list(loader.applied_migrations)
    models = [model for model in models_after(loader, applied) if model._meta.label not in PASSING]
    manifest = Manifest(
        format=FORMAT,
        secret=str(settings.SECRET_KEY),
        migrations=[list(migration) for migration in applied],
        columns={member(model): [field.attname for field in model._meta.fields] for model in models},
    )
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return {model._meta.label: _write_table(archive, model) for model in models}


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> int:
    # The cast keeps a secret encrypted.
    columns = [Cast(f.name, TextField()) if isinstance(f, SecretField) else f.attname for f in model._meta.fields]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_AT_ONCE)
    encode = json.JSONEncoder(ensure_ascii=False, default=_as_text).encode
    count = 0
    with io.TextIOWrapper(archive.open(member(model), "w", force_zip64=True), "utf-8") as lines:
        for row in rows:
            lines.write(f"{encode(row)}\n")
            count += 1
    return count


def _as_text(value: object) -> str:
    """The form that a field's `to_python` reads. Django's own encoder would drop microseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # `atomic` would take the write lock, and stop every send.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
