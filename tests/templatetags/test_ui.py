import pytest

from conversations.templatetags import ui


@pytest.mark.parametrize(
    ("written", "value", "expected"),
    [
        (ui.number, 41033, "41,033"),
        (ui.number, 0.256, "0.256"),
        (ui.percent, 0.0004, "<0.1%"),
        (ui.percent, 0.25, "25%"),
        (ui.percent, None, "–"),
        (ui.duration, 0.25, "250 ms"),
        (ui.duration, 90, "1 min 30 s"),
        (ui.duration, 3600, "1 h"),
    ],
)
def test_figures_are_written_briefly(written, value, expected):
    assert written(value) == expected
