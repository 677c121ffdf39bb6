from conversations.models import Message
from conversations.views.playground import MOST_CHARS
from tests.chat import GOOD, SICK


def verdict(client, **fields):
    return client.post("/try/", fields, headers={"HX-Request": "true"}).text


def test_it_gives_the_verdict_and_stores_nothing(owner_client):
    assert "Clean." in verdict(owner_client, text=GOOD)
    assert "Tripped." in verdict(owner_client, text=SICK)
    assert not Message.objects.exists()


def test_it_uses_the_chosen_bots_rules(owner_client, bot):
    bot.rules = {rule: {"mode": "report"} for rule in ("loop", "low_diversity")}
    bot.save()
    assert "Reported." in verdict(owner_client, text=SICK, bot=bot.pk)


def test_it_runs_the_style_rules_too(owner_client):
    assert "Shouting" in verdict(owner_client, text=GOOD.upper())


def test_too_long_a_text_is_refused_with_the_limit(owner_client):
    assert f"at most {MOST_CHARS} characters" in verdict(owner_client, text="a" * (MOST_CHARS + 1))
