import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from conversations.models import Bot
from conversations.models.fields import SecretField, cipher
from conversations.services.database import exclusively, migrate

from .archive import FORMAT, MANIFEST, BackupError, Manifest, member, models_after


def restore(path: Path) -> dict[str, int]:
    """Fill an installation that has no bots, with all of a backup or none. Return each model's number of rows."""
    try:
        with zipfile.ZipFile(path) as archive, exclusively():
            return _restore(archive)
    except (zipfile.BadZipFile, zlib.error, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise BackupError(f"{path} is damaged, or is not a backup of Guardian's.") from error


def _restore(archive: zipfile.ZipFile) -> dict[str, int]:
    manifest = _manifest(archive)
    if Bot._meta.db_table in connection.introspection.table_names() and Bot.objects.exists():
        raise BackupError("This installation already has bots. Restore into a new data folder or an empty database.")
    migrations = {(app, name) for app, name in manifest["migrations"]}
    models = models_after(MigrationExecutor(connection).loader, migrations)
    _build_schema(migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        saved = [model for model in models if member(model) in manifest["columns"]]
        counts = {model._meta.label: _load_table(archive, manifest, model) for model in saved}
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    migrate()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    return counts


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    manifest: Manifest = json.loads(archive.read(MANIFEST) if MANIFEST in archive.namelist() else "")
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise BackupError("This version of Guardian cannot read that file.")
    return manifest


def _build_schema(migrations: set[tuple[str, str]]) -> None:
    """Bring the tables to the backup's version. Later migrations then upgrade its rows as they would a live one's."""
    executor = MigrationExecutor(connection)
    if later := set(executor.loader.applied_migrations) - migrations:
        executor.migrate([(app, None) for app in {app for app, _ in later}])
    for migration in sorted(migrations, reverse=True):
        executor = MigrationExecutor(connection)
        if migration not in executor.loader.applied_migrations:
            executor.migrate([migration])


def _load_table(archive: zipfile.ZipFile, manifest: Manifest, model: type[Model]) -> int:
    by_name = {field.attname: field for field in model._meta.fields}
    fields = [by_name[name] for name in manifest["columns"][member(model)]]
    readers = [_reader(field, manifest["secret"]) for field in fields]

    def rows() -> Iterator[list[Any]]:
        with archive.open(member(model)) as lines:
            for line in lines:
                values = zip(readers, json.loads(line), strict=True)
                yield [None if value is None else read(value) for read, value in values]

    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    cursor: Any
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows():
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", rows())
    return model._base_manager.count()


def _reader(field: Field[Any, Any], secret: str) -> Callable[[Any], Any]:
    if isinstance(field, SecretField):
        # Saving encrypts it again, with this installation's secret.
        return lambda token: field.get_prep_value(token and cipher(secret).decrypt(token).decode())
    database = connections[DEFAULT_DB_ALIAS]
    return lambda value: field.get_db_prep_save(field.to_python(value), database)
