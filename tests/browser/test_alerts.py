import pytest
from playwright.sync_api import expect

from conversations.models import Alert, Run
from conversations.services.alerts import record_alert
from conversations.tasks.alerts import send_alerts, watch_trips
from tests.chat import SICK, say
from tests.trouble import age_alerts, fall_back, live


@pytest.fixture
def burst(page, thread):
    for _ in range(3):
        fall_back(thread)
    run = Run.objects.create(bot=thread.bot, key="nightly-" + "x" * 80)
    record_alert(Alert.Kind.RUN_STOPPED, run=run, summary="It reached its limit of 100 steps.")
    age_alerts(seconds=4)


def test_the_owner_sets_up_mail_and_mutes_a_bot(phone, burst, mailbox, settings, check_page):
    settings.EMAIL_URL = ""
    phone.goto("/alerts/")
    check_page(phone)
    phone.get_by_role("link", name="Set up email").click()
    phone.get_by_label("Server", exact=True).fill("127.0.0.1")
    phone.get_by_label("Port", exact=True).fill(str(mailbox.port))
    phone.get_by_role("button", name="Save and send a test email").click()
    expect(phone.get_by_role("alert")).to_contain_text("Check the port and the encryption")
    check_page(phone)

    phone.get_by_label("Encryption").select_option("none")
    phone.get_by_role("button", name="Save and send a test email").click()
    expect(phone.get_by_text("A test email went to owner@example.com")).to_be_visible()
    assert mailbox.subjects == ["[Guardian] Test email"]

    phone.get_by_role("button", name="Mute", exact=True).click()
    phone.get_by_label("What").select_option(label="companion")
    phone.get_by_role("dialog").get_by_role("button", name="Mute").click()
    expect(phone.get_by_text("companion is muted until")).to_be_visible()


def test_the_email_fits_a_phone(phone, burst, mailbox, check_page):
    send_alerts()
    phone.set_content(mailbox.html())
    check_page(phone)


def test_the_email_leads_to_a_cured_thread_in_two_clicks(phone, thread, mailbox, settings, live_server):
    settings.GUARDIAN_URL = live_server.url
    for _ in range(3):
        say(thread, "Where do I live?")
        sick = live(thread, SICK)
    watch_trips()
    age_alerts(seconds=4)
    send_alerts()
    phone.set_content(mailbox.html())
    phone.get_by_role("link", name="Open the thread").click()
    turn = phone.locator(f"#turn-{sick.pk}")
    expect(turn).to_be_in_viewport()
    turn.get_by_role("button", name="Quarantine", exact=True).first.click()
    expect(turn).to_contain_text("Quarantined")
