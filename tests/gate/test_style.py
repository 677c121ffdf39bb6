import pytest

from guardian import gate
from tests.gate.replies import DEBRIS, GOOD, GOOD_JA, PARAGRAPH
from tests.gate.test_watch import stream


def enforce(rule, **settings):
    return gate.Thresholds({rule: {"mode": "enforce", **settings}})


@pytest.mark.parametrize(
    ("rule", "text", "value"),
    [
        ("caps", GOOD.upper(), 1),
        ("caps", "OK", 0),
        ("caps", GOOD_JA, 0),
        ("caps", "```\nSELECT NAME FROM PLANTS WHERE KIND = 'FERN'\n```", 0),
        ("asterisks", "*waves* **Hello**", 6),
        ("asterisks", "* one\n* two\n***\n`a * b` is 2*3 or 2 * 3", 0),
        ("asterisks", "## **Care**\n1. **Water:** often\n- **Light:** *soft*", 2),
        ("emoji", "👩‍👩‍👧 🇳🇿 👍🏽 1️⃣ ❤️", 5),
        ("emoji", "© 2020 Ferns™ #1 `🌿`", 0),
    ],
)
def test_style_is_measured(rule, text, value):
    assert gate.screen(text).values[rule] == value


def test_a_breach_is_reported_after_the_send_and_not_before():
    assert not gate.inspect(GOOD.upper()).flagged
    assert gate.screen(GOOD.upper()).findings == [gate.Finding("caps", 0, len(GOOD), 1, 0.6, False)]


def test_repeating_an_earlier_reply_is_measured_in_any_script():
    assert gate.screen(GOOD, earlier=[PARAGRAPH, GOOD.lower()]).values["self_repeat"] == 1
    assert gate.screen(GOOD_JA * 2, earlier=[GOOD_JA]).values["self_repeat"] > 0.9
    assert gate.screen(GOOD, earlier=[PARAGRAPH]).values["self_repeat"] == 0
    assert gate.screen("Good night!", earlier=["Good night!"]).values["self_repeat"] == 0


def test_an_enforced_count_cuts_before_the_excess():
    text, thresholds = f"{GOOD} So 🌿 very 🌱 green 🍀!", enforce("emoji", max_count=3)
    assert gate.inspect(text, thresholds=thresholds).text == GOOD
    assert stream(text, thresholds=thresholds)[1] == GOOD
    assert not gate.screen(text, thresholds=thresholds).findings


def test_an_enforced_count_lets_finished_sentences_stream():
    watch = gate.Watch(thresholds=enforce("emoji"))
    assert "".join(map(watch.feed, f"{GOOD} {PARAGRAPH}")).startswith(GOOD)


def test_an_enforced_count_brings_no_sick_text_back():
    text = f"{GOOD} " + DEBRIS.replace(" ", "*", 4).replace("ankleView ", "ankleView\n*a* ") + "\n" + "so on " * 90
    assert gate.inspect(text).text == gate.inspect(text, thresholds=enforce("asterisks", max_count=6)).text == GOOD


def test_every_threshold_of_a_cut_reply_is_measured():
    values = gate.screen(GOOD, raw=GOOD + " I hope that helps you." * 20).values
    assert (values["remainder"], values["remainder.min_letters"], values["caps.min_letters"]) == (2, 74, 74)
    assert 400 < values["low_diversity.min_chars"] < 480


def test_an_enforced_repeat_keeps_nothing():
    verdict = gate.inspect(GOOD, thresholds=enforce("self_repeat"), earlier=[GOOD])
    assert (verdict.text, verdict.substantive) == ("", False)


def test_health_is_measured_on_the_raw_reply():
    values = gate.screen(GOOD, raw=GOOD + " I hope that helps you." * 6, usual_length=100).values
    assert (values["loop"], round(values["length"], 1)) == (6, 2.3)
