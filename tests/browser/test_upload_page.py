from playwright.sync_api import expect

from conversations.models import Upload
from conversations.services.uploads import load_upload
from tests.chat import GOOD, SICK
from tests.logs.samples import whatsapp_chat

DROP = """(zone, log) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([log], "WhatsApp Chat with Bot.txt"));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer}));
}"""


def test_a_dropped_chat_loads_once_its_owner_has_named_the_bot(page, check_page):
    page.goto("/upload/")
    check_page(page)
    page.locator(".dropzone").evaluate(DROP, whatsapp_chat("When?", SICK))
    page.get_by_role("button", name="Upload and load").click()
    expect(page.get_by_text("Waiting for the worker")).to_be_visible()
    load_upload(Upload.objects.get().pk)
    page.get_by_role("radio", name="Bot").check()
    check_page(page)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("Waiting for the worker")).to_be_visible()
    load_upload(Upload.objects.get().pk)
    page.get_by_role("link", name="Review the flagged replies").click()
    expect(page.get_by_text(GOOD)).to_be_visible()
