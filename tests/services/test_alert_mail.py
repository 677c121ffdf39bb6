from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Alert, Bot, Installation, Outbox, Run
from conversations.services import alert_mail
from conversations.services.alerts import mute, record_alert
from conversations.services.bots import create_bot
from conversations.tasks.alerts import send_alerts, sweep_alerts
from tests.chat import LOOP
from tests.trouble import age_alerts, fall_back, new_thread

pytestmark = pytest.mark.usefixtures("mailbox")


def settle():
    age_alerts(seconds=4)
    send_alerts()


def states():
    return list(Alert.objects.order_by("id").values_list("state", flat=True))


def test_a_fallback_is_emailed_with_an_excerpt_and_a_link_to_its_turn(mailbox, thread):
    message = fall_back(thread)
    settle()
    assert mailbox.subjects == ["[Guardian] companion: A fallback was sent"]
    assert mailbox.envelopes[0].rcpt_tos == ["owner@example.com"]
    for body in (mailbox.text(), mailbox.html()):
        assert f"https://guardian.example.com/threads/{thread.pk}/?turn={message.pk}" in body
        assert 5 < body.count("Brighton.") < 30
    assert states() == ["sent"]


def test_a_burst_of_several_kinds_is_one_email(mailbox, bot):
    threads = [new_thread(bot) for _ in range(10)]
    for thread in threads * 4:
        fall_back(thread)
    run = Run.objects.create(bot=bot, key="nightly")
    record_alert(Alert.Kind.RUN_STOPPED, run=run, summary="It reached 100 steps.")
    settle()
    settle()
    assert len(mailbox.emails) == 1
    for words in (
        "fallback was sent (4 times)",
        "keeps tripping",
        "trip rate jumped",
        f"/runs/{run.pk}/",
        "more alerts",
    ):
        assert words in mailbox.text()
    assert set(states()) == {"sent"}


def test_more_of_the_same_is_folded_into_the_first_email(mailbox, thread):
    fall_back(thread)
    settle()
    age_alerts(minutes=10)
    fall_back(thread)
    settle()
    assert (len(mailbox.emails), states()) == (1, ["sent", "folded"])


def test_a_key_makes_a_repeat_a_no_op(bot):
    for _ in range(2):
        record_alert(Alert.Kind.SPEND_CAP, bot=bot, once="cap:today")
    assert Alert.objects.count() == 1


def test_an_account_alert_needs_no_bot(mailbox):
    record_alert(Alert.Kind.SPEND_WARNING, summary="$20 of $25.")
    settle()
    assert mailbox.subjects == ["[Guardian] Spend reached 80% of a cap"]
    assert "$20 of $25." in mailbox.text()


def test_while_mail_is_down_alerts_wait_and_then_share_an_email(mailbox, bot):
    mailbox.stop()
    fall_back(new_thread(bot))
    settle()
    outbox = Outbox.load()
    assert "refused the connection" in outbox.error
    assert outbox.retry_at < timezone.now() + timedelta(seconds=10)

    mailbox.start()
    fall_back(new_thread(bot))
    settle()
    assert states() == ["waiting", "waiting"]
    Outbox.change(retry_at=timezone.now())
    settle()
    assert (len(mailbox.emails), states(), Outbox.load().error) == (1, ["sent", "sent"], "")


def test_the_pause_between_tries_stops_growing(mailbox, thread):
    mailbox.stop()
    Outbox.change(failures=5000)
    fall_back(thread)
    settle()
    assert Outbox.load().retry_at <= timezone.now() + alert_mail.LONGEST_RETRY


def test_one_refused_recipient_is_shown_and_the_others_get_no_second_copy(mailbox, thread):
    Installation(pk=1, alert_recipients="a@example.com; gone@example.com").save()
    mailbox.refused = {"gone@example.com"}
    fall_back(thread)
    settle()
    assert (mailbox.envelopes[0].rcpt_tos, states()) == (["a@example.com"], ["sent"])
    assert "gone@example.com: 550" in Outbox.load().error


def test_without_a_server_alerts_wait_a_day_for_one(settings, thread):
    settings.EMAIL_URL = ""
    fall_back(thread)
    age_alerts(days=2)
    fall_back(thread)
    settle()
    sweep_alerts()
    assert (states(), Outbox.load().error) == (["unmailed", "waiting"], "")


def test_a_leased_outbox_is_left_to_its_holder_until_the_lease_ends(mailbox, thread):
    fall_back(thread)
    Outbox.change(lease_until=timezone.now() + timedelta(seconds=10))
    settle()
    assert not mailbox.emails
    Outbox.change(lease_until=timezone.now())
    settle()
    assert len(mailbox.emails) == 1


@pytest.mark.parametrize("scope", ["everything", "bot", "thread"])
def test_a_mute_stops_the_email_but_keeps_the_alert(mailbox, thread, scope):
    mute(**{"everything": {}, "bot": {"bot": thread.bot}, "thread": {"thread": thread}}[scope])
    fall_back(thread)
    settle()
    assert (mailbox.emails, states()) == ([], ["muted"])


def test_a_mute_covers_nothing_else_and_ends(mailbox, thread):
    other = Bot(name="other")
    create_bot(other)
    mute(bot=other)
    mute(thread=new_thread(thread.bot))
    mute(duration=timedelta(seconds=-1))
    fall_back(thread)
    settle()
    assert states() == ["sent"]


def test_a_kind_can_be_switched_off(thread):
    Installation(pk=1, unmailed_kinds=["fallback"]).save()
    fall_back(thread)
    record_alert(Alert.Kind.CHATTER, thread=thread)
    settle()
    assert states() == ["muted", "sent"]


def test_sample_data_is_never_emailed(mailbox, thread):
    thread.bot.is_sample = True
    thread.bot.save()
    for _ in range(8):
        fall_back(thread)
    settle()
    assert (mailbox.emails, set(states())) == ([], {"unmailed"})


def test_a_thread_erased_before_the_email_is_not_quoted(mailbox, bot):
    erased = new_thread(bot)
    fall_back(erased, " Hastings." * 200)
    fall_back(new_thread(bot))
    erased.delete()
    settle()
    assert "Brighton" in mailbox.text()
    assert "Hastings" not in mailbox.text() + str(list(Alert.objects.values()))


def test_users_text_stays_text(mailbox, thread):
    thread.key = "<i>key</i>\r\nBcc: someone@example.com"
    thread.save()
    fall_back(thread, " <b>Tom & 杰瑞</b>." * 200 + LOOP)
    settle()
    assert "<b>Tom & 杰瑞</b>" in mailbox.text()
    assert "&lt;b&gt;Tom &amp; 杰瑞" in mailbox.html()
    assert "<i>" not in mailbox.html()
    assert (mailbox.emails[0]["Bcc"], mailbox.envelopes[0].rcpt_tos) == (None, ["owner@example.com"])
