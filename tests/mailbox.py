"""A real SMTP server on loopback."""

import asyncio
import email
import email.policy
import socket

import pytest
from aiosmtpd.controller import Controller

from tests.processes import free_port


class Mailbox:
    def __init__(self, **options):
        self.port, self.options, self.controller = free_port(), options, None
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.emails, self.envelopes = [], []
        self.refused = set()
        # While false, the server sits on each email without taking it.
        self.answering, self.offered = True, 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        name = socket.gethostname()
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname=name, **self.options)
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.offered += 1
        while not self.answering:
            await asyncio.sleep(0.05)
        self.envelopes.append(envelope)
        self.emails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def subjects(self):
        return [message["Subject"] for message in self.emails]

    def text(self, index=-1):
        return self.emails[index].get_body(["plain"]).get_content()

    def html(self, index=-1):
        return self.emails[index].get_body(["html"]).get_content()


@pytest.fixture
def mailbox(settings, owner):
    with Mailbox() as mailbox:
        settings.EMAIL_URL, settings.GUARDIAN_URL = mailbox.url, "https://guardian.example.com"
        yield mailbox
