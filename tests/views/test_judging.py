from django.template.loader import render_to_string

from conversations.models import JudgeCall, Judgement
from tests.after_send import configure
from tests.chat import GOOD, reply, say

HTMX = {"HX-Request": "true"}


def url(message):
    return f"/replies/{message.pk}/judgement/"


def test_judge_now_queues_the_reply_once_and_polls(owner_client, bot, thread):
    configure(bot, judge_model="arbiter")
    message = reply(thread, GOOD)

    cards = [owner_client.post(url(message), headers=HTMX).text for _ in range(2)]

    assert Judgement.objects.get().trigger == "requested"
    assert all(f'hx-get="{url(message)}"' in card for card in cards)


def test_without_a_judge_the_card_points_to_the_setting(owner_client, thread):
    message = reply(thread, GOOD)

    assert "Choose a judge" in owner_client.get(url(message), headers=HTMX).text
    assert owner_client.post(url(message), headers=HTMX).status_code == 409


def test_only_replies_are_judged(owner_client, thread):
    assert owner_client.post(url(say(thread, "Hello."))).status_code == 404


def test_the_judges_words_stay_text(owner_client, bot, thread):
    verdicts = [{"criterion": "<i>Tone", "passed": False, "reason": "<img src=x>"}]
    message = reply(thread, GOOD)
    Judgement.objects.create(message=message, bot=bot, state="error", error="<script>", verdicts=verdicts)

    card = owner_client.get(url(message), headers=HTMX).text

    assert all(f"&lt;{tag}" in card and f"<{tag}" not in card for tag in ("i&gt;", "img", "script"))


def test_the_overview_never_shows_an_unknown_price_as_zero(bot):
    assert render_to_string("overview/_judge.html").strip() == ""
    configure(bot, judge_model="arbiter")
    JudgeCall.objects.create(bot=bot, model="arbiter")

    card = render_to_string("overview/_judge.html")

    assert "Unknown" in card
    assert "$" not in card
