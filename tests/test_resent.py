import random

from hypothesis import given
from hypothesis import strategies as st

from guardian.fingerprints import passage_digests, probes
from guardian.resent import align, surviving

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


@given(st.lists(st.integers(0, 4), max_size=12), st.lists(st.integers(0, 4), max_size=12))
def test_paired_turns_are_equal_and_in_order(stored, sent):
    pairs = sorted(align(stored, sent).items())
    assert all(sent[index] == stored[at] for index, at in pairs)
    assert [at for _, at in pairs] == sorted({at for _, at in pairs})


@given(st.integers(0, 900), st.integers(63, 400))
def test_any_long_stretch_of_a_text_is_recognised_but_only_under_the_same_key(start, length):
    text = "".join(random.Random(1).choices("abcdefgh", k=1000))
    stored = passage_digests(b"key", text)
    assert all(probe & stored for probe in probes(b"key", text[start : start + length].upper()))
    assert not any(probe & stored for probe in probes(b"other", text[start : start + length]))
