import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from conversations.models import Installation, Outbox
from conversations.services import mail
from tests.mailbox import Mailbox

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def tls(tmp_path, monkeypatch, owner):
    """A server's TLS context, with a certificate that this process trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def check_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"me@example.com", b"p@ss/word"), handled=False)


def send():
    return mail.send("Hello", "test", {}, key="one")


def test_it_logs_in_over_starttls_and_sends_as_the_account(settings, tls):
    with Mailbox(tls_context=tls, require_starttls=True, auth_required=True, authenticator=check_password) as server:
        settings.EMAIL_URL = f"smtp+tls://me%40example.com:p%40ss%2Fword@127.0.0.1:{server.port}"
        send()
    assert server.emails[0]["From"] == "Guardian <me@example.com>"


def test_a_wrong_password_is_named_and_not_shown(settings, tls):
    with Mailbox(tls_context=tls, authenticator=check_password) as server:
        settings.EMAIL_URL = f"smtp+tls://me:hunter2@127.0.0.1:{server.port}"
        with pytest.raises(mail.MailError, match="refused the user name or password") as failure:
            send()
    assert "hunter2" not in str(failure.value)


def test_it_sends_over_tls_but_not_to_an_untrusted_server(settings, tls, monkeypatch):
    with Mailbox(ssl_context=tls) as server:
        settings.EMAIL_URL = f"smtp+ssl://127.0.0.1:{server.port}"
        send()
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(mail.MailError, match="not trusted"):
            send()
    assert len(server.emails) == 1


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_it_never_falls_back_to_plain_text(settings, mailbox, scheme):
    settings.EMAIL_URL = f"{scheme}://127.0.0.1:{mailbox.port}"
    with pytest.raises(mail.MailError, match="Check the port and the encryption"):
        send()


def test_a_silent_server_times_out(mailbox, monkeypatch):
    monkeypatch.setattr(mail, "TIMEOUT_SECONDS", 0.2)
    mailbox.answering = False
    with pytest.raises(mail.MailError, match="did not answer"):
        send()


def test_the_dashboards_server_comes_before_the_environments(mailbox):
    with Mailbox() as own:
        Installation(pk=1, smtp_host="127.0.0.1", smtp_port=own.port, smtp_security="none").save()
        send()
    assert (len(own.emails), mailbox.emails) == (1, [])


def test_a_second_copy_has_the_same_message_id(mailbox):
    send()
    send()
    assert len({message["Message-ID"] for message in mailbox.emails}) == 1


def test_names_and_domains_need_not_be_ascii(settings, mailbox):
    settings.EMAIL_URL += "?from=Wächter <bot@bücher.example>"
    mail.send("店員: Fallback", "test", {}, key="one")
    [message] = mailbox.emails
    assert mailbox.envelopes[0].mail_from == "bot@xn--bcher-kva.example"
    assert (message["Subject"], message["From"]) == ("[Guardian] 店員: Fallback", "Wächter <bot@xn--bcher-kva.example>")
    assert message["Message-ID"].endswith("@xn--bcher-kva.example>")


def test_the_url_can_name_the_sender(settings, mailbox):
    settings.EMAIL_URL += "?from=bot+alerts@example.com"
    send()
    assert mailbox.envelopes[0].mail_from == "bot+alerts@example.com"


@pytest.mark.parametrize(
    ("url", "port", "security"),
    [
        ("smtp://host", 25, "none"),
        ("smtp://host:587", 587, "starttls"),
        ("smtp+tls://host", 587, "starttls"),
        ("smtps://host", 465, "tls"),
        ("smtps://host:587", 587, "starttls"),
        ("smtp+tls://host:465", 465, "tls"),
    ],
)
def test_urls_mean_what_people_expect(url, port, security):
    assert mail.Server.from_url(url) == mail.Server("host", port, security)


def test_a_worker_without_a_public_address_links_to_where_the_web_server_started(mailbox, settings):
    settings.GUARDIAN_URL = ""
    Outbox.change(dashboard_url="http://127.0.0.1:9321")
    mail.send("Test email", "test", {}, key="test")
    assert "http://127.0.0.1:9321/alerts/" in mailbox.text()
