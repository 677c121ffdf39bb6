import contextlib
from collections import Counter

import pytest

from tests.faults.traffic import Traffic, often_sick, question_in
from tests.mailbox import Mailbox
from tests.model_server import ModelServer
from tests.processes import Site, wait_until
from tests.servers import PostgreSQL, Redis, find


class Deployment(Site):
    """A site with a bot, a model and a mail server, and what must be true of it after any fault."""

    def __init__(self, folder, *, model, mailbox, database=None, broker=None):
        urls = {"DATABASE_URL": database.url if database else "", "REDIS_URL": broker.url if broker else ""}
        super().__init__(folder, EMAIL_URL=mailbox.url, **urls)
        self.model, self.mailbox, self.database, self.broker = model, mailbox, database, broker
        self.key = self.bot(upstream_url=model.url, upstream_key="sk-provider", model="scripted", idle_timeout=2)

    def traffic(self, *servers):
        return Traffic([server.url for server in servers], self.key)

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM conversations_{rows}")[0][0]

    def assert_unharmed(self, traffic):
        self.assert_acknowledged_turns_are_stored(traffic)
        self.assert_no_third_attempt()
        self.assert_no_sick_text_in_a_window(traffic)
        self.assert_every_reply_is_screened()
        self.assert_no_alert_is_lost()
        self.assert_logs_hold_no_text_or_secret()

    def assert_acknowledged_turns_are_stored(self, traffic):
        turns = "conversations_message m JOIN conversations_thread t ON t.id = m.thread_id"
        stored = Counter(self.sql(f"SELECT t.key, m.content FROM {turns}"))
        assert [
            call for call in traffic.calls if call.question_stored and stored[call.thread, call.question] != 1
        ] == []
        # A stream may have shown a little more than was kept.
        opening = len("The answer to 1000 is")
        kept = Counter((key, text[:opening]) for key, text in stored.elements())
        assert Counter((call.thread, call.reply[:opening]) for call in traffic.answered) - kept == {}
        assert self.sql("SELECT sum(message_count) FROM conversations_thread") == [(stored.total(),)]

    def assert_no_third_attempt(self):
        assert max(Counter(map(question_in, self.model.requests)).values()) == 2

    def assert_no_sick_text_in_a_window(self, traffic):
        paths = {f"/api/v1/threads/{call.thread}/window" for call in traffic.answered}
        windows = [self.request("GET", path, key=self.key).json() for path in paths]
        turns = [turn for window in [*windows, *self.model.requests] for turn in window["messages"]]
        assert [turn for turn in turns if turn["content"].count("Brighton.") > 1] == []

    def assert_every_reply_is_screened(self):
        wait_until(lambda: self.count("message WHERE screening_due") == 0)
        sent = "message WHERE role = 'assistant' AND discarded <> 'failed' AND outcome <> 'fallback' AND content <> ''"
        assert self.count("screening") == self.count(sent) > 0

    def assert_no_alert_is_lost(self):
        assert self.count("alert WHERE kind = 'fallback'") == self.count("message WHERE outcome = 'fallback'") > 0
        wait_until(lambda: self.count("alert WHERE state NOT IN ('sent', 'folded')") == 0, 90)
        emails = self.sql("SELECT count(DISTINCT sent_at) FROM conversations_alert")[0][0]
        assert len({email["Message-ID"] for email in self.mailbox.emails}) >= emails > 0

    def assert_logs_hold_no_text_or_secret(self):
        logs = "".join(process.log for process in self.processes)
        assert [text for text in ("Question", "museum", "Brighton", "chat-", "sk-", self.key) if text in logs] == []


@pytest.fixture(scope="package")
def database():
    if not (find("postgres") and find("initdb") and find("redis-server")):
        pytest.skip("needs the programs postgres, initdb and redis-server")
    with PostgreSQL() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def deployment(request, tmp_path):
    with contextlib.ExitStack() as stack:
        servers = {}
        if request.param == "postgresql":
            servers = {"database": request.getfixturevalue("database"), "broker": stack.enter_context(Redis())}
        model, mailbox = ModelServer(), stack.enter_context(Mailbox())
        stack.callback(model.stop)
        model.default = often_sick
        yield stack.enter_context(Deployment(tmp_path, model=model, mailbox=mailbox, **servers))
