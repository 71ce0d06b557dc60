import random
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo import Context, Data, Target, check_learner
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.language.kneser_ney import KneserNey
from deeplo.models.translation.mert import NBestLists
from deeplo.models.translation.phrase_based import PhraseBased
from deeplo.models.translation.phrase_search import PhraseSearch
from deeplo.models.translation.phrase_table import PhraseTable, consistent_spans
from deeplo.models.translation.word_alignment import align_words, grow_diag_final_and, hmm_posteriors
from deeplo.tasks import task_named
from deeplo.tasks.translation.scores import bleu

WEIGHTS = (0.3, 0.1, 0.2, 0.1, -0.1, 0.1, 0.4, -2, 0.6, 0.05)


@pytest.mark.parametrize("task", ["translation", "normalization"])
def test_keeps_the_contract(task):
    check_learner(PhraseBased(tuning_rounds=1, beam=3), task)


def test_forward_backward_equals_enumeration():
    rng = np.random.default_rng(0)
    emissions, jumps = rng.random((1, 4, 4)), rng.random(17)
    emissions[:, 3] = 1  # padding
    expected, expected_jumps = np.zeros((3, 4)), np.zeros(17)
    for path in product(range(4), repeat=3):
        probability, place, taken = 1.0, 0, []
        for j, i in enumerate(path):
            probability *= emissions[0, j, i] * (
                0.85 * jumps[8 + i - place] / jumps[9 - place :][:3].sum() if i else 0.15
            )
            taken += [8 + i - place] * bool(i)
            place = i or place
        expected[range(3), path] += probability
        np.add.at(expected_jumps, taken, probability)
    posteriors, counts = hmm_posteriors(emissions, np.array([[True, True, True, False]]), jumps)
    assert np.allclose(posteriors[0, :3], expected / expected[0].sum())
    assert np.allclose(counts, expected_jumps / expected[0].sum())


def test_alignment_finds_a_reversed_order():
    rng = random.Random(0)
    sources = [rng.sample("abcdefghij", rng.randint(1, 11) % 10 + 1) for _ in range(80)]
    links = align_words(sources, [[word * 2 for word in reversed(each)] for each in sources])
    assert links == [{(i, len(each) - 1 - i) for i in range(len(each))} for each in sources]


def test_grow_diag_final_and():
    forward, backward = {(0, 0), (1, 1), (1, 2), (4, 5)}, {(0, 0), (1, 1), (3, 0), (4, 7)}
    # (1, 2) grows, (4, 5) joins two free words, and then (3, 0) and (4, 7) each have a word that is taken.
    assert grow_diag_final_and(forward, backward) == forward


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 5)), max_size=6), st.integers(1, 6))
def test_phrases_are_exactly_the_consistent_ones(links, longest):
    expected = [
        (a, b, c, d)
        for a, b, c, d in product(range(6), range(6), range(7), range(7))
        if max(b - a, d - c) <= longest
        and any(a <= i < b for i, _ in links)
        and all((a <= i < b) == (c <= j < d) for i, j in links)
    ]
    assert sorted(consistent_spans(links, 5, 6, longest)) == expected


def test_phrase_and_lexical_scores():
    table = PhraseTable.extract(["ab", "a", "c"], ["xy", "z", "x"], [{(0, 0), (1, 1)}, {(0, 0)}, {(0, 0)}], 2)
    scores = {
        each.words: np.exp(each.features[:4]).round(6).tolist() for w in ("a", "ab") for each in table.translations(w)
    }
    assert scores == {("x",): [0.5] * 4, ("z",): [0.5, 1, 0.5, 1], ("x", "y"): [1, 1, 0.5, 0.5]}


def test_a_word_that_is_no_phrase_by_itself_takes_its_link():
    table = PhraseTable.extract(["ab"], ["x"], [{(0, 0), (1, 0)}], 2)
    assert [each.words for word in "aq" for each in table.translations(word)] == [("x",), ("q",)]


@pytest.fixture(scope="module")
def parts():
    sources, targets = ["abc", "ab", "ca", "bc", "a"], ["zxy", "xw", "zv", "yz", "xx"]
    links = [{(0, 1), (1, 2), (2, 0)}, *[{(0, 0), (1, 1)}] * 3, {(0, 0), (0, 1)}]
    return PhraseTable.extract(sources, targets, links, 3), KneserNey.train(targets, 3)


@pytest.mark.parametrize("words", ["abc", "cqab"])
def test_a_wide_search_lists_every_derivation_best_first(parts, words):
    table, model = parts
    expected = []
    for cuts in product([False, True], repeat=len(words) - 1):
        ends = [n for n, is_cut in enumerate([*cuts, True], 1) if is_cut]
        for spans in permutations(zip([0, *ends], ends, strict=False)):
            jumps = sum(abs(span[0] - before[1]) for before, span in zip([(0, 0), *spans], spans, strict=False))
            for phrases in product(*(table.translations(words[a:b]) for a, b in spans)):
                fluency = model.log_probability([word for each in phrases for word in each.words])
                expected.append(np.dot(WEIGHTS, [*np.sum([each.features for each in phrases], 0), fluency, -jumps]))
    found = PhraseSearch(table, model, WEIGHTS, 3, 10_000, 9).derivations(words)
    assert [np.dot(WEIGHTS, each.features) for each in found] == pytest.approx(sorted(expected, reverse=True))


@given(st.text("abcq", max_size=14), st.integers(1, 3), st.integers(0, 4))
def test_a_narrow_search_always_ends_and_keeps_to_its_limit(parts, words, beam, limit):
    best = next(PhraseSearch(*parts, (*WEIGHTS[:-1], -1), 3, beam, limit).derivations(words))
    assert best.words.count("q") == words.count("q")
    assert -best.features[-1] <= limit * len(words)


def test_tuning_turns_to_the_feature_that_tells_right_from_wrong():
    rng = np.random.default_rng(0)
    candidates = NBestLists(["a b c d e"] * 20, bleu())
    for sentence in range(20):
        candidates.add(sentence, [((rng.normal(), 1.0), "a b c d e"), ((rng.normal(), 0.0), "a x y")])
    weights = candidates.best_weights(np.array([0.9, -0.1]), rng)
    assert weights[1] > 2 * abs(weights[0])


def test_candidates_with_equal_features_are_all_kept():
    candidates = NBestLists(["a b c d"], bleu())
    candidates.add(0, [((1.0,), "a b c d"), ((1.0,), "d c b a")])
    assert candidates.score(["a b c d"]) == pytest.approx(100)


def test_learns_the_toy_languages_word_order():
    task = task_named("translation")
    train = Toy(sentences=100).load(task)["train"].examples

    def score(limit):
        learner = PhraseBased(phrase_length=1, distortion_limit=limit, tuning_rounds=0, beam=10)
        model = learner.fit(Data({"main": Target(task, train)}), Context()).model
        return task.score(Records(task.records(train[:40], list(model.predict(train[:40])))))["bleu"]

    assert score(3) > max(score(0) + 10, 70)
