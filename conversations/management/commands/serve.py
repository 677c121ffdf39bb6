import contextlib
import os
import sys

from conversations.management.commands import web
from guardian.background.supervisor import supervised


class Command(web.Command):
    help = "Run all of Guardian: the web server, a Celery worker and beat."

    def companions(self, url: str) -> contextlib.AbstractContextManager[None]:
        # -P keeps the working folder off the import path. The address is for links in emails.
        command = [sys.executable, "-P", "-m", "guardian", "worker", "--beat", "--supervised"]
        return supervised("worker", command, os.environ | {"GUARDIAN_URL": url})
