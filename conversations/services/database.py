"""Getting the database ready, from any number of processes at once."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from conversations.models import Bot, Installation
from conversations.services.accounts import create_owner_from_environment

ADVISORY_LOCK = int.from_bytes(b"guardian")


def prepare_database() -> None:
    with exclusively():
        migrate()
        # Loading these decrypts their keys, so that a wrong secret stops the start and not a later reply.
        Installation.load()
        list(Bot.objects.all())
        create_owner_from_environment()


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if any(
        app == "conversations" for app, _ in executor.loader.applied_migrations.keys() - executor.loader.graph.nodes
    ):
        raise ImproperlyConfigured("A newer Guardian has upgraded this database. Install that version to use it.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextlib.contextmanager
def exclusively() -> Iterator[None]:
    """Wait for other processes that are preparing the database. Either lock goes when its process dies."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
    else:
        path = Path(connection.settings_dict["NAME"])
        with path.with_name(f"{path.name}.lock").open("a") as lock:
            locks.lock(lock, locks.LOCK_EX)
            # SQLite would create it readable by everyone.
            if not path.exists():
                path.touch(mode=0o600)
            yield
