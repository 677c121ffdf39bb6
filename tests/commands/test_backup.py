import json
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.chat import GOOD, SICK
from tests.processes import Site

AWKWARD = 'Tab\t, quote ", backslash \\N, line\u2028break\r\n and 🙂'
EVERYTHING = """
from django.apps import apps
for model in apps.get_app_config("conversations").get_models():
    if model.__name__ != "Heartbeat":
        print(model.__name__, [sorted(row.items()) for row in model.objects.order_by("pk").values()])
"""


def post(site, key, kind, text):
    answer = site.request("POST", f"/api/v1/threads/a/{kind}", key=key, json={"text": text})
    assert answer.ok
    return answer.json()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """An installation on SQLite with some history, and its backup."""
    with Site(tmp_path_factory.mktemp("source"), DATABASE_URL="") as site:
        site.key = site.bot(upstream_key="sk-provider", daily_spend_cap="0.25")
        site.serve("web")
        for text in (GOOD, SICK):
            post(site, site.key, "messages", AWKWARD)
            post(site, site.key, "replies", text)
        site.backup = site.folder / "backup.zip"
        site.run("backup", site.backup)
        yield site


@pytest.fixture
def target(tmp_path):
    """On PostgreSQL when the tests are, which makes a restore a move."""
    with Site(tmp_path / "target", GUARDIAN_OWNER_EMAIL="", GUARDIAN_OWNER_PASSWORD="") as site:
        yield site


def test_a_restore_brings_back_every_row_the_login_and_the_keys(source, target):
    assert target.run("restore", source.backup).stdout == "Restored 1 bot, 1 thread, 4 messages.\n"
    assert target.python(EVERYTHING) == source.python(EVERYTHING)
    target.serve("web")
    assert target.log_in().get(f"{target.url}/threads/").ok
    assert post(target, source.key, "messages", "And a new turn.")["id"] == 5


def test_a_backup_is_private_and_keeps_provider_keys_encrypted(source):
    assert stat.S_IMODE(source.backup.stat().st_mode) == 0o600
    assert b"sk-provider" not in zipfile.ZipFile(source.backup).read("conversations_bot.jsonl")


def test_a_backup_made_during_sends_is_of_one_moment(target, tmp_path):
    key = target.bot()
    target.serve("web")
    post(target, key, "messages", "The first turn.")
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(target.run, "backup", tmp_path)
        while not saving.done():
            post(target, key, "messages", "Another turn.")
    with Site(tmp_path / "copy", DATABASE_URL="") as copy:
        copy.run("restore", saving.result().stdout.split()[-1])
        counted = copy.sql("SELECT count(*) FROM conversations_message")
        assert copy.sql("SELECT message_count FROM conversations_thread") == counted


def test_neither_command_overwrites_anything(source):
    assert "already exists" in source.run("backup", source.backup, check=False).stderr
    assert "already has bots" in source.run("restore", source.backup, check=False).stderr


def altered(source, path, change):
    with zipfile.ZipFile(source.backup) as original, zipfile.ZipFile(path, "w") as copy:
        for name in original.namelist():
            copy.writestr(name, change(name, original.read(name)))
    return path


def test_a_damaged_backup_restores_nothing_and_a_good_one_still_can(source, target, tmp_path):
    path = altered(source, tmp_path / "cut.zip", lambda name, data: data[:-9] if "_message." in name else data)
    assert "is damaged" in target.run("restore", path, check=False).stderr
    assert target.sql("SELECT count(*) FROM conversations_bot") == [(0,)]
    target.run("restore", source.backup)


def with_migrations(change):
    def alter(name, data):
        if name != "manifest.json":
            return data
        manifest = json.loads(data)
        return json.dumps(manifest | {"migrations": change(manifest["migrations"])})

    return alter


def test_a_backup_from_an_older_version_is_upgraded(source, target, tmp_path):
    target.run("migrate")
    older = with_migrations(lambda applied: [pair for pair in applied if not pair[1].startswith("0012_alter_user")])
    target.run("restore", altered(source, tmp_path / "older.zip", older))
    assert target.sql("SELECT count(*) FROM conversations_message") == [(4,)]
    assert target.run("migrate", "--check").returncode == 0


def test_a_backup_from_a_newer_version_is_refused(source, target, tmp_path):
    newer = with_migrations(lambda applied: [*applied, ["conversations", "9999_future"]])
    assert "newer Guardian" in target.run("restore", altered(source, tmp_path / "newer.zip", newer), check=False).stderr
