from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.models.transduction.alignment import _Lattice, align

WORDS = st.text("abſ漢 ", min_size=1, max_size=9)
SYLLABLES = {"山": "saan1", "水": "seoi2", "人": "jan4", "大": "daai6", "我": "ngo5"}


@given(st.lists(st.tuples(WORDS, WORDS), max_size=5))
def test_an_alignment_spells_both_sides(pairs):
    assert [tuple(map("".join, zip(*steps, strict=True))) for steps in align(pairs, iterations=2)] == pairs


def test_forward_backward_and_viterbi_agree_with_enumeration():
    word, label = "abc", "wxyz"
    lattice = _Lattice([(word, label)], {}, {})
    lattice.steps = np.arange(lattice.steps.size).reshape(lattice.steps.shape)
    weights = np.random.default_rng(0).normal(size=lattice.steps.size)
    expected, scores = np.zeros(lattice.steps.size), {}
    for inner in combinations_with_replacement(range(len(label) + 1), len(word)):
        cuts = (0, *inner, len(label))
        steps = [lattice.steps[0, i, cuts[i + 1], cuts[i + 1] - cuts[i]] for i in range(len(word) + 1)]
        scores[cuts] = np.exp(weights[steps].sum())
        expected[steps] += scores[cuts]
    assert lattice.posteriors(weights).ravel() == pytest.approx(expected / sum(scores.values()))
    assert tuple(lattice.best_cuts(weights)[0]) == max(scores, key=scores.get)


def test_letters_that_stay_are_aligned_with_themselves():
    assert align([("vnnd", "und"), ("vns", "uns")])[1] == (("v", "u"), ("n", "n"), ("s", "s"), ("", ""))


def test_another_script_is_aligned_by_what_occurs_together():
    pairs = [(a + b, SYLLABLES[a] + SYLLABLES[b]) for a, b in permutations(SYLLABLES, 2)]
    assert {step for steps in align(pairs) for step in steps} == {*SYLLABLES.items(), ("", "")}
    backwards = align([(label, word) for word, label in pairs])
    assert {step for steps in backwards for step in steps if step[1]} == {(v[-1], k) for k, v in SYLLABLES.items()}
