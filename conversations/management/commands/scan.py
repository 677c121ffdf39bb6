import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from guardian import logs
from guardian.logs import scan


class Command(BaseCommand):
    help = scan.DESCRIPTION
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        scan.add_arguments(parser)

    def handle(self, *, files: list[str], **given: Any) -> None:
        options = logs.Options(given["assistant"], given["date_order"])
        sys.exit(scan.run(files, options, kind=given["kind"], as_json=given["json"]))
