import random

from hypothesis import given
from hypothesis import strategies as st

from guardian.fingerprints import passage_digests, probes
from guardian.resent import Haystack, surviving

KEPT = "The harbour opens at six, and the first ferry leaves at seven. Bring a coat, since the deck is cold."
CUT = " Now I should think about what the user really wants from me here."


def test_a_copy_loses_what_was_cut_and_keeps_its_own_formatting():
    copy = KEPT.replace("harbour", "*harbour*")
    assert surviving(copy + CUT, KEPT) == copy
    assert surviving(f"Hmm, let me see. {copy}", KEPT) == copy


def test_a_chunk_is_kept_cut_or_dropped_by_where_it_lies():
    assert surviving(KEPT[10:70], KEPT) == KEPT[10:70]
    assert surviving(f"(2/3) {KEPT[22:]}{CUT}", KEPT) == f"(2/3) {KEPT[22:]}"
    assert surviving(CUT, KEPT) == ""


def test_text_that_the_owner_took_from_the_middle_does_not_survive():
    assert surviving(KEPT.replace(" Bring", f"{CUT} Bring"), KEPT) == ""


def test_a_run_of_emoji_that_was_cut_does_not_survive_in_a_reformatted_copy():
    copy = KEPT.replace("harbour", "*harbour*")
    assert surviving(copy + " 🌊" * 200, KEPT) == surviving(copy + "🌊" * 200 + CUT, KEPT) == copy


@given(st.lists(st.text("ab", min_size=30, max_size=60), min_size=1, max_size=4), st.integers(0, 7))
def test_the_haystack_finds_what_a_plain_search_does(texts, start):
    needle = texts[0][start : start + Haystack.SHORTEST]
    holders = {number for number, text in enumerate(texts) if needle in text}
    found = set(Haystack(texts).holders(needle))
    assert (found <= holders, len(found)) == (True, min(len(holders), 2))


@given(st.integers(0, 900), st.integers(63, 400))
def test_any_long_stretch_of_a_text_is_recognised_but_only_under_the_same_key(start, length):
    text = "".join(random.Random(1).choices("abcdefgh", k=1000))
    stored = passage_digests(b"key", text)
    assert all(probe & stored for probe in probes(b"key", text[start : start + length].upper()))
    assert not any(probe & stored for probe in probes(b"other", text[start : start + length]))
