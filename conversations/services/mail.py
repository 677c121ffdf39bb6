"""Sending email through the server that is set in the dashboard, or else in EMAIL_URL."""

import contextlib
import smtplib
import socket
import ssl
from dataclasses import dataclass, field
from email.policy import SMTP
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.mail import EmailMultiAlternatives
from django.core.mail.backends.smtp import EmailBackend
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac

from conversations.models.alerts import AlertSettings, Outbox, addresses_in
from conversations.queries.installation import installation
from guardian.text import storable

Security = AlertSettings.Security

TIMEOUT_SECONDS = 10
# Until a web server has started.
DEFAULT_URL = "http://127.0.0.1:8000"
USUAL_PORTS = {Security.STARTTLS: 587, Security.TLS: 465, Security.NONE: 25}
SCHEMES = {"smtp": Security.NONE, "smtp+tls": Security.STARTTLS, "smtps": Security.TLS, "smtp+ssl": Security.TLS}


class MailError(Exception):
    """The email did not go out. The message says why, in words for the owner."""


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security
    username: str = ""
    password: str = field(default="", repr=False)
    sender: str = ""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @classmethod
    def from_url(cls, url: str) -> Server:
        parts = urlsplit(url)
        security = SCHEMES[parts.scheme]
        # Libraries disagree on what these schemes mean, and the two standard ports leave no doubt.
        security = {465: Security.TLS, 587: Security.STARTTLS}.get(parts.port or 0, security)
        return cls(
            host=parts.hostname or "",
            port=parts.port or USUAL_PORTS[security],
            security=security,
            username=unquote(parts.username or ""),
            password=unquote(parts.password or ""),
            sender=parse_qs(parts.query.replace("+", "%2B")).get("from", [""])[0],
        )

    def backend(self) -> EmailBackend:
        # Not in the MAILERS setting, since the owner can change the server while Guardian runs.
        return EmailBackend(
            alias="guardian",
            host=self.host,
            port=self.port,
            username=self.username,
            password=self.password,
            use_tls=self.security == Security.STARTTLS,
            use_ssl=self.security == Security.TLS,
            timeout=TIMEOUT_SECONDS,
        )


def server() -> Server | None:
    own = installation()
    if own.smtp_host:
        security = Security(own.smtp_security)
        port = own.smtp_port or USUAL_PORTS[security]
        return Server(own.smtp_host, port, security, own.smtp_username, own.smtp_password)
    return environment_server()


def environment_server() -> Server | None:
    return Server.from_url(settings.EMAIL_URL) if settings.EMAIL_URL else None


def connection() -> EmailBackend | None:
    """A Django mail backend for the server, or None if none is set."""
    found = server()
    return found.backend() if found else None


def dashboard_url() -> str:
    """What the links in an email begin with."""
    return settings.GUARDIAN_URL or Outbox.load().dashboard_url or DEFAULT_URL


def recipients() -> list[str]:
    owners = get_user_model().objects.filter(is_active=True, is_superuser=True).exclude(email="").order_by("pk")
    return addresses_in(installation().alert_recipients) or list(owners.values_list("email", flat=True))


def sender() -> str:
    """Providers refuse a sender that is not the account's own, so this is never an invented address if avoidable."""
    found = server()
    choices = [installation().mail_from, *([found.sender, found.username] if found else []), *recipients()]
    return next((choice for choice in choices if "@" in choice), "guardian@localhost")


def send(subject: str, template: str, context: dict[str, Any], *, key: str) -> str:
    """Email the recipients, or raise MailError. Returns a warning if the server refused only some of them.

    The key makes the Message-ID, so that an inbox can drop the copy sent after a crash at the last moment.
    """
    found, to = server(), recipients()
    if found is None:
        raise MailError("No mail server is set.")
    if not to:
        raise MailError("There is nobody to send to. Add a recipient.")
    backend = found.backend()
    try:
        source = sender()
        envelope, *addresses = map(backend.prep_address, [source, *to])
        message_id = f"<{salted_hmac('email', key, algorithm='sha256').hexdigest()[:40]}@{envelope.split('@')[-1]}>"
        message = _compose(subject, template, context, source=source, to=to, message_id=message_id)
        backend.open()
        assert backend.connection is not None
        # Django's own send would hide the recipients that were refused.
        refused = backend.connection.sendmail(envelope, addresses, message)
    except (OSError, ValueError) as error:
        raise MailError(storable(_explain(error, found))) from error
    finally:
        # Once the server has taken the email, a rude goodbye is no reason to send it again.
        with contextlib.suppress(OSError):
            backend.close()
    return storable(_refusals(refused)) if refused else ""


def _compose(
    subject: str, template: str, context: dict[str, Any], *, source: str, to: list[str], message_id: str
) -> bytes:
    context = {"base_url": dashboard_url(), "subject": subject} | context
    with timezone.override(installation().zone):
        text, html = (render_to_string(f"emails/{template}.{suffix}", context) for suffix in ("txt", "html"))
    headers = {
        "Message-ID": message_id,
        # Keeps out-of-office replies away.
        "Auto-Submitted": "auto-generated",
    }
    named_source = source if "<" in source else f"Guardian <{source}>"
    email = EmailMultiAlternatives(f"[Guardian] {subject}", text, named_source, to, headers=headers)
    email.attach_alternative(html, "text/html")
    return email.message(policy=SMTP).as_bytes()


def _explain(error: Exception, server: Server) -> str:
    # smtplib reports a time-out as a lost connection.
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return f"{server} did not answer within {TIMEOUT_SECONDS} seconds. Check the port and the encryption."
    match error:
        case smtplib.SMTPAuthenticationError():
            return f"{server} refused the user name or password: {_answer(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPRecipientsRefused():
            return _refusals(error.recipients)
        case smtplib.SMTPSenderRefused():
            return f"{server} refused the sender {error.sender}: {_answer(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPResponseException():
            return f"{server} refused the email: {_answer(error.smtp_code, error.smtp_error)}"
        case ssl.SSLCertVerificationError():
            return f"The certificate of {server} is not trusted: {error.verify_message}."
        case ssl.SSLError() | smtplib.SMTPNotSupportedError() | smtplib.SMTPServerDisconnected():
            return f"Could not talk to {server}. Check the port and the encryption. ({error})"
        case socket.gaierror():
            return f"The name {server.host} could not be looked up."
        case ConnectionRefusedError():
            return f"{server} refused the connection."
        case UnicodeEncodeError():
            return "The user name and password can only hold ASCII characters."
    return f"Could not send through {server}: {error}"


def _refusals(refused: dict[str, tuple[int, bytes]]) -> str:
    return " ".join(f"The server refused {address}: {_answer(*answer)}" for address, answer in refused.items())


def _answer(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
