from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Backtest, Bot, Finding, Installation, Message, Review, Source, Thread
from conversations.queries.backtests import Agreement, agreement, groups
from conversations.services import backtests
from conversations.services.backtests import start_backtest
from conversations.services.bots import create_bot
from conversations.services.replies import Draft, store_turns
from conversations.services.tuning import set_rule
from tests.after_send import finish, with_emoji
from tests.chat import GOOD, SICK, reply, say


def tried(scope, rule, days=7, **settings):
    return finish(start_backtest(scope, rule, settings, days=days))


def listed(backtest):
    return {group.title: [example.reply for example in group.examples] for group in groups(backtest)}


def test_it_names_the_replies_that_would_be_flagged_or_released(bot, thread):
    _, some, many = (reply(thread, with_emoji(count)) for count in (2, 8, 20))

    assert listed(tried(bot, "emoji", max_count=5)) == {"Newly flagged": [some]}
    assert listed(tried(bot, "emoji", max_count=30)) == {"Released": [many]}
    assert listed(tried(bot, "emoji", mode="enforce")) == {"Handled more strictly": [many]}
    assert listed(tried(bot, "emoji")) == {}


def test_it_saves_nothing_and_changes_no_reply(bot, thread):
    reply(thread, with_emoji(8))

    tried(bot, "emoji", mode="enforce", max_count=5)

    assert Bot.objects.get().rules == {}
    assert (Message.objects.get().content, Finding.objects.count()) == (with_emoji(8), 0)


def test_it_reads_the_raw_text_of_a_healed_reply(bot, thread):
    healed = reply(thread, SICK)

    assert listed(tried(bot, "loop", mode="off")) == {"Released": [healed]}


def test_it_shows_what_a_cut_would_leave_too_little_of(bot, thread):
    healed = reply(thread, f"{GOOD}\n<|im_start|>user")

    assert listed(tried(bot, "remainder", min_letters=500)) == {"Handled more strictly": [healed]}


def test_it_shows_where_the_owners_marker_would_cut(bot, thread):
    say(thread, "When does it open?")
    reply(thread, f"{GOOD} {GOOD.replace('museum', 'gallery')} [[scratch]] do not show this")

    ((example,),) = (group.examples for group in groups(tried(bot, "leak_marker", markers=["[[scratch]]"])))

    assert example.lead.startswith("…")
    assert example.marked.lstrip().startswith("[[scratch]]")


def test_it_compares_both_settings_with_the_owners_marks(bot, thread):
    marks = {16: Review.FALSE_ALARM, 18: Review.FALSE_ALARM, 19: Review.RIGHT_CALL, 40: Review.RIGHT_CALL}
    for count, review in marks.items():
        Message.objects.filter(pk=reply(thread, with_emoji(count)).pk).update(review=review)
    Message.objects.filter(pk=reply(thread, SICK).pk).update(review=Review.RIGHT_CALL)

    assert agreement(tried(bot, "emoji", max_count=20)) == Agreement(reviewed=4, before=2, after=3)


def test_it_covers_the_chosen_period(bot, thread):
    for age in (1, 6, 8, 400):
        reply(thread, GOOD, sent_at=timezone.now() - timedelta(days=age))

    assert [tried(bot, "caps", days).covered for days in (7, 30, None)] == [2, 3, 4]


def test_new_defaults_pass_over_a_bot_with_its_own_setting(thread):
    own = Bot(name="own", rules={"emoji": {"max_count": 50}})
    create_bot(own)
    reply(Thread.objects.create(bot=own, key="a", source=Source.REST), with_emoji(8))
    following = reply(thread, with_emoji(8))

    backtest = tried(Installation.load(), "emoji", max_count=5)

    assert (backtest.covered, listed(backtest)) == (2, {"Newly flagged": [following]})


@pytest.mark.parametrize(("seconds", "most", "covered"), [(0, 100, 25), (60, 100, 25), (0, 12, 12), (60, 12, 12)])
def test_slices_count_each_reply_once_and_keep_few_examples(bot, thread, monkeypatch, seconds, most, covered):
    monkeypatch.setattr(backtests, "BATCH", 10)
    monkeypatch.setattr(backtests, "SLICE_SECONDS", seconds)
    monkeypatch.setattr(Backtest, "MAX_EXAMPLES", 3)
    monkeypatch.setattr(Backtest, "MAX_REPLIES", most)
    moment = timezone.now()
    store_turns([Draft(thread, "assistant", with_emoji(8), sent_at=moment) for _ in range(25)])

    backtest = tried(bot, "emoji", max_count=5)

    assert (backtest.covered, backtest.counts["flagged"], len(backtest.examples)) == (covered, covered, 3)


def test_an_erased_reply_leaves_the_results(bot, thread):
    reply(thread, with_emoji(8))
    backtest = tried(bot, "emoji", max_count=5)

    thread.delete()

    assert listed(backtest) == {"Newly flagged": []}


def test_saving_a_rule_ends_its_backtests(bot, thread):
    backtest = start_backtest(bot, "emoji", {"max_count": 5}, days=7)

    set_rule(bot, "emoji", {"max_count": 9}, actor="owner")

    assert not backtests.advance(backtest.pk)
    assert not Backtest.objects.exists()
