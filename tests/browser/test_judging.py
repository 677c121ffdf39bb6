import json

from playwright.sync_api import expect

from conversations.services.judging import judge_reply
from tests.after_send import configure
from tests.chat import GOOD, reply


def test_an_owner_has_a_reply_judged_and_agrees_with_the_verdict(page, check_page, bot, thread, model):
    model.will(json.dumps({"flattery": {"reason": "It gushes.", "verdict": "fail"}}))
    configure(bot, judge_url=model.url, judge_model="arbiter", judge_rubric="Flattery: Gushes.")
    message = reply(thread, GOOD)
    page.goto(message.get_absolute_url())

    page.get_by_role("button", name="Judge now").click()
    expect(page.get_by_text("Waiting for the worker")).to_be_visible()
    judge_reply(message.pk)

    expect(page.locator("#judgement")).to_contain_text("It gushes.")
    check_page(page)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Right call").click()
    page.goto("/")

    expect(page.get_by_role("region", name="Judge")).to_contain_text("with 1 of 1 reviewed flag")
    check_page(page)
    page.get_by_role("region", name="Judge").get_by_role("link", name="1 reply").click()
    expect(page.get_by_text(GOOD)).to_be_visible()
