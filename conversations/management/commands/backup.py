from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection
from django.utils import timezone

from conversations.management.base import DatabaseCommand, Error
from conversations.models import Bot
from conversations.services.backups import BackupError, back_up
from conversations.services.database import exclusively
from guardian.logs.terminal import count


class Command(DatabaseCommand):
    help = "Save the database and the secret in one file. This is safe while Guardian is serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a new file, or a folder to put a dated one in")

    def prepare(self) -> None:
        # A backup made just before an upgrade must not be what upgrades the database.
        with exclusively():
            is_new = Bot._meta.db_table not in connection.introspection.table_names()
        if is_new:
            super().prepare()

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"guardian-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if path.exists():
            raise Error(f"{path} already exists. Name a new file.")
        try:
            counts = back_up(path)
        except OSError as error:
            raise Error(f"Cannot write {path}: {error.strerror}.") from error
        except BackupError as error:
            raise Error(str(error)) from error
        self.stdout.write(f"Saved {summary(counts)} to {path}")


def summary(counts: dict[str, int]) -> str:
    totals = {name: counts[f"conversations.{name.title()}"] for name in ("bot", "thread", "message")}
    return ", ".join(count(total, name) for name, total in totals.items())
