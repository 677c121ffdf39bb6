from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.admin.tuning import TUNABLE
from conversations.models import Backtest, Bot, Installation, RuleChange
from conversations.queries.installation import thresholds_for
from conversations.services.replies import Draft, store_turns
from conversations.services.tuning import set_rule
from tests.after_send import finish, screen_all, with_emoji
from tests.chat import GOOD, SICK, reply

DEFAULTS = "/admin/conversations/installation/1/rules"


@pytest.fixture
def rules(bot):
    return f"/admin/conversations/bot/{bot.pk}/rules"


def emoji_limit():
    return thresholds_for(Bot.objects.get()).number("emoji", "max_count")


def fill(thread, days):
    """A hundred replies with 0 to 24 emoji, spread over that many days."""
    ages = [timedelta(days=days * index / 99) for index in range(100)]
    now = timezone.now()
    store_turns([Draft(thread, "assistant", with_emoji(n % 25), sent_at=now - age) for n, age in enumerate(ages)])
    screen_all()


def test_every_rule_has_a_page_for_a_bot_and_for_all(owner_client, rules, thread):
    reply(thread, SICK)
    screen_all()

    for scope in (rules, DEFAULTS):
        listing = owner_client.get(f"{scope}/").text
        for name in TUNABLE:
            assert f'href="{name}/"' in listing
            assert owner_client.get(f"{scope}/{name}/").status_code == 200
        assert owner_client.get(f"{scope}/judge/").status_code == 404


def test_a_bots_setting_comes_before_the_default_until_it_is_reset(owner_client, rules):
    owner_client.post(f"{DEFAULTS}/emoji/", {"max_count": 9, "save": ""})
    assert emoji_limit() == 9
    owner_client.post(f"{rules}/emoji/", {"max_count": 4, "save": ""})
    assert emoji_limit() == 4
    owner_client.post(f"{rules}/emoji/", {"reset": ""})
    assert (emoji_limit(), Bot.objects.get().rules) == (9, {})


def test_each_change_stands_in_the_history(owner_client, owner, rules):
    for count in (4, 4, 6):
        owner_client.post(f"{rules}/emoji/", {"max_count": count, "save": ""})

    assert "Emoji: 4 → <b>6</b>" in owner_client.get(f"{rules}/emoji/").text
    assert list(RuleChange.objects.values_list("actor", flat=True)) == [owner.username] * 2


@pytest.mark.parametrize(
    ("rule", "bad"),
    [
        ("caps", {"max_ratio": 60}),
        ("caps", {"max_ratio": "nan"}),
        ("emoji", {"max_count": 2.5}),
        ("emoji", {"mode": "block"}),
        ("leak_marker", {"markers": "x"}),
        ("leak_marker", {"markers": "a\x00b"}),
    ],
)
@pytest.mark.parametrize("button", ["save", "backtest"])
def test_a_bad_value_is_named_and_goes_no_further(owner_client, rules, rule, bad, button):
    page = owner_client.post(f"{rules}/{rule}/", bad | {button: ""})

    assert list(page.context["form"].errors) == list(bad)
    assert (Bot.objects.get().rules, Backtest.objects.count()) == ({}, 0)


def test_the_owners_markers_are_literal_text(owner_client, rules, bot, thread):
    page = owner_client.post(f"{rules}/leak_marker/", {"markers": "<b>.*\r\n\r\n [x] \r\n", "save": ""}, follow=True)

    bot.refresh_from_db()
    assert bot.rules == {"leak_marker": {"markers": ["<b>.*", "[x]"]}}
    assert "<b>.*" not in page.text
    assert [reply(thread, f"{GOOD} {ending}").tripped for ending in ("<b>.* and so on", "<b>bold, x")] == [True, False]


def test_markers_for_all_bots_never_break_a_bot_that_has_its_own(owner_client, bot):
    set_rule(bot, "leak_marker", {"markers": [f"own-{number}" for number in range(400)]}, actor="owner")

    owner_client.post(f"{DEFAULTS}/leak_marker/", {"markers": "\n".join(map(hex, range(400))), "save": ""})

    assert "own-0" in thresholds_for(bot).value("leak_marker", "markers")


def test_one_step_promotes_a_rule_at_its_thresholds(owner_client, rules, bot):
    set_rule(bot, "emoji", {"max_count": 4}, actor="owner")

    owner_client.post(f"{rules}/", {"promote": "emoji"})

    assert Bot.objects.get().rules == {"emoji": {"max_count": 4, "mode": "enforce"}}


def test_a_change_from_a_stale_row_keeps_the_other_rules(db):
    one, other = Installation.load(), Installation.load()

    set_rule(one, "emoji", {"max_count": 4}, actor="owner")
    set_rule(other, "caps", {"mode": "off"}, actor="owner")

    assert Installation.load().rules.keys() == {"emoji", "caps"}


def test_the_histogram_holds_the_bots_real_values(owner_client, rules, thread):
    fill(thread, days=1)

    (threshold,) = owner_client.get(f"{rules}/emoji/").context["thresholds"]

    assert (threshold.chart.total, threshold.chart.reaching, threshold.suggestion) == (100, 40, None)


def test_every_numeric_threshold_has_a_histogram(owner_client, rules, bot, thread):
    Bot.objects.update(usual_length=len(GOOD))
    reply(thread, SICK)
    screen_all()

    pages = {name: owner_client.get(f"{rules}/{name}/").context["thresholds"] for name in TUNABLE}

    bare = [(name, each.field.name) for name, thresholds in pages.items() for each in thresholds if not each.chart]
    assert bare == [("leak_marker", "markers")]


def test_the_histogram_includes_attempts_that_were_never_sent(owner_client, rules, thread):
    reply(thread, SICK, discarded="failed", outcome="regenerated")

    assert owner_client.get(f"{rules}/loop/").context["thresholds"][0].chart.reaching == 1


def test_a_week_of_replies_brings_a_suggestion_to_try(owner_client, rules, thread):
    fill(thread, days=7)
    (threshold,) = owner_client.get(f"{rules}/emoji/").context["thresholds"]

    owner_client.post(f"{rules}/emoji/", {"max_count": 3, "suggestion": threshold.suggestion})

    assert Backtest.objects.get().settings == {"max_count": 29}


def test_a_backtest_keeps_the_unsaved_values_in_the_form_and_shows_replies_as_text(owner_client, rules, thread):
    reply(thread, "<script>alert(1)</script> " + with_emoji(8))
    url = owner_client.post(f"{rules}/emoji/", {"max_count": 5}).url
    assert "Waiting for the worker" in owner_client.get(url).text

    finish(Backtest.objects.get())

    page = owner_client.get(url)
    assert (page.context["form"]["max_count"].value(), emoji_limit()) == (5, 15)
    assert "Not saved yet" in page.text
    assert "&lt;script&gt;alert(1)" in page.text


def test_an_old_log_is_backtested_whole_by_default(owner_client, rules, thread):
    reply(thread, GOOD, sent_at=timezone.now() - timedelta(days=90))

    assert owner_client.get(f"{rules}/emoji/").context["form"]["days"].value() == 0
