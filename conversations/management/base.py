from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, OperationalError, connection

from conversations.services.database import prepare_database


class DatabaseCommand(BaseCommand):
    """A command that works on a fresh data folder, and beside any other."""

    # The checks import every view, which takes longer than most commands do.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
        except DatabaseError as error:
            raise unusable(error) from error
        try:
            return super().execute(*args, **options)
        except OperationalError as error:
            raise unusable(error) from error

    def prepare(self) -> None:
        prepare_database()


def unusable(error: DatabaseError) -> CommandError:
    place = "that DATABASE_URL names" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
    reason = str(error).partition("\n")[0]
    return CommandError(f"Cannot use the database {place}: {reason}", returncode=2)
