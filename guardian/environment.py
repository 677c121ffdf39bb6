"""Reading the environment. A bad variable gets one line that names it, without a value that may be secret."""

import contextlib
import ipaddress
import os
import secrets
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured
from environ import Env

SQLITE = "django.db.backends.sqlite3"
POSTGRESQL = "django.db.backends.postgresql"
DEFAULT_PORTS = {"http": 80, "https": 443}
LOG_LEVELS = ("debug", "info", "warning", "error")


def variable(name: str) -> str:
    """An empty variable counts as unset, which is how compose files leave them."""
    return os.environ.get(name, "").strip()


def data_dir() -> Path:
    path = Path(variable("GUARDIAN_DATA_DIR") or platformdirs.user_data_dir("guardian")).expanduser().absolute()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"GUARDIAN_DATA_DIR: cannot use {path} as a folder: {error.strerror}.") from None
    if not os.access(path, os.W_OK | os.X_OK):
        raise ImproperlyConfigured(f"GUARDIAN_DATA_DIR: this user may not write to {path}.")
    return path


def public_url() -> str:
    """The origin as a browser writes it, or an empty string."""
    url = _url("GUARDIAN_URL", DEFAULT_PORTS, "https://guardian.example.com")
    if url is None:
        return ""
    if not url.hostname or url.path.strip("/") or url.query or url.fragment or "@" in url.netloc:
        raise ImproperlyConfigured("GUARDIAN_URL must be a host with no path, such as https://guardian.example.com.")
    try:
        host = url.hostname.encode("idna").decode()
    except UnicodeError:
        raise ImproperlyConfigured("GUARDIAN_URL does not hold a valid host name.") from None
    port = "" if url.port in (None, DEFAULT_PORTS[url.scheme]) else f":{url.port}"
    return f"{url.scheme}://{bracketed(host)}{port}"


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def database(folder: Path) -> dict[str, Any]:
    url = _url("DATABASE_URL", ("postgres", "postgresql", "sqlite"), "postgresql://user:password@host:5432/guardian")
    if url is None:
        return _sqlite(folder / "guardian.sqlite3")
    config: dict[str, Any] = Env.db_url_config(url.geturl())
    if url.scheme == "sqlite":
        if config["NAME"] == ":memory:" or not Path(config["NAME"]).parent.is_dir():
            raise ImproperlyConfigured("DATABASE_URL must name a file in a folder that exists, as sqlite:////a/b.db.")
        return _sqlite(Path(config["NAME"]).absolute())
    if not config["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end in the database's name, as in postgresql://host/guardian.")
    # Without these, a caller waits for minutes on a database that has gone away.
    prompt_failure = {"connect_timeout": 3, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 10_000}
    return config | {"OPTIONS": prompt_failure | config.get("OPTIONS", {})}


def secret_key(folder: Path, *, shared: bool) -> str:
    if given := variable("GUARDIAN_SECRET_KEY"):
        return given
    if shared:
        raise ImproperlyConfigured(
            "GUARDIAN_SECRET_KEY is required with PostgreSQL, and must be the same on every machine. "
            "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
        )
    path = folder / "secret"
    try:
        if not path.exists():
            create_secret(path, secrets.token_urlsafe(50))
        stored = path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use the secret in {path}: {error.strerror}.") from None
    if not stored:
        raise ImproperlyConfigured(f"{path} is empty. Restore it from a backup, or set GUARDIAN_SECRET_KEY.")
    return stored


def create_secret(path: Path, secret: str) -> None:
    """The file appears whole and private, and of several processes that try at once, the first wins."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secret)
        draft.flush()
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def redis_url() -> str:
    url = _url("REDIS_URL", ("redis", "rediss"), "redis://host:6379/0")
    if url and not (url.hostname and (url.path.strip("/") or "0").isdecimal()):
        raise ImproperlyConfigured("REDIS_URL must name a host and a database's number, as in redis://host:6379/0.")
    return url.geturl() if url else ""


def email_url() -> str:
    url = _url("EMAIL_URL", ("smtp", "smtps", "smtp+tls", "smtp+ssl"), "smtp+tls://user:password@host:587")
    if url and not url.hostname:
        raise ImproperlyConfigured("EMAIL_URL must name a host, as in smtp+tls://user:password@host:587.")
    return url.geturl() if url else ""


def trusted_proxies(default: str) -> list[str]:
    entries = (variable("GUARDIAN_TRUSTED_PROXIES") or default).replace(",", " ").split()
    try:
        return [str(ipaddress.ip_network(entry, strict=False)) for entry in entries]
    except ValueError:
        raise ImproperlyConfigured(
            "GUARDIAN_TRUSTED_PROXIES must list IP addresses or networks, as in 10.0.0.5,172.16.0.0/12."
        ) from None


def log_level() -> str:
    level = variable("GUARDIAN_LOG_LEVEL").lower() or "info"
    if level not in LOG_LEVELS:
        raise ImproperlyConfigured(f"GUARDIAN_LOG_LEVEL must be one of: {', '.join(LOG_LEVELS)}.")
    return level.upper()


def owner() -> tuple[str, str]:
    email, password = variable("GUARDIAN_OWNER_EMAIL"), os.environ.get("GUARDIAN_OWNER_PASSWORD", "")
    if bool(email) != bool(password):
        raise ImproperlyConfigured("Set both GUARDIAN_OWNER_EMAIL and GUARDIAN_OWNER_PASSWORD, or neither.")
    return email, password


def _sqlite(path: Path) -> dict[str, Any]:
    # Without secure_delete, erased text stays readable in the file's free pages.
    pragmas = {"journal_mode": "WAL", "synchronous": "NORMAL", "journal_size_limit": 2**26, "secure_delete": "ON"}
    init_command = ";".join(f"PRAGMA {name}={value}" for name, value in pragmas.items())
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": init_command}
    return {"ENGINE": SQLITE, "NAME": str(path), "OPTIONS": options}


def _url(name: str, schemes: Collection[str], example: str) -> SplitResult | None:
    if not (text := variable(name)):
        return None
    with contextlib.suppress(ValueError):
        url = urlsplit(text)
        if url.scheme in schemes and "://" in text and url.port != 0 and " " not in url.netloc:
            return url
    hint = " Write characters such as / # ? in a password percent-encoded." if "@" in text else ""
    raise ImproperlyConfigured(f"{name} must be an address such as {example}.{hint}")
