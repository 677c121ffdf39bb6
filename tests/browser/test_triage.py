import pytest
from playwright.sync_api import expect

from conversations.models import Message
from conversations.queries import reply_search
from tests.chat import SICK, reply, say


@pytest.fixture
def three(thread):
    """Three tripped replies, newest first as the list shows them."""
    say(thread, "When does the museum open?")
    return [reply(thread, f"{word} answer. {SICK}") for word in ("First", "Second", "Third")][::-1]


def row(page, message):
    return page.locator(f"#reply-{message.pk}")


def stored(messages, field):
    return [getattr(Message.objects.get(pk=message.pk), field) for message in messages]


def test_the_list_is_reviewed_by_keyboard_alone(page, three):
    page.goto("/replies/")
    for key in "jrqj":
        page.keyboard.press(key)
    expect(row(page, three[0])).to_contain_text("Right call")
    expect(row(page, three[1])).to_contain_text("Quarantined")
    page.keyboard.press("f")
    expect(page.locator("#decided")).to_contain_text("Release the full text")
    page.keyboard.press("l")
    expect(row(page, three[2])).to_contain_text("Released")
    assert stored(three, "review") == ["right_call", "", "false_alarm"]
    assert stored(three, "content")[2].endswith(SICK)

    page.keyboard.press("u")
    expect(row(page, three[2])).not_to_contain_text("Released")
    for key in ("k", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(f"**/replies/{three[1].pk}/")


def test_a_selection_is_quarantined_and_undone_in_one_step(page, three, check_page):
    page.goto("/replies/")
    for message in three[:2]:
        row(page, message).get_by_role("checkbox").check()
    page.keyboard.press("q")
    expect(page.locator("#decided")).to_contain_text("2 replies quarantined.")
    assert stored(three, "quarantined") == [True, True, False]
    check_page(page)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#decided")).to_contain_text("Undone.")
    assert stored(three, "quarantined") == [False, False, False]


def test_a_rows_button_leaves_the_selection_alone(page, three):
    page.goto("/replies/")
    page.get_by_label("Select all").check()
    row(page, three[1]).get_by_title("Right call").click()
    expect(row(page, three[1])).to_contain_text("Right call")
    assert stored(three, "review") == ["", "right_call", ""]


def test_keys_are_explained_and_ignored_while_typing(page, three, check_page):
    page.goto("/replies/")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("False alarm")
    check_page(page)
    page.keyboard.press("Escape")
    page.keyboard.type("/first\n")
    page.wait_for_url("**/replies/?q=first")
    expect(page.locator(".reply")).to_have_count(1)
    assert stored(three, "review") == ["", "", ""]


def test_filters_have_addresses_and_the_back_button_works(page, three):
    page.goto("/replies/")
    page.get_by_label("Outcome").select_option("fallback")
    page.wait_for_url("**/replies/?outcome=fallback")
    expect(page.get_by_text("No replies match")).to_be_visible()
    page.go_back()
    expect(page.locator(".reply")).to_have_count(3)
    expect(page.get_by_label("Outcome")).to_have_value("")


def test_a_search_carries_on_by_itself(page, three, monkeypatch):
    monkeypatch.setattr(reply_search, "SLICE_ROWS", 1)
    monkeypatch.setattr(reply_search, "FIRST_SLICE_ROWS", 1)
    page.goto("/replies/?q=first")
    expect(row(page, three[2])).to_be_visible()
    expect(page.locator("#rows > li")).to_have_count(1)
    row(page, three[2]).get_by_title("Right call").click()
    expect(row(page, three[2])).to_contain_text("Right call")


def test_on_a_phone_one_tap_quarantines_and_one_undoes(phone, three):
    phone.goto(three[0].get_absolute_url())
    phone.get_by_role("button", name="Quarantine").click()
    expect(phone.locator(".page-header")).to_contain_text("Quarantined")
    phone.get_by_role("button", name="Undo").click()
    expect(phone.locator(".page-header")).not_to_contain_text("Quarantined")
    phone.get_by_role("button", name="False alarm").click()
    phone.get_by_role("button", name="Release the full text").click()
    expect(phone.locator(".page-header")).to_contain_text("Released")
    phone.get_by_role("link", name="Open in the thread").click()
    phone.wait_for_url(f"**/threads/{three[0].thread_id}/?turn={three[0].pk}*")


def test_a_logged_out_or_failed_request_says_so(page, three):
    page.goto("/replies/")
    page.context.clear_cookies(name="sessionid")
    row(page, three[0]).get_by_title("Right call").click()
    expect(page.locator("#toasts")).to_contain_text("You are logged out")
    page.context.set_offline(True)
    row(page, three[0]).get_by_title("Right call").click()
    expect(page.locator("#toasts")).to_contain_text("cannot be reached")
    assert stored(three, "review") == ["", "", ""]


def test_dates_are_picked_on_a_phone(phone, three):
    phone.goto("/replies/")
    phone.get_by_text("Dates").click()
    expect(phone.locator(".dates")).to_be_in_viewport(ratio=1)
    phone.get_by_label("Last day").fill("2020-06-01")
    phone.get_by_role("button", name="Apply").click()
    phone.wait_for_url("**/replies/?until=2020-06-01")
    expect(phone.get_by_text("No replies match")).to_be_visible()
