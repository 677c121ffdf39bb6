import functools
import random

from hypothesis import given
from hypothesis import strategies as st

from guardian.aligning import align, anchored_pairs, best_pairs

TURNS = st.lists(st.integers(0, 4), max_size=12)


@given(st.sampled_from([align, anchored_pairs]), TURNS, TURNS)
def test_paired_turns_are_equal_and_in_order(pair, stored, sent):
    pairs = sorted(pair(stored, sent).items())
    assert all(sent[index] == stored[at] for index, at in pairs)
    assert [at for _, at in pairs] == sorted({at for _, at in pairs})


@given(TURNS, TURNS)
def test_as_many_turns_are_paired_as_can_be(stored, sent):
    @functools.cache
    def most(at, index):
        if at == len(stored) or index == len(sent):
            return 0
        return (
            1 + most(at + 1, index + 1) if stored[at] == sent[index] else max(most(at + 1, index), most(at, index + 1))
        )

    assert len(best_pairs(stored, sent)) == most(0, 0)


def test_anchors_pair_all_of_a_very_long_history():
    for sent in (list(range(30_000)), random.Random(0).choices(range(4), k=30_000)):
        assert len(anchored_pairs(sent[100:9000] + sent[9100:], sent)) == len(sent) - 200


def test_the_newest_of_two_equal_turns_is_the_match():
    assert best_pairs([1, 2, 1, 3], [1, 9]) == {0: 2}


def test_a_repetitive_history_is_paired_around_an_edit():
    stored = [1, 2] * 2500
    assert len(align(stored, [7, *stored[1:2000], 8, *stored[2001:], 9])) == len(stored) - 2
