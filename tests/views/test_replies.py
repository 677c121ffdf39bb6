import csv
import io
from datetime import UTC, datetime

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Message
from conversations.services.curation import curate
from conversations.templatetags.ui import as_seen
from conversations.views import reply_export
from tests.chat import GOOD, LOOP, SICK, reply, say

HTMX = {"HX-Request": "true"}


def listed(client, query=""):
    return [row.reply.pk for row in client.get(f"/replies/?{query}").context["rows"]]


def decide(client, action, *replies, headers=HTMX, **fields):
    data = {"action": action, "selected": [as_seen(each) for each in replies], **fields}
    response = client.post("/replies/decide/", data, headers=headers, follow=True)
    for each in replies:
        each.refresh_from_db()
    return response


def test_a_row_shows_the_healed_start_the_rule_and_how_much_was_cut(owner_client, thread):
    reply(thread, GOOD)
    sick = reply(thread, SICK)
    page = owner_client.get("/replies/").text
    assert page.count(GOOD) == 1
    assert "</span>Loop</span>" in page
    assert f"{len(SICK) - len(sick.content):,} cut" in page


def test_style_reports_have_their_own_list(owner_client, thread):
    sick, loud = reply(thread, SICK), reply(thread, GOOD)
    Message.objects.filter(pk=loud.pk).update(style_flagged=True)
    assert listed(owner_client) == [sick.pk]
    assert listed(owner_client, "show=style") == [loud.pk]


def test_dates_are_whole_days_in_the_owners_zone(owner_client, thread):
    late = reply(thread, SICK, sent_at=datetime(2020, 6, 1, 22, tzinfo=UTC))
    assert listed(owner_client, "since=2020-06-01&until=2020-06-01") == [late.pk]
    owner_client.cookies["guardian_zone"] = "Asia/Tokyo"
    assert listed(owner_client, "until=2020-06-01") == []
    assert listed(owner_client, "since=2020-06-02") == [late.pk]


@pytest.mark.parametrize(
    "query",
    [
        "bot=gone",
        "since=soon",
        "until=9999-12-31",
        "start=0001-01-01",
        "after=1",
        "after=-99999999999999999_1",
        "q=%00",
        "show=x",
    ],
)
def test_a_bad_filter_is_explained(owner_client, query):
    response = owner_client.get(f"/replies/?{query}")
    assert response.status_code == 400
    assert "Clear the filters" in response.text
    assert owner_client.get(f"/replies/export.csv?{query}").status_code == 400


def test_more_rows_add_no_queries(owner_client, thread):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner_client.get("/replies/?rule=loop&q=museum")
        return sum("conversations_installation" not in query["sql"] for query in captured)

    reply(thread, SICK)
    few = queries()
    for _ in range(55):
        reply(thread, SICK)
    assert queries() == few


def test_a_reply_shows_the_question_the_fold_and_the_finding_in_words(owner_client, thread):
    say(thread, "When does it open?")
    page = owner_client.get(reply(thread, SICK).get_absolute_url()).text
    assert "When does it open?" in page
    assert "“<bdi>Brighton.</bdi>” <b>× " in page
    assert "times in a row; the limit is" in page


def test_an_observed_reply_reads_as_would_have(owner_client, thread):
    observed = reply(thread, SICK, observed=True)
    assert "Would have healed" in owner_client.get("/replies/").text
    page = owner_client.get(observed.get_absolute_url()).text
    assert "Would have kept" in page
    assert "Enforced" not in page


def test_a_fallback_shows_the_line_that_was_sent_and_keeps_nothing(owner_client, thread):
    response = owner_client.get(reply(thread, LOOP, outcome="fallback").get_absolute_url())
    assert thread.bot.fallback_text in response.text
    assert response.context["layout"].cut_chars == len(LOOP)


def test_an_attempt_that_broke_off_is_not_blamed_on_the_gate(owner_client, thread):
    response = owner_client.get(reply(thread, GOOD, discarded="failed").get_absolute_url())
    assert "Broke off" in response.text
    assert response.context["layout"].cut_chars == 0


def test_the_next_reply_follows_the_lists_filters(owner_client, thread):
    oldest, _, newest = [reply(thread, SICK, model=model) for model in "aba"]
    assert owner_client.get(f"/replies/{newest.pk}/older/?model=a").url == f"/replies/{oldest.pk}/?model=a"
    assert owner_client.get(f"/replies/{oldest.pk}/older/?model=a").url == "/replies/?model=a"


def test_a_false_alarm_changes_no_text_but_offers_to_release_it(owner_client, thread):
    sick = reply(thread, SICK)
    assert "Release the full text" in decide(owner_client, "false_alarm", sick).text
    assert (sick.review, sick.raw) == ("false_alarm", SICK)
    decide(owner_client, "release", sick)
    assert sick.content == SICK


def test_a_stale_page_does_not_overwrite_a_newer_decision(owner_client, thread):
    sick = reply(thread, SICK)
    stale = as_seen(sick)
    decide(owner_client, "quarantine", sick)
    assert decide(owner_client, "release", sick, selected=stale).status_code == 409
    assert "has changed since" in decide(owner_client, "release", sick, selected=stale, headers={}).text
    assert (sick.quarantined, sick.change) == (True, "")


def test_a_stale_selection_skips_the_replies_that_have_changed(owner_client, thread):
    edited, other = reply(thread, SICK), reply(thread, SICK)
    curate(edited, "edit", actor="colleague", text="The newer text.")
    assert "Skipped 1 reply" in decide(owner_client, "release", edited, other).text
    assert (edited.content, other.content) == ("The newer text.", SICK)


def test_a_decision_on_nothing_says_so(owner_client):
    assert decide(owner_client, "quarantine").text == "Select at least one reply first."


def test_the_export_streams_the_filtered_list_in_batches(async_client, owner, thread, monkeypatch):
    monkeypatch.setattr(reply_export, "BATCH_ROWS", 2)
    wanted = [reply(thread, f"=Привет, {number}. {SICK}", model="a") for number in range(5)]
    reply(thread, SICK, model="b")
    async_client.force_login(owner)

    async def download():
        response = await async_client.get("/replies/export.csv?model=a")
        return [chunk async for chunk in response.streaming_content]

    chunks = async_to_sync(download)()
    rows = list(csv.DictReader(io.StringIO(b"".join(chunks).decode("utf-8-sig"))))
    assert len(chunks) == 4
    assert [row["text"] for row in rows] == [f"'{each.content}" for each in reversed(wanted)]
    assert rows[0]["raw"] == f"'{wanted[-1].raw}"
