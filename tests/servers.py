"""Throwaway PostgreSQL and Redis servers, which a test may stop, hang or restart.

`python -m tests.servers COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to a fresh pair.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.processes import free_port, wait_until


def find(program):
    """Debian keeps PostgreSQL's server programs off the path."""
    return shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"), default=None)


class Server:
    program = ""
    stop_signal = signal.SIGKILL
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix=f"guardian-{self.program}-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.create()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def create(self):
        pass

    def start(self):
        self.process = self.spawn(self.program, *self.arguments())
        wait_until(self.is_up)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            self.ping()
        except psycopg.OperationalError, redis.ConnectionError:
            return False
        return True

    def spawn(self, program, *arguments):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [find(program), *arguments], cwd=self.folder, user=self.user, stdout=log, stderr=log
            )


class PostgreSQL(Server):
    program = "postgres"
    # An immediate shutdown: connections are cut, and the next start recovers as from a crash.
    stop_signal = signal.SIGQUIT

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def create(self):
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        assert self.spawn("initdb", *options, "data").wait() == 0, (self.folder / "log").read_text()

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def ping(self):
        psycopg.connect(self.url).close()


class Redis(Server):
    program = "redis-server"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def client(self):
        return redis.Redis.from_url(self.url)

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def ping(self):
        self.client.ping()


if __name__ == "__main__":
    with PostgreSQL() as database, Redis() as broker:
        urls = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
