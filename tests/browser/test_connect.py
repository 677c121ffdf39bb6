from playwright.sync_api import expect

from conversations.models import Bot, Source, Thread
from tests.agents import step


def test_the_owner_connects_a_bot_and_the_page_turns_green(page, check_page, model):
    page.goto("/connect/")
    page.get_by_label("Name").fill("support")
    page.get_by_label("Agent").check()
    page.get_by_label("Address").fill(model.url)
    page.get_by_role("button", name="Test the model").click()
    expect(page.get_by_text("lists 1 model")).to_be_visible()
    check_page(page)

    page.get_by_label("Model", exact=True).fill("scripted")
    page.get_by_role("button", name="Create bot").click()
    expect(page.get_by_text("answered in")).to_be_visible()
    key = page.locator(".code pre").first.inner_text()
    page.get_by_role("tab", name="Python").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text(f'apiKey: "{key}"')
    expect(page.get_by_text("Waiting for the first reply")).to_be_visible()
    check_page(page)

    step(Thread.objects.create(bot=Bot.objects.get(kind="agent"), key="first", source=Source.PROXY))
    expect(page.get_by_text("Connected.")).to_be_visible(timeout=15_000)
    page.reload()
    assert key not in page.content()
