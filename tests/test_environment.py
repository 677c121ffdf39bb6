import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from guardian import environment
from tests.processes import Site


@pytest.fixture(autouse=True)
def _nothing_set(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GUARDIAN_") or name.endswith("_URL")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://root:hunter2@127.0.0.1/guardian"),
        ("DATABASE_URL", "postgresql://me:hunter2/x@127.0.0.1/guardian"),
        ("DATABASE_URL", "postgresql://me:hunter2@127.0.0.1"),
        ("DATABASE_URL", "sqlite://:memory:"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@localhost/zero"),
        ("EMAIL_URL", "smtp://me:hunter2@localhost:port"),
        ("GUARDIAN_URL", "guardian.example.com"),
        ("GUARDIAN_URL", "https://example.com/guardian"),
        ("GUARDIAN_OWNER_PASSWORD", "hunter2"),
        ("GUARDIAN_TRUSTED_PROXIES", "nginx"),
        ("GUARDIAN_LOG_LEVEL", "loud"),
        ("GUARDIAN_DATA_DIR", "/dev/null/data"),
    ],
)
def test_a_bad_variable_gets_one_line_that_names_it_and_no_password(tmp_path, name, value):
    with Site(tmp_path, GUARDIAN_OWNER_EMAIL="", GUARDIAN_OWNER_PASSWORD="") as site:
        done = site.run("serve", check=False, **{name: value})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert name in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        (" https://Guardian.Example.com:443/ ", "https://guardian.example.com"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("", ""),
    ],
)
def test_the_public_address_is_written_as_a_browser_would(monkeypatch, given, origin):
    monkeypatch.setenv("GUARDIAN_URL", given)
    assert environment.public_url() == origin


def test_a_database_url_keeps_its_own_options(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:p%2Fw@db:5433/guardian?sslmode=require&connect_timeout=9")
    config = environment.database(tmp_path)
    assert (config["PASSWORD"], config["PORT"]) == ("p/w", 5433)
    assert (config["OPTIONS"]["sslmode"], config["OPTIONS"]["connect_timeout"]) == ("require", 9)


def test_racing_starts_agree_on_one_private_secret(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        secrets = set(pool.map(lambda _: environment.secret_key(tmp_path, shared=False), range(16)))
    (file,) = tmp_path.iterdir()
    assert secrets == {file.read_text()}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_postgresql_needs_a_given_secret(tmp_path):
    with pytest.raises(ImproperlyConfigured, match="GUARDIAN_SECRET_KEY"):
        environment.secret_key(tmp_path, shared=True)


def test_the_deployment_checks_pass_with_an_https_address(tmp_path):
    with Site(tmp_path, GUARDIAN_URL="https://guardian.example.com") as site:
        assert "no issues" in site.run("check", "--deploy", "--fail-level=WARNING").stdout
