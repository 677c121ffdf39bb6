from datetime import timedelta

from django.core import mail
from django.utils import timezone

from conversations.models import Alert, Attempt, Bot, Fingerprint, Message, Run, Spend, Tally, Thread
from conversations.queries.overview import figures
from conversations.queries.periods import period_named
from conversations.services.bots import create_bot
from conversations.services.samples import load_samples, remove_samples
from guardian import specimens
from guardian.samples import talk, week
from tests.chat import SICK, reply


def test_the_week_holds_both_incidents_the_whole_ladder_and_one_broken_provider(db):
    load_samples()

    for specimen in (specimens.spiral(), specimens.brighton()):
        assert Message.objects.get(raw=specimen.text).content.startswith(specimen.healthy)
    ladders = Attempt.objects.order_by("number").values_list("message__outcome", "message__discarded")
    assert list(ladders.filter(thread__title="Sample: a fallback", message__tripped=True)) == [
        ("regenerated", "failed"),
        ("fallback", ""),
    ]
    assert list(ladders.filter(thread__title="Sample: a regeneration", number=2)) == [("regenerated", "")]
    routes = figures(period_named("30d"), None).routes
    assert [(route.model, route.provider) for route in routes if route.stands_out] == [week.BROKEN]
    assert Message.objects.filter(observed=True, tripped=True).exists()
    healthy = [answer for _, answer in talk.COMPANION + talk.SUPPORT + talk.STORY]
    assert not Message.objects.filter(raw__in=healthy).exists()
    now = timezone.now()
    assert not Message.objects.exclude(sent_at__range=(now - timedelta(days=8), now)).exists()
    assert not mail.outbox
    assert {alert.state for alert in Alert.objects.all()} == {Alert.State.UNMAILED}


def test_the_sample_agent_finishes_some_runs_and_meets_each_limit_without_passing_it(db):
    load_samples()

    runs = Run.objects.all()
    assert {run.state for run in runs} == {"model", "max_steps", "token_budget", "timeout", "stuck"}
    for run in runs:
        assert run.tokens == sum(attempt.tokens for attempt in run.attempts.all()) <= run.token_budget
        assert run.steps == run.attempts.count() <= run.max_steps
        assert run.model_seconds <= run.run_timeout
    assert Alert.objects.filter(kind=Alert.Kind.RUN_STOPPED).count() == 4
    assert not Spend.objects.exists()


def test_loading_twice_stores_once_and_removal_leaves_only_the_owners_data(thread):
    create_bot(Bot(name="sample-companion"))
    reply(thread, SICK)

    def census():
        return [model.objects.count() for model in (Bot, Thread, Message, Attempt, Fingerprint, Tally, Run, Alert)]

    before = census()
    assert load_samples()
    loaded = census()
    assert not load_samples()
    assert census() == loaded
    remove_samples()
    assert census() == before


def test_removal_spares_a_real_thread_that_was_given_to_a_sample_bot(db):
    load_samples()
    real = Thread.objects.create(bot=Bot.objects.get(name="sample-story"), key="mine", source="import")
    kept = reply(real, SICK)
    remove_samples()
    assert list(Message.objects.all()) == [kept]
    assert not Bot.objects.get().is_sample
