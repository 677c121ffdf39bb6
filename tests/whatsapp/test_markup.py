import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.whatsapp.markup import bubbles, to_whatsapp, utf16_units


@pytest.mark.parametrize(
    ("markdown", "whatsapp"),
    [
        ("**Bold**, *slanted* and ~~gone~~", "*Bold*, _slanted_ and ~gone~"),
        ("***both*** and **a *b* c**", "*_both_* and *a _b_ c*"),
        ("这是**重点**内容", "这是*重点*内容"),
        ("## Plan\r\n* one\r\n* **two**", "*Plan*\r\n* one\r\n* *two*"),
        ("### **Plan**", "*Plan*"),
        ("**Run `a**b**` now**", "*Run `a**b**` now*"),
        ("[The map](https://example.com/a_(b)).", "The map (https://example.com/a_(b))."),
        ("![](https://example.com/a.png)", "https://example.com/a.png"),
        ("**https://example.com/~~a~~**", "*https://example.com/~~a~~*"),
        ("```python\n# **note**\n```", "```\n# **note**\n```"),
    ],
)
def test_markdown_becomes_whatsapps_own(markdown, whatsapp):
    assert to_whatsapp(markdown) == whatsapp


@pytest.mark.parametrize("text", ["2**8 and 3**2", "5 * 3 * 2", "*Already bold*", "__init__", "#1 fan", "a[i](x)"])
def test_what_only_looks_like_markdown_stays(text):
    assert to_whatsapp(text) == text


def test_a_code_block_is_closed_in_every_bubble():
    pieces = bubbles("```python\n" + "".join(f"print({n})\n" for n in range(30)) + "```", 100, 8).pieces
    assert len(pieces) > 2
    assert all(piece.startswith("```\nprint") and piece.endswith(")\n```") for piece in pieces)


def test_emoji_count_double_and_twilios_limit_beats_the_bots():
    assert [len(piece) for piece in bubbles("😀" * 1000, 4000, 8).pieces] == [750, 250]


FRAGMENTS = ["*", "**", "~~", "`", "```", "# ", "\n", " ", "word", "😀", "[a](", "https://b", ")"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=150).map("".join))
def test_bubbles_fit_and_lose_no_word(text):
    pieces = bubbles(text, 50, 1000).pieces
    assert all(0 < utf16_units(piece) <= 50 for piece in pieces)
    assert "".join(pieces).count("😀") == text.count("😀")
