from urllib.parse import urlsplit

from tests.processes import wait_until


def test_killing_the_server_loses_nothing(deployment):
    server = deployment.serve()
    with deployment.traffic(server) as traffic:
        traffic.flows()
        server.crash()
        deployment.serve(port=urlsplit(server.url).port)
        traffic.flows()
    assert traffic.failed
    deployment.assert_unharmed(traffic)


def test_killing_a_worker_in_mid_task_loses_nothing(deployment):
    deployment.mailbox.answering = False
    server, worker = deployment.serve("web"), deployment.worker()
    with deployment.traffic(server) as traffic:
        wait_until(lambda: deployment.mailbox.offered)
        worker.crash()
        traffic.flows()
        deployment.mailbox.answering = True
        deployment.worker()
    assert traffic.failed == []
    deployment.assert_unharmed(traffic)


def test_two_web_processes_and_two_workers_do_nothing_twice(deployment):
    servers = [deployment.serve(), deployment.serve()]
    with deployment.traffic(*servers) as traffic:
        for _ in range(3):
            traffic.flows()
    assert traffic.failed == []
    deployment.assert_unharmed(traffic)
    assert len({email["Message-ID"] for email in deployment.mailbox.emails}) == len(deployment.mailbox.emails)
    assert not any("Traceback" in server.log for server in servers)
