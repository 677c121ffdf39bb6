"""The dashboard through a real server, directly and as a reverse proxy would reach it."""

import re

import pytest
import requests

from tests.processes import OWNER_EMAIL, OWNER_PASSWORD, Site

PUBLIC = "guardian.example.com"


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("direct")) as site:
        site.serve("web")
        yield site


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("proxied"), GUARDIAN_URL=f"https://{PUBLIC}") as site:
        site.serve("web")
        yield site


def log_in(site, password, *, address, email=OWNER_EMAIL):
    page = site.request("GET", "/login/")
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    origin = site.environment.get("GUARDIAN_URL", site.url)
    headers = {"X-Forwarded-For": address, "Origin": origin, "Cookie": f"csrftoken={page.cookies['csrftoken']}"}
    form = {"username": email, "password": password, "csrfmiddlewaretoken": token}
    return site.request("POST", "/login/", data=form, headers=headers)


def test_healthz_needs_no_login(direct):
    assert direct.request("GET", "/healthz").text == "ok\n"


def test_an_unknown_host_is_told_which_variable_to_set(direct):
    answer = direct.request("GET", "/", headers={"Host": PUBLIC})
    assert answer.status_code == 400
    assert "GUARDIAN_URL" in answer.text


def test_only_the_owner_may_send_a_large_body(direct):
    upload = {"file": ("log.jsonl", b" " * 3_000_000)}
    assert requests.post(f"{direct.url}/upload/", files=upload).status_code == 413
    assert direct.log_in().post(f"{direct.url}/upload/", files=upload).status_code != 413


def test_without_a_proxy_a_forwarded_address_is_not_believed(direct):
    tries = [log_in(direct, "wrong", address=f"192.0.2.{n}", email="nobody@example.com") for n in range(5)]
    assert tries[-1].status_code == 429


def test_behind_a_proxy_one_visitors_guesses_do_not_lock_out_another(proxied):
    tries = [log_in(proxied, "wrong", address=f"198.51.100.{n}, 192.0.2.1") for n in range(5)]
    assert tries[-1].status_code == 429
    assert log_in(proxied, OWNER_PASSWORD, address="192.0.2.2").status_code == 302


def test_an_https_address_makes_cookies_secure_whether_or_not_the_proxy_says_so(proxied):
    page = proxied.request("GET", "/login/", headers={"Host": PUBLIC})
    assert page.status_code == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert "Strict-Transport-Security" in page.headers


def test_plain_http_at_the_proxy_is_sent_to_https(proxied):
    page = proxied.request("GET", "/login/", headers={"Host": PUBLIC, "X-Forwarded-Proto": "http"})
    assert page.headers["Location"] == f"https://{PUBLIC}/login/"
