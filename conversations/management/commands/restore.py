from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand, Error
from conversations.management.commands.backup import summary
from conversations.services.backups import BackupError, restore


class Command(DatabaseCommand):
    help = "Fill a new installation from a backup. It may use the other kind of database, and another secret."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `guardian backup` wrote")

    def prepare(self) -> None:
        """The backup says which tables to build."""

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        try:
            counts = restore(path)
        except OSError as error:
            raise Error(f"Cannot read {path}: {error.strerror}.") from error
        except BackupError as error:
            raise Error(str(error)) from error
        self.stdout.write(f"Restored {summary(counts)}.")
