import os
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.mailbox import Mailbox
from tests.processes import OWNER_EMAIL, Site, free_port, is_running, wait_until

UNSCREENED = "SELECT count(*) FROM conversations_message WHERE screening_due"


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def post_reply(site, key):
    site.request("POST", "/api/v1/threads/a/messages", key=key, json={"text": "When do you open?"})
    return site.request("POST", "/api/v1/threads/a/replies", key=key, json={"text": "At ten."})


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_nothing_outlives_serve(site, stop, status):
    server = site.serve()
    server.wait_for("The worker is ready")
    (worker,) = server.children
    server.send_signal(stop)
    assert server.wait(30) == status
    wait_until(lambda: not is_running(worker), 10)
    assert "Traceback" not in server.log


def test_a_dead_worker_is_reported_and_its_replacement_does_the_work(site):
    key, server = site.bot(), site.serve()
    os.kill(wait_until(lambda: server.children)[0], signal.SIGKILL)
    assert post_reply(site, key).status_code == 200
    server.wait_for("The worker ended with status -9")
    wait_until(lambda: site.sql(UNSCREENED) == [(0,)])


def test_web_worker_and_beat_run_apart(site, tmp_path):
    def elsewhere(machine):
        shares_no_files = site.on_postgresql and site.environment.get("REDIS_URL")
        return {"GUARDIAN_DATA_DIR": str(tmp_path / machine)} if shares_no_files else {}

    key = site.bot()
    site.serve("web")
    browser = site.log_in()
    post_reply(site, key)
    site.start("worker", **elsewhere("worker"))
    wait_until(lambda: site.sql(UNSCREENED) == [(0,)])
    assert "worker is not running" in browser.get(site.url).text
    site.start("beat", **elsewhere("beat"))
    wait_until(lambda: "worker is not running" not in browser.get(site.url).text)


def test_a_taken_port_gets_one_line(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.run("serve", "--port", taken.getsockname()[1], check=False)
    (line,) = done.stderr.splitlines()
    assert "already in use" in line


def test_a_database_that_is_not_there_gets_one_line(site):
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/guardian"
    (line,) = site.run("serve", check=False, DATABASE_URL=url, GUARDIAN_SECRET_KEY="secret").stderr.splitlines()
    assert "DATABASE_URL" in line
    assert "hunter2" not in line


def test_the_wrong_secret_stops_the_start(site):
    site.bot(upstream_key="sk-test")
    (line,) = site.run("serve", check=False, GUARDIAN_SECRET_KEY="another").stderr.splitlines()
    assert "GUARDIAN_SECRET_KEY" in line


def test_commands_that_start_together_on_a_fresh_folder_all_work(tmp_path):
    with Site(tmp_path, fresh=True) as site, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(site.bot, "abcd"))) == 4
        assert site.sql("SELECT count(*) FROM auth_user") == [(1,)]
    private = [site.data_dir, *site.data_dir.glob("*.sqlite3")]
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private)


def test_the_first_start_prints_the_link_that_makes_the_owner(tmp_path):
    with Site(tmp_path, GUARDIAN_OWNER_EMAIL="", GUARDIAN_OWNER_PASSWORD="") as site:
        assert "Create my login" in requests.get(site.serve().wait_for(r"http://\S+/setup/\S+")[0]).text
        assert site.sql("SELECT count(*) FROM auth_user") == [(0,)]


def test_the_worker_emails_a_password_link_and_prunes(tmp_path):
    with Mailbox() as mailbox, Site(tmp_path, EMAIL_URL=mailbox.url) as site:
        key = site.bot()
        site.serve()
        post_reply(site, key)
        site.sql("UPDATE conversations_message SET sent_at = '2001-01-01 00:00:00'")
        site.sql("UPDATE conversations_installation SET retention_days = 30")
        site.log_in().post(f"{site.url}/password/", {"email": OWNER_EMAIL})
        wait_until(lambda: mailbox.emails)
        assert f"{site.url}/password/" in mailbox.text()
        wait_until(lambda: site.sql("SELECT count(*) FROM conversations_message") == [(0,)])


def test_a_worker_that_runs_apart_links_to_the_web_servers_port(tmp_path):
    with Mailbox() as mailbox, Site(tmp_path, EMAIL_URL=mailbox.url) as site:
        site.serve("web")
        site.worker()
        site.log_in().post(f"{site.url}/password/", {"email": OWNER_EMAIL})
        wait_until(lambda: mailbox.emails)
        assert f"{site.url}/password/" in mailbox.text()


def test_a_database_that_a_newer_version_upgraded_is_refused(site):
    site.bot()
    site.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('conversations', '9999_new', '2030-01-01')")
    refused = site.run("bot", "other", check=False)
    assert (refused.returncode, "A newer Guardian" in refused.stderr) == (2, True)
