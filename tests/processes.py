"""Real Guardian processes on a scratch installation.

    with Site(tmp_path) as site:
        key = site.bot("companion", upstream_url=model.url)
        site.serve()
        site.request("POST", "/api/v1/check", key=key, json={"text": "Hello."})
        wait_until(lambda: site.sql("SELECT count(*) FROM conversations_message") == [(2,)])

A site uses the kind of database and broker that the test run does.
"""

import contextlib
import functools
import os
import re
import secrets
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

OWNER_EMAIL, OWNER_PASSWORD = "owner@example.com", "correct horse battery"
GUARDIAN = [sys.executable, "-m", "guardian"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)
    return value


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Process(subprocess.Popen):
    """A command that runs in the background. A web server has a `url` too."""

    def __init__(self, command, log_path, **options):
        self.log_path = log_path
        with log_path.open("ab") as log:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def children(self):
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
        return [int(pid) for pid, parent in map(str.split, table.splitlines()) if int(parent) == self.pid]

    def wait_for(self, pattern):
        def found():
            assert self.poll() is None, self.log
            return re.search(pattern, self.log)

        return wait_until(found)

    def crash(self):
        self.kill()
        self.wait()


@functools.cache
def prepared_database():
    """Migrating and hashing the owner's password take seconds, so sites on SQLite start from a copy."""
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), fresh=True, DATABASE_URL="") as site:
        site.run("backup", folder)
        return (site.data_dir / "guardian.sqlite3").read_bytes()


class Site:
    """An installation in a folder. Keywords are environment variables, and an empty one is unset."""

    def __init__(self, folder, *, fresh=False, **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data_dir = folder, folder / "data"
        self.processes, self.url = [], None
        self._cleanup = contextlib.ExitStack()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GUARDIAN_")}
        own = {
            "GUARDIAN_DATA_DIR": str(self.data_dir),
            "GUARDIAN_OWNER_EMAIL": OWNER_EMAIL,
            "GUARDIAN_OWNER_PASSWORD": OWNER_PASSWORD,
        }
        self.environment = inherited | own | variables
        self.on_postgresql = self.environment.get("DATABASE_URL", "").startswith("postgres")
        if self.on_postgresql:
            self.environment.setdefault("GUARDIAN_SECRET_KEY", secrets.token_hex(32))
            self._create_database()
        elif not (fresh or own.keys() & variables.keys() or self.data_dir.exists()):
            self.data_dir.mkdir(mode=0o700)
            (self.data_dir / "guardian.sqlite3").write_bytes(prepared_database())

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        for process in self.processes:
            children = process.children if process.poll() is None else []
            process.crash()
            for child in children:
                wait_until(lambda child=child: not is_running(child))
            if error_type:
                print(f"--- {process.log_path.name}\n{process.log[-6000:]}")
        self._cleanup.close()

    def run(self, *arguments, check=True, input=None, **variables):
        """Run a command to its end."""
        command = [*GUARDIAN, *map(str, arguments)]
        environment = self.environment | variables
        done = subprocess.run(
            command, env=environment, cwd=self.folder, input=input, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def bot(self, name="companion", **settings):
        """Create a bot, and return its API key."""
        return self.run("bot", name, *(f"--set={key}={value}" for key, value in settings.items())).stdout.split()[-1]

    def start(self, *arguments, **variables):
        """Start a command, such as "worker", "--beat"."""
        log_path = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        process = Process(
            [*GUARDIAN, *map(str, arguments)], log_path, env=self.environment | variables, cwd=self.folder
        )
        self.processes.append(process)
        return process

    def serve(self, command="serve", port=None, **variables):
        """Start `guardian serve` or `guardian web`, and wait until it takes requests."""
        port = port or free_port()
        server = self.start(command, "--port", port, **variables)
        server.url = self.url = f"http://127.0.0.1:{port}"
        server.wait_for("Guardian is running")
        return server

    def worker(self, *, beat=True):
        worker = self.start("worker", *["--beat"] * beat)
        worker.wait_for("The worker is ready")
        return worker

    def request(self, method, path, *, key=None, headers=None, **options):
        headers = (headers or {}) | ({"Authorization": f"Bearer {key}"} if key else {})
        return requests.request(method, self.url + path, headers=headers, timeout=60, allow_redirects=False, **options)

    def log_in(self):
        """A `requests` session of the owner's, which sends the CSRF token by itself."""
        session = requests.Session()
        session.get(f"{self.url}/login/")
        form = {
            "username": OWNER_EMAIL,
            "password": OWNER_PASSWORD,
            "csrfmiddlewaretoken": session.cookies["csrftoken"],
        }
        assert session.post(f"{self.url}/login/", form, allow_redirects=False).status_code == 302
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        return session

    def python(self, code):
        """Run code with the site's models imported, and return what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def sql(self, statement):
        if self.on_postgresql:
            database = psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        else:
            database = sqlite3.connect(self.data_dir / "guardian.sqlite3", timeout=30, isolation_level=None)
        with contextlib.closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def _create_database(self):
        server, name = urlsplit(self.environment["DATABASE_URL"]), f"guardian_site_{secrets.token_hex(6)}"

        def administer(statement):
            with psycopg.connect(server._replace(path="/postgres").geturl(), autocommit=True) as database:
                database.execute(statement)

        administer(f"CREATE DATABASE {name}")
        self._cleanup.callback(administer, f"DROP DATABASE {name} WITH (FORCE)")
        self.environment["DATABASE_URL"] = server._replace(path=f"/{name}").geturl()
