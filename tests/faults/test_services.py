import itertools
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.traffic import often_sick
from tests.model_server import Answer, Reply
from tests.processes import wait_until

on_postgresql = pytest.mark.parametrize("deployment", ["postgresql"], indirect=True)


@on_postgresql
def test_sends_go_on_while_redis_is_emptied_hung_and_stopped(deployment):
    server, broker = deployment.serve(), deployment.broker
    server.wait_for("The worker is ready")
    with deployment.traffic(server) as traffic:
        traffic.flows()
        broker.client.flushall()
        traffic.flows()
        broker.process.send_signal(signal.SIGSTOP)
        server.wait_for("Cannot reach the broker")
        traffic.flows()
        broker.stop()
        traffic.flows()
    assert traffic.failed == []
    assert deployment.count("message WHERE screening_due") > 0
    broker.start()
    deployment.assert_unharmed(traffic)


@on_postgresql
def test_guardian_starts_without_redis(deployment):
    deployment.broker.stop()
    with deployment.traffic(deployment.serve()) as traffic:
        traffic.flows()
    deployment.broker.start()
    assert traffic.failed == []
    deployment.assert_unharmed(traffic)


@on_postgresql
def test_callers_get_a_503_until_postgresql_is_back(deployment):
    server, browser = deployment.serve(), deployment.log_in()
    with deployment.traffic(server) as traffic:
        traffic.flows()
        deployment.database.stop()
        try:
            wait_until(lambda: len(traffic.failed) > 30)
            assert {call.status for call in traffic.calls[-12:]} == {503}
            assert {browser.get(server.url + path).status_code for path in ("/healthz", "/threads/")} == {503}
        finally:
            deployment.database.start()
        traffic.flows()
    assert browser.get(f"{server.url}/threads/").status_code == 200
    deployment.assert_unharmed(traffic)


@on_postgresql
def test_a_crowd_of_page_requests_needs_few_connections(deployment):
    deployment.sql("CREATE ROLE limited LOGIN CONNECTION LIMIT 25 IN ROLE pg_read_all_data, pg_write_all_data")
    url = deployment.environment["DATABASE_URL"].replace("postgres@", "limited@")
    deployment.serve("web", DATABASE_URL=url)
    with ThreadPoolExecutor(150) as crowd:
        assert set(crowd.map(lambda _: deployment.request("GET", "/login/").status_code, range(300))) == {200}


def test_alerts_wait_for_a_mail_server_that_is_down(deployment):
    deployment.mailbox.stop()
    with deployment.traffic(deployment.serve()) as traffic:
        traffic.flows()
    wait_until(lambda: deployment.count("outbox WHERE failures > 0"))
    deployment.mailbox.start()
    assert traffic.failed == []
    deployment.assert_unharmed(traffic)


def test_a_model_that_hangs_drops_or_sends_garbage_harms_nothing(deployment):
    troubles = [
        Reply(wait=600),
        Reply("The answer is", ending="hang"),
        Reply("The answer is", ending="drop"),
        Reply("The answer is", ending=b"data: \xff{]\n\n"),
        Answer(200, "<html>Question"),
        Answer(200, {"choices": [None]}),
    ]
    turns = itertools.cycle([*troubles, None, None, None, None])
    server = deployment.serve()
    with deployment.traffic(server) as traffic:
        traffic.flows()
        deployment.model.default = lambda body: next(turns) or often_sick(body)
        start = len(deployment.model.requests)
        wait_until(lambda: len(deployment.model.requests) > start + 50)
        deployment.model.default = often_sick
        traffic.flows()
    assert traffic.failed
    assert "Traceback" not in server.log
    deployment.assert_unharmed(traffic)
