"""A stand-in for Twilio on loopback: its Messages API, and the signed requests that it makes to a webhook."""

import base64
import hmac
import json
import secrets
import socket
import threading
from collections import deque
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

ACCOUNT, TOKEN = "AC" + "0" * 32, "stand-in token"
BOT, USER = "whatsapp:+15550199", "whatsapp:+15550100"
MESSAGES = f"/2010-04-01/Accounts/{ACCOUNT}/Messages.json"


def signature(url, form, token=TOKEN):
    signed = url + "".join(name + value for name, value in sorted(form.items()))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


class TwilioServer(ThreadingHTTPServer):
    """Each send takes the next of `script`: None to accept, (status, code) to refuse, "drop" to accept and hang up
    without an answer, or a function that is called once the message is accepted and before the answer goes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"twilio_account_sid": ACCOUNT, "twilio_auth_token": TOKEN, "twilio_base_url": self.url}
        self.script, self.log, self.sent = deque(), [], []
        # A function that is given the handler, and answers in place of the log.
        self.pages_read, self.broken_log = 0, None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will(self, *answers):
        self.script.extend(answers)

    def add(self, body, *, sender=USER, to=BOT, at=None, media=0):
        """Put a message in the log."""
        date = format_datetime(at or datetime.now(UTC))
        entry = {
            "sid": "SM" + secrets.token_hex(16),
            "from": sender,
            "to": to,
            "body": body,
            "num_media": str(media),
            "direction": "outbound-api" if sender == BOT else "inbound",
            "status": "queued" if sender == BOT else "received",
            "date_created": date,
            "date_sent": None if sender == BOT else date,
        }
        self.log.append(entry)
        return entry

    def incoming(self, body, *, sender=USER, **fields):
        """Log a user's message, and return the form that the webhook gets."""
        entry = self.add(body, sender=sender)
        form = {"MessageSid": entry["sid"], "From": sender, "To": BOT, "Body": body, "NumMedia": "0"}
        return form | {"AccountSid": ACCOUNT, "SmsStatus": "received"} | fields

    @property
    def bodies(self):
        return [message["Body"] for message in self.sent]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self._refused():
            return
        answer = self.server.script.popleft() if self.server.script else None
        if len(form["Body"].encode("utf-16-le")) > 2 * 1600:
            answer = (400, 21617)
        if isinstance(answer, tuple):
            self._fail(*answer)
            return
        entry = self.server.add(form["Body"], sender=form["From"], to=form["To"])
        self.server.sent.append(form | {"MessageSid": entry["sid"]})
        if (answer() if callable(answer) else answer) != "drop":
            self.answer(201, entry)

    def do_GET(self):
        if self._refused():
            return
        if self.server.broken_log:
            self.server.broken_log(self)
            return
        self.server.pages_read += 1
        query = dict(parse_qsl(urlsplit(self.path).query))
        found = [
            entry for entry in self.server.log[::-1] if (entry["from"], entry["to"]) == (query["From"], query["To"])
        ]
        page, size = int(query.get("Page", 0)), int(query.get("PageSize", 50))
        following = f"{MESSAGES}?{urlencode(query | {'Page': page + 1})}" if len(found) > (page + 1) * size else None
        self.answer(200, {"messages": found[page * size :][:size], "page": page, "next_page_uri": following})

    def log_message(self, *_):
        pass

    def _refused(self):
        expected = "Basic " + base64.b64encode(f"{ACCOUNT}:{TOKEN}".encode()).decode()
        if refused := (self.headers["Authorization"], urlsplit(self.path).path) != (expected, MESSAGES):
            self._fail(401, 20003)
        return refused

    def _fail(self, status, code):
        self.answer(status, {"code": code, "message": "Refused by the stand-in", "status": status})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="session")
def closed_url():
    """A loopback port that is ours, and takes no connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(autouse=True)
def _no_live_twilio(monkeypatch, closed_url):
    monkeypatch.setattr("conversations.whatsapp.client.LIVE_URL", closed_url)
    monkeypatch.delenv("TWILIO_EDGE", raising=False)
    monkeypatch.delenv("TWILIO_REGION", raising=False)


@pytest.fixture
def twilio():
    with TwilioServer() as server:
        yield server
