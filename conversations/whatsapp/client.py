"""Calls to Twilio. Its SDK takes a third of a second to load, so only a process that calls it does."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

lazy from twilio.base.exceptions import TwilioRestException, TwilioServiceException
lazy from twilio.http.http_client import TwilioHttpClient
lazy from twilio.rest import Client
lazy from urllib3.exceptions import ConnectTimeoutError

from conversations.models import Bot, Chunk
from conversations.whatsapp import failures
from guardian.text import storable

LIVE_URL = "https://api.twilio.com"
SEND_SECONDS = 10
# The user waits for their answer while the log is read.
LOG_SECONDS = 3
PAGE_SIZE = 50

Status = Chunk.Status

STATUSES = {
    "accepted": Status.ACCEPTED,
    "queued": Status.ACCEPTED,
    "sending": Status.ACCEPTED,
    "sent": Status.SENT,
    "delivered": Status.DELIVERED,
    "read": Status.READ,
    "undelivered": Status.FAILED,
    "failed": Status.FAILED,
    "canceled": Status.FAILED,
}


@dataclass(frozen=True)
class Report:
    """What became of a chunk. PENDING means that it surely did not go, and may be tried again."""

    status: Chunk.Status
    sid: str = ""
    error: str = ""

    @classmethod
    def of(cls, status: Chunk.Status, sid: str = "", code: int | None = None, detail: str = "") -> Report:
        if status != Status.FAILED:
            return cls(status, sid)
        error = storable(failures.explain(code, detail))
        return cls(Status.PENDING, "", error) if code in failures.RATE_LIMITS else cls(status, sid, error)


@dataclass(frozen=True)
class Logged:
    sid: str
    body: str
    media: int
    at: datetime | None


class LogUnavailable(Exception):
    pass


def send(bot: Bot, *, sender: str, to: str, body: str, callback: str) -> Report:
    try:
        made = _client(bot, SEND_SECONDS).messages.create(from_=sender, to=to, body=body, status_callback=callback)
    except (TwilioRestException, TwilioServiceException) as error:
        if error.status >= 500:
            return Report(Status.UNKNOWN, error=f"Twilio answered with an error of its own ({error.status}).")
        code = failures.code_of(error.status, error.code)
        return Report.of(Status.FAILED, code=code, detail=getattr(error, "msg", None) or str(error))
    except (OSError, ValueError) as error:
        # urllib3 files every failure to connect under this, and then nothing has been sent.
        if error.args and isinstance(getattr(error.args[0], "reason", None), ConnectTimeoutError):
            return Report(Status.PENDING, error="Twilio could not be reached.")
        return Report(Status.UNKNOWN, error="Twilio gave no usable answer.")
    return Report.of(STATUSES.get(made.status, Status.ACCEPTED), made.sid or "", made.error_code)


def received(bot: Bot, *, sender: str, to: str) -> Iterator[Logged]:
    """What Twilio's log holds of a user's messages, newest first. Pages are fetched as they are needed."""
    try:
        for entry in _client(bot, LOG_SECONDS).messages.stream(from_=sender, to=to, page_size=PAGE_SIZE):
            # Checked again here, since a slip would put the bot's own chunks or a stranger's text in the thread.
            if (entry.direction, entry.from_, entry.to) == ("inbound", sender, to):
                at = entry.date_sent or entry.date_created
                yield Logged(entry.sid, entry.body or "", int(entry.num_media or 0), at)
    # The SDK does not check a page's shape, so an odd one can raise anything.
    except Exception as error:
        raise LogUnavailable(type(error).__name__) from error


def _client(bot: Bot, timeout: float) -> Any:
    # A kept connection that has gone stale would make a send's result unknown.
    http = TwilioHttpClient(pool_connections=False, timeout=timeout)
    client = Client(bot.twilio_account_sid, bot.twilio_auth_token, http_client=http)
    client.api.base_url = (bot.twilio_base_url or LIVE_URL).rstrip("/")
    if bot.twilio_base_url:
        # TWILIO_EDGE and TWILIO_REGION would rewrite the host.
        client.edge = client.region = None
    return client
