from playwright.sync_api import expect

from conversations.models import Message
from tests.chat import GOOD, LOOP, SICK, reply, say

MARKUP = '<img src="x" onerror="document.title = 1"><b>bold</b>'
DARK_SURFACE = "rgb(22, 23, 28)"


def test_a_newcomer_loads_the_samples_finds_the_broken_provider_and_removes_them(page, check_page):
    page.goto("/")
    check_page(page)
    page.get_by_role("button", name="Load sample data").click()
    expect(page.locator(".attention")).to_contain_text("via Cedar trips on", timeout=30_000)
    check_page(page)
    page.locator(".attention a").first.click()
    page.wait_for_url("**/replies/?*")
    check_page(page)
    for incident in Message.objects.filter(thread__title__regex="spiral|fallback", tripped=True, discarded=""):
        page.goto(incident.get_absolute_url())
        expect(page.get_by_role("heading", name="Attempts")).to_be_visible()
        check_page(page)
    page.goto("/")
    page.get_by_role("button", name="Remove sample data").click()
    expect(page.get_by_text("Welcome to Guardian")).to_be_visible(timeout=30_000)


def test_any_script_markup_and_an_endless_line_stay_text_and_fit(page, thread, check_page):
    thread.title = MARKUP + "x" * 100
    thread.save()
    say(thread, f"مرحبا بك. こんにちは 👩‍👩‍👧 {MARKUP} {'q' * 60_000}")
    odd = reply(thread, f"مرحبا بك في المتحف. {MARKUP}\n{GOOD}{LOOP}{'z' * 60_000}", model=MARKUP + "m" * 140)
    reply(thread, SICK)
    for address in ("/", "/replies/", odd.get_absolute_url()):
        page.goto(address)
        page.evaluate("document.querySelectorAll('main details:not(.menu)').forEach(part => part.open = true)")
        expect(page.locator("main")).to_contain_text(MARKUP[:20])
        expect(page.locator("main img")).to_have_count(0)
        check_page(page)
    expect(page.locator("#kept")).to_have_css("direction", "rtl")


def test_the_verdict_follows_the_typing(page, check_page):
    page.goto("/try/")
    page.get_by_label("The bot’s reply").fill(GOOD)
    expect(page.locator("#verdict")).to_contain_text("Clean.")
    page.get_by_label("The bot’s reply").fill(SICK)
    expect(page.locator("#cut summary")).to_contain_text("“Brighton.” ×")
    check_page(page)


def test_a_chosen_theme_holds_in_the_admin_too(page, check_page):
    page.goto("/")
    page.get_by_role("button", name="Switch theme").click()
    expect(page.locator("body")).to_have_css("background-color", DARK_SURFACE)
    page.goto("/admin/auth/user/")
    expect(page.locator("body")).to_have_css("background-color", DARK_SURFACE)
    page.get_by_role("button", name="Switch theme").click()
    check_page(page)


def test_a_phone_reaches_every_page_through_the_menu(phone, check_page):
    phone.goto("/")
    phone.get_by_role("button", name="Menu").click()
    phone.get_by_role("link", name="Flagged replies").click()
    expect(phone.get_by_text("No replies yet")).to_be_visible()
    check_page(phone)
    phone.goto("/replies/404/")
    expect(phone.get_by_text("Nothing is here")).to_be_visible()
    check_page(phone)
