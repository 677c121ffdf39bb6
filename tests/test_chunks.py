from hypothesis import given
from hypothesis import strategies as st

from guardian.chunks import SHORTENED_MARK, split

FAMILY = "👨‍👩‍👧"


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def test_a_paragraph_break_is_better_than_a_later_sentence_end():
    text = "One two three four five six.\n\nSeven. Eight nine ten eleven twelve."
    assert split(text, 50, 8).pieces == text.split("\n\n")


def test_text_without_spaces_breaks_at_its_own_full_stops():
    assert split("今日は晴れです。" * 3, 20, 8).pieces == ["今日は晴れです。" * 2, "今日は晴れです。"]


def test_an_emoji_sequence_stays_whole():
    assert split(FAMILY * 5, 20, 8, utf16).pieces == [FAMILY * 2, FAMILY * 2, FAMILY]


@given(st.text("ab .\n。😀", max_size=400), st.integers(12, 60), st.integers(1, 8), st.sampled_from([len, utf16]))
def test_pieces_keep_the_caps_and_lose_nothing_unless_they_say_so(text, size, limit, measure):
    chunks = split(text, size, limit, measure)
    assert len(chunks.pieces) <= limit
    assert all(0 < measure(piece) <= size for piece in chunks.pieces)
    joined = "".join(chunks.pieces)
    assert joined.endswith(SHORTENED_MARK) == chunks.shortened
    delivered = text[: chunks.delivered_chars] if chunks.shortened else text
    assert "".join(joined.removesuffix(SHORTENED_MARK).split()) == "".join(delivered.split())
