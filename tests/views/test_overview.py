import html
import re
from datetime import UTC, datetime

from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from conversations.queries.reply_search import find
from conversations.services.samples import load_samples
from conversations.views.reply_filters import ReplyFilterForm
from guardian.gate import Thresholds
from tests.chat import GOOD, SICK, reply


def rows_behind(link):
    form = ReplyFilterForm(QueryDict(html.unescape(link).partition("?")[2]))
    assert form.is_valid()
    first = find(form.filters, limit=2000)
    return len(first.ids + (find(form.filters, limit=2000, after=first.cursor).ids if first.cursor else []))


def test_an_empty_dashboard_offers_upload_and_sample_data(owner_client):
    page = owner_client.get("/").text
    assert "Upload a log" in page
    assert "Load sample data" in page


def test_every_figure_links_to_exactly_its_rows(owner_client, thread):
    load_samples()
    route = {"model": "sample-small", "provider": "Birch"}
    broke_off = reply(thread, SICK, discarded="failed", **route)
    loop_reported = Thresholds({"loop": {"mode": "report"}})
    cut_by_another_rule = reply(thread, f"<think>Be brief.</think>{SICK}", thresholds=loop_reported, **route)
    assert broke_off.tripped
    assert cut_by_another_rule.findings.filter(rule="loop", enforced=False).exists()
    owner_client.cookies["guardian_zone"] = "Asia/Kolkata"
    page = owner_client.get("/").text
    patterns = {
        "tiles": r'class="stat" href="([^"]+)">[^\n]*?(?:"stat-value">(?=[\d,]+<)|"hint">(?=\d+ tripped))([\d,]+)',
        "bars": r'href="([^"]+show=all[^"]+)" aria-label="From [^"]* of (\d+) tripped',
        "models": r'class="plain" href="([^"]+)">(\d+)',
        "rules": r'(?s)href="([^"]+rule=[^"]+)">.*?class="num">(\d+)',
    }
    for pattern in patterns.values():
        figures = re.findall(pattern, page)
        assert len(figures) >= 5
        assert [rows_behind(link) for link, _ in figures] == [int(count.replace(",", "")) for _, count in figures]


def test_a_provider_stands_out_only_against_healthier_ones(owner_client, thread):
    for _ in range(6):
        reply(thread, SICK, model="large", provider="Cedar")
    assert "trips on" not in owner_client.get("/").text
    for _ in range(20):
        reply(thread, GOOD, model="large", provider="Alder")
    assert "Cedar</bdi></strong> trips on 100% of its replies" in owner_client.get("/").text


def test_an_old_log_leads_to_its_own_period(owner_client, thread):
    reply(thread, SICK, sent_at=datetime(2020, 6, 1, 12, tzinfo=UTC))
    link = re.search(r'href="([^"]+)">Show the 30 days', owner_client.get("/").text)[1]
    assert owner_client.get("/" + html.unescape(link)).context["figures"].total.tripped == 1


def test_an_unknown_bot_is_named_and_not_silently_ignored(owner_client, thread):
    reply(thread, GOOD)
    assert "asks for a bot that" in owner_client.get("/?bot=gone").text


def test_more_data_adds_no_queries(owner_client, thread):
    def queries():
        owner_client.get("/")
        with CaptureQueriesContext(connection) as captured:
            owner_client.get("/")
        return sum("conversations_installation" not in query["sql"] for query in captured)

    reply(thread, SICK), reply(thread, SICK)
    few = queries()
    load_samples()
    assert queries() == few
