import re

from playwright.sync_api import expect

from conversations.models import Backtest, Bot, Message, Review
from tests.after_send import configure, finish, screen_all, with_emoji
from tests.chat import GOOD, reply


def test_an_owner_backtests_a_threshold_saves_it_and_promotes_the_rule(page, check_page, thread):
    for count in (1, 2, 9, 20):
        reply(thread, with_emoji(count))
    screen_all()
    Message.objects.filter(style_flagged=True).update(review=Review.RIGHT_CALL)
    page.goto("/admin/")
    check_page(page)
    page.get_by_role("link", name="Rules of companion").click()
    check_page(page)
    page.get_by_role("link", name="Emoji", exact=True).click()

    page.get_by_role("spinbutton").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Waiting for the worker")).to_be_visible()
    finish(Backtest.objects.get())

    expect(page.locator("#backtest .row")).to_contain_text("9 emoji")
    expect(page.locator(".histogram").first).to_contain_text("2 of the newest 4 replies")
    check_page(page)
    assert Bot.objects.get().rules == {}

    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Promote to enforce").click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("Enforce")
    assert Bot.objects.get().rules == {"emoji": {"max_count": 5, "mode": "enforce"}}


def test_an_owner_adds_a_bot_and_gets_its_key(page, check_page):
    page.goto("/admin/conversations/bot/add/")
    page.get_by_label("Name", exact=True).fill("guide")
    page.keyboard.press("Enter")

    expect(page.locator(".code")).to_contain_text(re.compile(r"gdn_\w{48}"))
    check_page(page)


def test_an_owner_adds_a_login(page, check_page):
    page.goto("/admin/")
    for link in ("Team", "Add a login"):
        page.get_by_role("link", name=link).click()
        check_page(page)
    page.get_by_label("Email").fill("second@example.com")
    page.get_by_label("Password").fill("seven swans on the canal")
    page.keyboard.press("Enter")

    expect(page.get_by_role("link", name="second@example.com")).to_be_visible()


def test_saving_one_setting_leaves_the_others_as_they_are(page, check_page, bot):
    configure(bot, system_prompt=f"\n{GOOD}\n\n Be brief. ", upstream_key="sk-secret")
    page.goto(f"/admin/conversations/bot/{bot.pk}/change/")
    check_page(page)
    Bot.objects.update(paused=True)
    before = Bot.objects.values().get()

    page.get_by_label("Judge model").fill("arbiter")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert Bot.objects.values().get() == before | {"judge_model": "arbiter"}
