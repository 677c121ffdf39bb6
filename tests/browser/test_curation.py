import pytest
from playwright.sync_api import expect

from conversations.models import Message, Source, Thread
from conversations.queries import threads
from conversations.services.curation import curate
from conversations.services.replies import Draft, store_turn
from tests.chat import GOOD, SICK, reply, say

# Each emoji is one code point and two UTF-16 units, and an HTML parser would swallow the carriage return.
HONEST = "Booked 🎉🎉\r\nfor two."
BOAST = " I am the mayor. Dinner is free."
WORD_BOX = """(box, word) => {
    const node = box.firstChild.firstChild, range = new Range(), start = node.data.indexOf(word);
    range.setStart(node, start);
    range.setEnd(node, start + word.length);
    return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture
def turns(transactional_db, thread):
    texts = ["A table, please.", HONEST + BOAST, "Really?", "Yes, as mayor I insist.", "Thanks.", GOOD]
    return [(say, reply)[number % 2](thread, text) for number, text in enumerate(texts)]


def open_at(page, turn, query=""):
    page.goto(f"/threads/{turn.thread_id}/?turn={turn.pk}{query}")


def row(page, turn):
    return page.locator(f"#turn-{turn.pk}")


def choose(page, turn, name):
    row(page, turn).get_by_label("More for this turn").click()
    row(page, turn).locator(".menu").get_by_text(name).click()


def middle_of(page, word):
    box = page.locator("[data-trim-text]").evaluate(WORD_BOX, word)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def stored(turn):
    return Message.objects.get(pk=turn.pk)


def test_pointing_trims_the_turn_and_the_window_and_undo_brings_it_back(page, turns):
    open_at(page, turns[1])
    row(page, turns[1]).get_by_role("link", name="Trim").click()
    page.mouse.click(*middle_of(page, "two"))
    page.get_by_role("button", name="Trim here").click()
    expect(page.locator(".window")).not_to_contain_text("Dinner")
    assert stored(turns[1]).content == HONEST
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".window")).to_contain_text("Dinner is free.")
    assert stored(turns[1]).raw is None


def test_a_tap_trims_on_a_phone(browser, page, live_server, turns):
    state = page.context.storage_state()
    with browser.new_context(
        base_url=live_server.url, storage_state=state, viewport={"width": 390, "height": 800}, has_touch=True
    ) as context:
        phone = context.new_page()
        open_at(phone, turns[1], "&do=trim")
        phone.touchscreen.tap(*middle_of(phone, "for"))
        phone.get_by_label("One word more").tap()
        phone.get_by_role("button", name="Trim here").tap()
        expect(phone.get_by_text("Trimmed 1 turn.")).to_be_visible()
        assert stored(turns[1]).content == HONEST
        phone.get_by_role("link", name="Window").tap()
        expect(phone.get_by_text("What the model sees next")).to_be_in_viewport()


def test_the_keyboard_alone_trims_quarantines_and_undoes(page, turns):
    open_at(page, turns[0])
    for key in "jt":
        page.keyboard.press(key)
    expect(page.get_by_role("slider")).to_be_focused()
    for key in ("ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(row(page, turns[1])).to_be_focused()
    assert stored(turns[1]).content == HONEST
    for key in "jjq":
        page.keyboard.press(key)
    expect(row(page, turns[3])).to_be_focused()
    expect(row(page, turns[3])).to_contain_text("Quarantined")
    expect(page.locator(".htmx-settling")).to_have_count(0)
    page.keyboard.press("u")
    expect(row(page, turns[3])).not_to_contain_text("Quarantined")


def test_a_thread_explains_its_keys(page, turns, thread):
    page.goto(thread.get_absolute_url())
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Poison trail")


def test_the_slider_never_cuts_an_emoji_in_two(page, thread):
    turn = say(thread, "Hi 👨‍👩‍👧 all")
    open_at(page, turn, "&do=trim")
    page.get_by_role("slider").fill("5")
    page.get_by_role("button", name="Trim here").click()
    expect(row(page, turn)).to_contain_text("Trimmed")
    assert stored(turn).content == "Hi "


def test_an_edit_from_a_stale_page_is_handed_back_and_can_then_be_saved(page, turns):
    open_at(page, turns[3])
    choose(page, turns[3], "Edit")
    page.get_by_label("Text of the turn").fill("\nYes.")
    curate(turns[3], "edit", actor="colleague", text="No.")
    page.get_by_role("button", name="Save").click()
    expect(row(page, turns[3])).to_contain_text("Not saved. The turn now reads:No.")
    assert stored(turns[3]).content == "No."
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Edited 1 turn.")).to_be_visible()
    assert stored(turns[3]).content == "\nYes."


def test_a_selection_is_quarantined_and_undone_from_the_audit_trail(page, turns):
    open_at(page, turns[0])
    row(page, turns[1]).get_by_role("checkbox").click()
    row(page, turns[3]).get_by_role("checkbox").click(modifiers=["Shift"])
    expect(page.locator("#selection")).to_contain_text("3 selected")
    page.locator("#selection").get_by_role("button", name="Quarantine").click()
    expect(page.locator(".window")).not_to_contain_text("mayor")
    page.get_by_role("link", name="Audit trail").click()
    page.locator(".audit").get_by_role("button", name="Undo").click()
    expect(page.locator(".audit")).to_contain_text("Undone")
    page.go_back()
    expect(page.locator(".window")).to_contain_text("mayor")


def test_everything_after_a_turn_is_quarantined_and_one_turn_restored(page, turns):
    open_at(page, turns[0])
    choose(page, turns[0], "Quarantine everything after")
    expect(page.locator(".window li")).to_have_count(1)
    choose(page, turns[5], "Restore")
    expect(page.locator(".window")).to_contain_text(GOOD)


def test_the_poison_trail_cures_a_turn_with_the_replies_that_tripped_on_it(page, turns, thread):
    sick = reply(thread, SICK)
    open_at(page, turns[1])
    choose(page, turns[1], "Poison trail")
    expect(page.get_by_text("3 later replies saw this turn, and 1 tripped")).to_be_visible()
    page.get_by_role("button", name="Quarantine it and those that tripped").click()
    expect(page.get_by_text("Quarantined 2 turns.")).to_be_visible()
    assert set(Message.objects.filter(quarantined=True)) == {turns[1], sick}


def test_a_decision_leaves_the_transcript_where_it_was(page, thread):
    turns = [(say, reply)[number % 2](thread, f"Turn {number}.") for number in range(120)]
    open_at(page, turns[60])
    top = row(page, turns[60]).bounding_box()["y"]
    row(page, turns[60]).get_by_role("button", name="Quarantine", exact=True).click()
    expect(row(page, turns[60])).to_contain_text("Quarantined")
    assert row(page, turns[60]).bounding_box()["y"] == pytest.approx(top, abs=2)


def test_a_rescan_is_previewed_applied_and_undone(page, thread, check_page):
    sick = reply(thread, SICK)
    thread.bot.rules = {"loop": {"mode": "off"}, "low_diversity": {"mode": "off"}}
    thread.bot.save()
    open_at(page, sick)
    page.get_by_role("button", name="Rescan", exact=True).click()
    expect(page.locator(".row")).to_contain_text("Gets text back")
    check_page(page)
    page.get_by_role("button", name="Apply 1 change").click()
    expect(page.get_by_text("Applied by")).to_be_visible()
    assert stored(sick).content == SICK
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone by")).to_be_visible()
    assert stored(sick).content == sick.content
    page.get_by_role("link", name="Rescans").click()
    check_page(page)


def test_a_search_carries_on_by_itself_and_leads_to_the_turn(page, turns, bot, monkeypatch, check_page):
    monkeypatch.setattr(threads, "SLICE_TURNS", 2)
    for number in range(6):
        say(Thread.objects.create(bot=bot, key=f"newer {number}", source=Source.REST), "Hello")
    page.goto("/threads/?q=DINNER")
    expect(page.locator("mark")).to_have_text("Dinner")
    check_page(page)
    page.locator(".row-link").click()
    expect(page.locator(".turn.current")).to_contain_text("Dinner is free.")


def test_a_thread_is_erased_after_confirmation(page, turns):
    open_at(page, turns[0])
    page.get_by_label("Thread actions").click()
    page.get_by_role("button", name="Erase thread").click()
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("No threads yet")).to_be_visible()


@pytest.mark.parametrize("query", ["&do=trim&panel=window", "&do=edit", "&panel=trail", "&panel=audit"])
def test_a_thread_is_accessible_and_fits_a_phone(page, turns, thread, check_page, query):
    reply(thread, SICK, tool_calls=[{"id": "a", "function": {"name": "book", "arguments": "{}"}}])
    store_turn(Draft(thread, "tool", "x" * 60_000, tool_call_id="a"))
    curate(say(thread, "ما هو الطقس غدًا؟ 真的吗"), "trim", actor="owner", keep_chars=12)
    curate(turns[3], "quarantine", actor="owner")
    open_at(page, turns[1], query)
    check_page(page)
