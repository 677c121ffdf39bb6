"""`scan`, `load` and `export`, and an upload, with real processes."""

import json
import subprocess
import sys

import pytest

from guardian.logs import scan
from tests.chat import GOOD, SICK
from tests.logs.samples import json_lines, openai_chat, whatsapp_chat
from tests.processes import Site, wait_until

COUNT = "SELECT count(*) FROM conversations_message"


@pytest.fixture
def file(tmp_path):
    def file(log, name="chat.log"):
        (tmp_path / name).write_text(log, encoding="utf-8")
        return str(tmp_path / name)

    return file


def test_scan_prints_a_line_for_each_reply_that_has_text(file, capsys):
    assert scan.main([file(json_lines(openai_chat("a", "", "b", GOOD), openai_chat("c", SICK))), "--json"]) == 1
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(line["thread"], line["tripped"], line["text"]) for line in lines] == [
        ("1", False, GOOD),
        ("2", True, GOOD),
    ]
    assert lines[1]["findings"][0].keys() == {"rule", "start", "end", "value", "threshold", "enforced"}


def test_scan_says_what_tripped_and_exits_0_when_nothing_did(file, capsys):
    assert scan.main([file(whatsapp_chat("a", SICK)), "--assistant", "Bot"]) == 1
    assert f"kept {len(GOOD)} of {len(SICK):,} characters" in capsys.readouterr().out
    assert scan.main([file(whatsapp_chat("a", GOOD)), "--assistant", "Bot"]) == 0


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (whatsapp_chat("a", "b"), "'Me' (1), 'Bot' (1). Name the bot with --assistant"),
        ("01/02/25, 10:00 - Me: a", "--date-order dmy"),
        ('{"messages": []}\n{"mess', "chat.log: line 2: not valid JSON"),
    ],
)
def test_scan_explains_bad_input_and_goes_on_to_the_next_file(file, capsys, log, words):
    assert scan.main([file(log), "missing.json", file(json_lines(openai_chat("a", GOOD)), "good.json")]) == 2
    output = capsys.readouterr()
    assert words in output.err
    assert "missing.json: the file cannot be read" in output.err
    assert "good.json: 1 reply" in output.out


def test_scanning_needs_no_django():
    subprocess.run(
        [sys.executable, "-c", "import sys, guardian.logs.scan; sys.exit('django' in sys.modules)"], check=True
    )


def test_a_raw_export_moves_to_another_installation_through_a_pipe(tmp_path, file):
    log = file(json_lines(openai_chat("Wann? 🕙", SICK)))
    with Site(tmp_path / "old") as old, Site(tmp_path / "new") as new:
        assert "1 new thread; 2 messages added; 1 of 1 reply tripped" in old.run("load", log, "--bot=companion").stdout
        raw = old.run("export", "--bot=companion", "--raw", PYTHONIOENCODING="ascii").stdout
        new.run("load", "-", log, "--bot=companion", input=raw)
        messages = json.loads(new.run("export", "--bot=companion").stdout)["messages"]
        assert [message["content"] for message in messages] == ["Wann? 🕙", GOOD]


def test_load_creates_its_bot_but_not_for_a_bad_file_or_name(tmp_path, file):
    log = file(json_lines(openai_chat("When?", GOOD)))
    with Site(tmp_path / "site") as site:
        assert site.run("load", file("{", "bad.json"), "--bot=typo", check=False).returncode == 2
        assert "A bot's name has" in site.run("load", log, "--bot=my bot", check=False).stderr
        assert "The bots are: none yet" in site.run("export", "--bot=typo", check=False).stderr
        assert "guardian bot new --rotate-key" in site.run("load", log, "--bot=new").stderr
        assert site.run("load", log, "--bot=new").stderr == ""
        assert site.sql("SELECT name FROM conversations_bot") == [("new",)]


def test_a_killed_load_shows_no_half_thread_and_two_at_once_finish_it_once(tmp_path, file):
    log = file(json_lines(openai_chat(*(f"Turn {number}." for number in range(8000)))))
    with Site(tmp_path / "site") as site:
        site.bot()
        load = site.start("load", log, "--bot=companion")
        wait_until(lambda: site.sql(COUNT) != [(0,)])
        load.crash()
        assert site.run("export", "--bot=companion").stdout == ""
        site.sql("UPDATE conversations_importlock SET lease_until = NULL")
        loads = [site.start("load", log, "--bot=companion") for _ in range(2)]
        assert [load.wait() for load in loads] == [0, 0]
        assert site.sql(COUNT) == [(8000,)]


def test_an_upload_outlives_a_worker_that_is_killed_while_loading_it(tmp_path):
    log = json_lines(openai_chat("When?", SICK), openai_chat(*(f"Turn {number}." for number in range(8000))))
    with Site(tmp_path) as site:
        site.serve("web")
        worker, owner = site.worker(), site.log_in()
        page = owner.post(f"{site.url}/upload/", {"bot": "new"}, files={"file": ("chat.jsonl", log)})
        wait_until(lambda: site.sql(COUNT) > [(2,)])
        worker.crash()
        # Leases end by themselves, but only after 15 seconds.
        for table in ("upload", "importlock"):
            site.sql(f"UPDATE conversations_{table} SET lease_until = NULL")
        site.worker()
        wait_until(lambda: site.sql("SELECT state, tries FROM conversations_upload") == [("done", 2)])
        assert site.sql(COUNT) == [(8002,)]
        assert "Loaded" in owner.get(page.url).text
