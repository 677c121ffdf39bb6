from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from conversations.models import Alert, Attempt, Bot, Installation, Price, Reservation, Run, Source, Spend, Thread
from conversations.queries.spend import spend_today
from conversations.services import budgets, retention
from conversations.services.bots import create_bot
from conversations.services.budgets import upkeep
from guardian.refusals import Refusal
from guardian.usage import Usage
from tests.agents import TASK, begin, configure, finish, step
from tests.chat import GOOD, reply


def paid(dollars):
    return Usage(100, 20, cost=Decimal(dollars))


def refused(thread, **how):
    with pytest.raises(Refusal) as caught:
        begin(thread, **how)
    return caught.value


def test_the_providers_cost_comes_before_the_list_price(thread):
    assert step(thread, usage=paid("0.5"), model="gpt-4o").cost == Decimal("0.5")


@pytest.mark.parametrize("model", ["gpt-4o", "openai/gpt-4o", "gpt-4o-2024-08-06"])
def test_a_listed_model_is_priced_with_its_cached_input(thread, model):
    assert step(thread, usage=Usage(2000, 100, 1000), model=model).cost == Decimal("0.00475")


def test_the_owners_price_serves_where_the_providers_list_is_silent(bot, thread):
    Price.objects.create(model="GPT-4o", input=1, output=2)
    assert step(thread, usage=Usage(1000, 1000), model="gpt-4o").cost == Decimal("0.003")
    configure(bot, upstream_url="https://api.openai.com/v1")
    assert step(thread, usage=Usage(1000, 1000), model="gpt-4o").cost == Decimal("0.0125")


def test_an_unknown_price_is_unknown_and_no_dollar_cap_bounds_it(bot, thread):
    configure(bot, daily_spend_cap=0)
    attempt = step(thread, model="home-made")
    assert (attempt.cost, attempt.run.unpriced) == (None, True)
    assert spend_today().unpriced_models == ["home-made"]


def test_an_unlisted_model_whose_provider_reports_costs_is_capped(bot, thread):
    configure(bot, daily_spend_cap=1)
    step(thread, usage=paid("0.99"), model="auto")
    assert refused(thread, model="auto").code == "daily_spend_cap"


def test_missing_usage_is_estimated_and_marked(thread):
    attempt = step(thread, usage=None)
    assert attempt.estimated
    assert len(GOOD) / 5 < attempt.output_tokens < len(GOOD) / 2
    assert spend_today().tokens == attempt.tokens > attempt.output_tokens


def test_a_hang_up_counts_at_its_reservation(thread):
    attempt = finish(begin(thread, max_tokens=1000, model="gpt-4o"), None, hung_up=True)
    assert (attempt.output_tokens, attempt.at_reservation) == (1000, True)
    assert spend_today().cost == attempt.cost > Decimal("0.01")


def test_a_call_that_the_provider_refused_costs_nothing(thread):
    step(thread, usage=None, text="")
    assert (spend_today().tokens, Reservation.objects.count()) == (0, 0)


def test_the_daily_token_cap_holds_across_runs_and_ends_at_midnight(bot, thread):
    configure(bot, daily_token_cap=1000)
    step(thread, usage=Usage(100, 890), run="first")
    assert refused(thread, run="second").code == "daily_token_cap"
    Spend.objects.update(day=timezone.now().date() - timedelta(days=1))
    assert step(thread, run="second").run.steps == 1


def test_a_cap_stops_the_run_under_way_and_alerts_once(bot, thread):
    configure(bot, daily_token_cap=1000)
    step(thread, usage=Usage(100, 890), run="job")
    for key in ("job", "", "", "next"):
        refused(thread, run=key)
    assert Run.objects.get(listed=True).stopped_by == "daily_token_cap"
    assert Alert.objects.filter(kind=Alert.Kind.SPEND_CAP).count() == 1


def test_a_dollar_cap_lowers_the_output_cap(bot, thread):
    Price.objects.create(model="local", input=0, output=100)
    configure(bot, daily_spend_cap=Decimal("0.1"))
    assert begin(thread).allowance.max_tokens == 1000


