import re

from playwright.sync_api import expect

from tests.agents import begin, configure, finish, step, tool_loop


def test_the_owner_watches_a_run_and_stops_it(page, check_page, thread):
    history = tool_loop(thread, "abc", run="nightly")
    in_flight = begin(thread, history, run="nightly")
    page.goto("/runs/")
    check_page(page)
    page.get_by_role("link", name="nightly").click()
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    finish(in_flight, text="The cheapest flight leaves on Tuesday morning.")
    expect(page.get_by_text("The cheapest flight")).to_be_visible(timeout=15_000)
    check_page(page)

    page.get_by_role("button", name="Stop run").click()
    expect(page.get_by_text("Stopped after step 4.")).to_be_visible()
    check_page(page)


def test_the_owner_pauses_a_bot_from_its_run(page, bot, thread):
    configure(bot, token_budget=1000)
    page.goto(step(thread, run="job").run.get_absolute_url())
    expect(page.get_by_text("Budget: 1,000")).to_be_visible()
    page.get_by_role("button", name="Pause bot").click()
    expect(page.get_by_role("button", name="Resume bot")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/runs/\d+/$"))


def test_the_owner_changes_the_cap_and_prices_a_model_from_the_overview(page, check_page, thread):
    step(thread, model="home-made")
    page.goto("/")
    page.get_by_role("button", name="Change the cap").click()
    page.get_by_label("US dollars a day").fill("10")
    check_page(page)
    page.get_by_role("button", name="Save the cap").click()
    expect(page.locator("#spend")).to_contain_text("Unknown of $10.00")

    page.get_by_role("link", name="Enter a price").click()
    page.get_by_label("Input").fill("1000")
    page.get_by_label("Output").fill("5000")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added")).to_be_visible()
    step(thread, model="home-made")
    page.goto("/")
    expect(page.locator("#spend")).to_contain_text("$0.20+ of $10.00")
