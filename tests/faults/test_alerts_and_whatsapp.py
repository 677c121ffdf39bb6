"""Real workers, a real mail server, and crashes at the worst moments."""

import threading

import pytest

from tests.chat import LOOP
from tests.mailbox import Mailbox
from tests.model_server import Reply
from tests.processes import Site, wait_until
from tests.twilio_server import signature

PARTS = ["First, take the early train down to the coast.", "Then walk along the front as far as the old pier."]


@pytest.fixture
def inbox():
    with Mailbox() as inbox:
        yield inbox


@pytest.fixture
def site(tmp_path, inbox, model, twilio, closed_url):
    # The proxy setting keeps these processes from any live service.
    with Site(tmp_path, EMAIL_URL=inbox.url, https_proxy=closed_url, no_proxy="127.0.0.1") as site:
        site.key = site.bot(upstream_url=model.url, model="scripted", chunk_chars=60, **twilio.settings)
        yield site


def fall_back(site, thread):
    site.request("POST", f"/api/v1/threads/{thread}/messages", key=site.key, json={"text": "Hello"})
    for _ in range(2):
        decision = site.request("POST", f"/api/v1/threads/{thread}/replies", key=site.key, json={"text": LOOP})
    assert decision.json()["outcome"] == "fallback"


def write(site, form):
    headers = {"X-Twilio-Signature": signature(f"{site.url}/whatsapp/companion/", form)}
    assert site.request("POST", "/whatsapp/companion/", data=form, headers=headers).status_code == 200


def all_emailed(site):
    return site.sql("SELECT count(*) FROM conversations_alert WHERE state = 'waiting'") == [(0,)]


def crash_and_restart(site, worker):
    worker.crash()
    # Leases end by themselves, but only after 15 or 20 seconds.
    for table in ("outbox", "inbound", "attempt"):
        site.sql(f"UPDATE conversations_{table} SET lease_until = '2000-01-01 00:00:00'")
    return site.worker()


def test_two_workers_send_one_email_for_forty_trips_one_answer_a_message_and_the_digest(site, inbox, model, twilio):
    site.serve()
    site.start("worker", GUARDIAN_URL=site.url).wait_for("The worker is ready")
    for number in range(20):
        fall_back(site, f"thread-{number % 4}")
    wait_until(lambda: inbox.emails)

    model.default = lambda body: Reply(f"You said {body['messages'][-1]['content']}.", wait=0.1)
    users = [f"whatsapp:+1555010{number}" for number in range(3)]
    for number in range(5):
        for form in [twilio.incoming(str(number), sender=user) for user in users] * 2:
            write(site, form)
    wait_until(lambda: site.sql("SELECT count(due_at) FROM conversations_inbound") == [(0,)] and all_emailed(site))

    for user in users:
        assert [sent["Body"] for sent in twilio.sent if sent["To"] == user] == [f"You said {n}." for n in range(5)]
    assert len(inbox.emails) == 1
    link = next(word for word in inbox.text().split() if "/threads/" in word)
    assert link.startswith(site.url)
    assert site.log_in().get(link).status_code == 200

    site.sql("UPDATE conversations_outbox SET digested_until = '2000-01-01 00:00:00'")
    wait_until(lambda: inbox.subjects[-1] == "[Guardian] Daily digest")
    assert "20 fell back" in inbox.text()


def test_an_alert_outlives_a_mail_outage_and_a_worker_killed_while_sending(site, inbox):
    inbox.stop()
    site.serve("web")
    worker = site.worker()
    fall_back(site, "one")
    owner = site.log_in()
    wait_until(lambda: "refused the connection" in owner.get(f"{site.url}/alerts/").text)
    inbox.answering = False
    inbox.start()
    wait_until(lambda: inbox.offered)
    crash_and_restart(site, worker)
    wait_until(lambda: inbox.offered == 2)
    inbox.answering = True
    wait_until(lambda: all_emailed(site))
    assert len(inbox.emails) == 1


def test_a_worker_killed_during_the_call_and_then_during_a_send_repeats_no_chunk(site, model, twilio):
    site.serve("web")
    worker, over = site.worker(), threading.Event()
    model.will(Reply("Well", ending="hang"), "\n\n".join(PARTS), "And that is all there is to it.")
    twilio.will(lambda: over.wait(120) and "drop")
    write(site, twilio.incoming("What shall I do?"))
    wait_until(lambda: model.requests)
    write(site, twilio.incoming("And then?"))
    worker = crash_and_restart(site, worker)
    wait_until(lambda: twilio.sent)
    crash_and_restart(site, worker)
    wait_until(lambda: len(twilio.sent) == 3)
    over.set()
    assert twilio.bodies == [*PARTS, "And that is all there is to it."]
    assert "The worker stopped while sending it" in site.log_in().get(f"{site.url}/threads/1/").text