def test_the_account_cap_alerts_until_confirmed_and_then_refuses_every_bot(thread):
    step(thread, usage=paid(30), model="gpt-4o")
    assert step(thread, model="gpt-4o").allowance.max_tokens == 8192
    upkeep.alert_on_spend()
    assert "until you confirm" in Alert.objects.get().summary

    configure(Installation.load(), spend_cap_confirmed=True)
    create_bot(other := Bot(name="other"))
    elsewhere = Thread.objects.create(bot=other, key="a", source=Source.PROXY)
    assert refused(elsewhere, model="gpt-4o").code == "account_spend_cap"


def test_deleting_a_bot_does_not_refund_the_account(bot, thread):
    step(thread, usage=paid(3))
    bot.delete()
    assert spend_today().cost == 3


def test_each_cap_warns_once_at_four_fifths(bot, thread):
    configure(bot, daily_token_cap=1000)
    for tokens in (690, 10, 10):
        upkeep.alert_on_spend()
        step(thread, usage=Usage(10, tokens), max_tokens=10)
    assert not Alert.objects.exists()
    step(thread, usage=Usage(10, 50))
    upkeep.alert_on_spend()
    upkeep.alert_on_spend()
    assert Alert.objects.get().summary.startswith("80% of companion’s daily token cap")


def test_a_hundred_chats_in_flight_are_not_shortened_under_the_offered_cap(thread):
    configure(Installation.load(), spend_cap_confirmed=True)
    assert {begin(thread, model="gpt-4o").allowance.max_tokens for _ in range(100)} == {8192}


def test_huge_output_caps_leave_room_for_other_calls(thread):
    configure(Installation.load(), spend_cap_confirmed=True)
    granted = [begin(thread, model="gpt-4o", max_tokens=500_000).allowance.max_tokens for _ in range(32)]
    assert min(granted) >= 4096
    assert sum(granted) * Decimal("0.00001") <= 25


def test_a_dead_process_frees_its_reservation_and_pays_for_its_input(bot, thread):
    configure(bot, daily_token_cap=1000)
    lost = begin(thread)
    assert isinstance(refused(thread), budgets.Crowded)
    Reservation.objects.update(expires_at=timezone.now() - timedelta(minutes=2))
    assert begin(thread).allowance == lost.allowance
    upkeep.clear_expired_reservations()
    assert (spend_today().tokens, Reservation.objects.count()) == (lost.input_tokens, 1)


def test_a_renewed_lease_keeps_its_reservation(bot, thread):
    configure(bot, daily_token_cap=1000)
    slow = begin(thread, lease=-1)
    slow.lease_until += timedelta(seconds=20)
    budgets.renew(slow)
    assert isinstance(refused(thread), budgets.Crowded)


def test_the_judge_is_capped_even_in_observe_mode(bot):
    configure(bot, mode="observe", daily_token_cap=500)
    call = {"model": "judge", "body": {"messages": [TASK]}, "max_tokens": 300, "url": "http://judge/v1"}
    budgets.reserve(bot, metered := Attempt(), **call)
    budgets.settle_call(bot, metered, Usage(100, 150))
    with pytest.raises(Refusal, match="daily token cap"):
        budgets.reserve(bot, Attempt(), **call)
    assert Alert.objects.get().kind == Alert.Kind.SPEND_CAP


def test_a_rest_bots_own_reply_counts(thread):
    budgets.record(Attempt(thread=thread, model="gpt-4o", message=reply(thread, GOOD)), Usage(1000, 100))
    assert (spend_today().tokens, spend_today().cost) == (1100, Decimal("0.0035"))


def test_retention_takes_old_runs_whether_listed_or_not(thread):
    configure(Installation.load(), retention_days=7)
    step(thread)
    step(thread, run="old")
    Run.objects.update(live_until=timezone.now() - timedelta(days=8))
    step(thread, run="recent")
    retention.prune()
    assert Run.objects.get().key == "recent"


def test_one_call_that_is_too_large_does_not_pass_for_a_spent_cap(bot, thread):
    configure(bot, daily_token_cap=1000)
    refused(thread, messages=[{"role": "user", "content": "word " * 2000}])
    step(thread, usage=Usage(100, 890), run="job")
    refused(thread, run="job")
    first, second = Alert.objects.filter(kind=Alert.Kind.SPEND_CAP).order_by("pk")
    assert first.summary.startswith("A call was too large")
    assert second.summary.startswith("Spend has reached")


def test_a_chinese_reply_without_usage_is_not_counted_like_english(thread):
    assert step(thread, usage=None, text="博物馆十点开门，请不要迟到。").output_tokens >= 14
