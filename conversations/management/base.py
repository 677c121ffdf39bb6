from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, OperationalError, connection

from conversations.services.database import prepare_database
from guardian.logs.terminal import utf8_output


class Error(CommandError):
    """One line on standard error, after this class's name, and the exit code for bad input."""

    def __init__(self, message: str) -> None:
        super().__init__(message, returncode=2)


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
            with utf8_output():
                return super().execute(*args, **options)
        except OperationalError as error:
            raise unusable(error) from error

    def prepare(self) -> None:
        prepare_database()


def unusable(error: DatabaseError) -> Error:
    place = "that DATABASE_URL names" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
    reason = str(error).partition("\n")[0]
    return Error(f"Cannot use the database {place}: {reason}")
