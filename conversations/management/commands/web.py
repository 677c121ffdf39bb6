import argparse
import contextlib
import errno
import gc
import os
import signal
import socket
import sys
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection
from django.urls import reverse

from conversations.management.base import DatabaseCommand, Error
from conversations.models import Outbox
from conversations.services.accounts import setup_token
from guardian.environment import bracketed

EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(DatabaseCommand):
    help = "Run the web server alone. The worker and beat must run elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", default=8000, type=port_number, help="0 picks a free one (default: %(default)s)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        # Uvicorn raises the signal again once it has stopped. That has to unwind the stack, and is no failure.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: sys.exit(0))
        with listen(host, port) as listener:
            local_host = "127.0.0.1" if host in EVERY_INTERFACE else bracketed(host)
            settings.ALLOWED_HOSTS.append(local_host)
            url = settings.GUARDIAN_URL or f"http://{local_host}:{listener.getsockname()[1]}"
            Outbox.change(dashboard_url=url)
            with self.companions(url):
                server = load_server()
                self.announce(url, exposed=host in EVERY_INTERFACE)
                connection.close()
                # What is loaded by now stays, and the collector need not walk it during a reply.
                gc.freeze()
                server.run([listener])

    def companions(self, url: str) -> contextlib.AbstractContextManager[None]:
        """Whatever runs for as long as the server does."""
        return contextlib.nullcontext()

    def announce(self, url: str, *, exposed: bool) -> None:
        # Also loads every view, so that the first request does not have to.
        login = reverse("login")
        if token := setup_token():
            link = url + reverse("setup", args=[token])
            self.stdout.write(f"Guardian is running. Create your login at this one-time link:\n\n    {link}\n\n")
        else:
            self.stdout.write(f"Guardian is running. Log in at {url}{login}")
        self.stdout.flush()
        if exposed and not settings.GUARDIAN_URL:
            self.stderr.write("To open the dashboard from another machine, set GUARDIAN_URL to its address.")


def port_number(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except UnicodeError:
        reason = "that is not a host name"
    except socket.gaierror as error:
        reason = str(error.strerror)
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        reason = "it is already in use. Pick another with --port" if in_use else os.strerror(error.errno or 0)
    raise Error(f"Cannot listen on {host} port {port}: {reason}.")


def load_server() -> uvicorn.Server:
    config = uvicorn.Config(
        "guardian.asgi:application",
        lifespan="on",
        ws="none",
        log_config=None,
        # Paths and queries hold phone numbers, search terms and one-time links.
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.TRUSTED_PROXIES),
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        # Longer than clients and proxies keep an idle connection, so that it is never closed under a request.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    config.load()
    return uvicorn.Server(config)
