from playwright.sync_api import expect

from conversations.models import Chunk, Inbound
from tests.chat import GOOD, reply, say
from tests.twilio_server import ACCOUNT

Status = Chunk.Status


def test_the_owner_saves_twilios_settings_beside_the_webhook_address(phone, bot, check_page):
    phone.goto(f"/connect/{bot.pk}/")
    card = phone.locator("#whatsapp")
    card.get_by_text("Or let Guardian be the bot").click()
    expect(card).to_contain_text("/whatsapp/companion/#rc=3&rp=ct,rt,5xx")
    card.get_by_label("Twilio account SID").fill(ACCOUNT)
    card.get_by_role("button", name="Save").click()
    expect(card).to_contain_text("Give the auth token as well")
    card.get_by_label("Twilio auth token").fill("token")
    card.get_by_role("button", name="Save").click()
    expect(card).to_contain_text("It cannot answer yet")
    check_page(phone)


def test_the_thread_shows_each_chunks_fate_and_sends_what_is_missing(phone, thread, check_page):
    turn, answer = say(thread, "When?"), reply(thread, GOOD)
    inbound = Inbound.objects.create(thread=thread, turn=turn, reply=answer, outcome="answered", chunks_needed=7)
    fates = [(Status.READ, ""), (Status.READ, ""), (Status.UNKNOWN, "No answer."), (Status.FAILED, "Over the limit.")]
    for number, (status, error) in enumerate(fates, start=1):
        inbound.chunks.create(number=number, status=status, error=error)
    Inbound.objects.create(thread=thread, turn=say(thread, "Hello?"), outcome="failed", error="The model failed.")

    phone.goto(thread.get_absolute_url())
    shown = phone.locator(f"#turn-{answer.pk}")
    for words in ("Chunks 1–2 Read", "Chunk 3 Unknown", "Chunk 4 Failed Over the limit.", "would take 7 chunks"):
        expect(shown).to_contain_text(words)
    check_page(phone)
    shown.get_by_role("button", name="Send what is missing").click()
    expect(shown).to_contain_text("Chunk 4 Waiting")
    expect(shown).to_contain_text("Chunk 3 Unknown")
