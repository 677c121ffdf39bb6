from datetime import timedelta

from django.utils import timezone

from conversations.models import Alert, Outbox, Tally
from conversations.services.watching import watch_trips
from tests.chat import GOOD, SICK, reply
from tests.trouble import age_alerts, live, new_thread


def raised():
    watch_trips()
    return list(Alert.objects.order_by("id").values_list("kind", flat=True))


def test_three_trips_in_ten_replies_raise_one_alert(thread):
    for text in (SICK, GOOD, SICK):
        live(thread, text)
    assert raised() == []
    last = live(thread, SICK)
    assert raised() == raised() == ["thread_tripping"]
    assert (Alert.objects.get().message, Alert.objects.get().summary[:15]) == (last, "3 of its last 4")


def test_trips_far_apart_raise_nothing(thread):
    for text in [SICK, *[GOOD] * 5] * 2 + [SICK]:
        live(thread, text)
    assert raised() == []


def test_false_alarms_do_not_count(thread):
    for _ in range(3):
        live(thread, SICK)
    thread.messages.update(review="false_alarm")
    assert raised() == []


def test_a_thread_needs_three_fresh_trips_for_another_alert(thread):
    for _ in range(3):
        live(thread, SICK)
    watch_trips()
    age_alerts(hours=2)
    thread.messages.update(sent_at=timezone.now() - timedelta(hours=3))
    live(thread, SICK)
    assert raised() == ["thread_tripping"]
    live(thread, SICK)
    live(thread, SICK)
    assert raised() == ["thread_tripping"] * 2


def test_imported_history_raises_nothing(thread):
    for _ in range(12):
        reply(thread, SICK)
    assert raised() == []


def test_trips_while_the_worker_was_down_are_noticed(thread):
    Outbox.change(watched_until=timezone.now() - timedelta(hours=5))
    for _ in range(3):
        live(thread, SICK, sent_at=timezone.now() - timedelta(hours=4))
    assert raised() == ["thread_tripping"]


def usually(bot, trips_in_100):
    for counter, count in {"replies": 100, "tripped": trips_in_100}.items():
        Tally.objects.create(bot=bot, hour=timezone.now() - timedelta(days=1), counter=counter, count=count)


def test_a_jump_in_the_rate_raises_one_alert_with_both_rates(bot):
    usually(bot, 2)
    for text in [SICK, GOOD] * 8:
        live(new_thread(bot), text)
    assert raised() == raised() == ["trip_rate"]
    assert Alert.objects.get().summary == "8 of its last 16 replies tripped: 50%, against 2.0% in the week before."


def test_a_rate_that_is_usual_for_the_bot_is_no_jump(bot):
    usually(bot, 30)
    for text in [SICK, GOOD] * 8:
        live(new_thread(bot), text)
    assert raised() == []
