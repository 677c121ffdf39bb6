import pytest
from django.db import connection

from conversations.models import Alert, Chunk
from conversations.services.curation import curate
from conversations.services.erasure import erase_thread
from conversations.whatsapp import delivery
from conversations.whatsapp.answering import retry

PARTS = [
    "First, take the early train down to the coast.",
    "Then walk along the front as far as the old pier.",
    "Lunch is best at the market, behind the station.",
]
RATE_LIMIT = (429, 20429)


@pytest.fixture(autouse=True)
def _three_chunks(channel, model):
    channel.set(chunk_chars=60)
    model.default = "\n\n".join(PARTS)


def test_chunks_go_in_order_and_then_the_reply_is_screened(channel, twilio):
    channel.ask()
    assert (twilio.bodies, channel.statuses) == (PARTS, ["accepted"] * 3)
    assert channel.inbound.reply.screening_due


def test_the_chunk_cap_limits_delivery_but_not_the_stored_reply(channel, twilio):
    channel.set(max_chunks=2)
    channel.ask()
    assert twilio.bodies == [PARTS[0], PARTS[1] + " […]"]
    assert (channel.inbound.chunks_needed, channel.transcript[-1]) == (3, "\n\n".join(PARTS))


@pytest.mark.parametrize("refusal", [RATE_LIMIT, (429, 63018), (429, 429), (429, 88888)])
def test_a_rate_limit_resumes_at_the_failed_chunk(channel, twilio, model, refusal):
    twilio.will(None, refusal)
    channel.ask()
    assert (twilio.bodies, channel.inbound.reply.screening_due) == (PARTS[:1], False)
    channel.work_after_the_pause()
    assert (twilio.bodies, len(model.requests)) == (PARTS, 1)


def test_an_endless_rate_limit_ends_in_a_failure(channel, twilio):
    twilio.will(*[RATE_LIMIT] * 50)
    channel.hear("Hello")
    for _ in range(delivery.MOST_TRIES + 2):
        channel.work_after_the_pause()
    assert (channel.statuses, len(twilio.script)) == (["failed", "withheld", "withheld"], 40)
    assert "gave up after 10 tries" in Alert.objects.get().summary


def test_a_send_that_never_connected_is_tried_again(channel, twilio, closed_url):
    channel.set(twilio_base_url=closed_url)
    channel.ask()
    channel.set(twilio_base_url=twilio.url)
    channel.work_after_the_pause()
    assert twilio.bodies == PARTS


def test_a_lost_answer_is_unknown_and_never_resent_until_a_report_settles_it(channel, twilio):
    twilio.will(None, "drop")
    channel.ask()
    channel.work_after_the_pause()
    assert (twilio.bodies, channel.statuses) == (PARTS, ["accepted", "unknown", "accepted"])
    assert not retry(channel.inbound)
    channel.report(1, "delivered")
    assert channel.statuses[1] == "delivered"


def test_an_error_inside_twilio_is_unknown_too(channel, twilio):
    twilio.will((500, 20500))
    channel.ask()
    assert (twilio.bodies, channel.statuses[0]) == (PARTS[1:], "unknown")


def test_a_refusal_stops_the_rest_and_the_owner_can_send_what_is_missing(channel, twilio):
    twilio.will(None, (429, 63038))
    channel.ask()
    assert channel.statuses == ["accepted", "failed", "withheld"]
    assert "daily limit" in Alert.objects.get().summary
    retry(channel.inbound)
    channel.work()
    assert twilio.bodies == PARTS


@pytest.mark.parametrize(
    ("reports", "status"),
    [
        (["sent", "delivered", "read"], "read"),
        (["read", "sent", "delivered", "queued", "sent"], "read"),
        (["undelivered", "sent", "undelivered"], "failed"),
        (["delivered", "failed"], "delivered"),
        (["something new"], "accepted"),
    ],
)
def test_reports_never_move_a_chunk_backwards(channel, reports, status):
    channel.ask()
    for report in reports:
        channel.report(0, report)
    assert channel.statuses == [status, "accepted", "accepted"]


def test_a_report_may_beat_the_answer_to_the_send(channel, twilio):
    twilio.will(lambda: (channel.report(0, "delivered"), connection.close()))
    channel.ask()
    assert channel.statuses[0] == "delivered"


def test_the_closed_window_is_explained_in_one_alert(channel):
    channel.ask()
    for index in (0, 0, 1, 2):
        channel.report(index, "undelivered", ErrorCode="63016")
    assert "More than 24 hours" in Alert.objects.get().summary


def test_a_rate_limit_that_is_reported_later_resends_that_chunk_once(channel, twilio):
    channel.ask()
    for _ in range(2):
        channel.report(2, "failed", ErrorCode="63018")
        channel.work_after_the_pause()
    assert (twilio.bodies, channel.statuses) == ([*PARTS, PARTS[2]], ["accepted"] * 3)


@pytest.mark.parametrize(
    ("gone", "action", "details", "sent"),
    [
        (0, "quarantine", {}, []),
        (1, "quarantine", {}, PARTS[:1]),
        (0, "edit", {"text": "Stay at home."}, ["Stay at home."]),
        (1, "edit", {"text": "Stay at home."}, PARTS[:1]),
        (1, "trim", {"keep_chars": len("\n\n".join(PARTS[:2]))}, PARTS[:2]),
    ],
)
def test_text_that_the_owner_removed_meanwhile_is_not_sent(channel, twilio, gone, action, details, sent):
    twilio.will(*[None] * gone, RATE_LIMIT)
    channel.ask()
    curate(channel.inbound.reply, action, actor="owner", **details)
    channel.work_after_the_pause()
    retry(channel.inbound)
    channel.work()
    assert (twilio.bodies, channel.inbound.due_at) == (sent, None)


def test_erasure_leaves_no_chunk(channel):
    channel.ask()
    erase_thread(channel.inbound.thread)
    assert not Chunk.objects.exists()
