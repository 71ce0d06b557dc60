import random

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from deeplo import check_learner
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Refusal, Target
from deeplo.models.baselines.identity import Identity
from deeplo.models.baselines.lookup import Lookup
from deeplo.models.casing import restore_capitals
from deeplo.models.classification.linear import sklearn_penalty
from deeplo.models.transduction.conditional_logit import fit_conditional_logit
from deeplo.models.transduction.lexicon import count_words
from deeplo.models.transduction.rewrite import Rewrite
from deeplo.tasks import task_named

TASK = task_named("normalization")
CYRILLIC = str.maketrans("aeioukstmn", "аеиоукстмн")


def fitted(learner, pairs, **resources):
    train = [TASK.example(str(number), *pair) for number, pair in enumerate(pairs)]
    model = learner.fit(Data({MAIN: Target(TASK, train)}, resources=resources), Context()).model
    return lambda *words: list(model.predict(TASK.example("", word) for word in words))


def labels(predictions):
    return [prediction.label for prediction in predictions]


def made_up_words(count):
    rng = random.Random(0)
    words = ("".join(rng.choice("kstmn") + rng.choice("aeiou") for _ in range(3)) for _ in range(2 * count))
    return list(dict.fromkeys(words))[:count]


@pytest.mark.parametrize("learner", [Identity(), Lookup(), Rewrite(ranking_words=20)])
def test_contract(learner):
    check_learner(learner, "normalization", {"target_text": ("kovat 3", "shim 1")})
    assert isinstance(learner.check(task_named("pos"), frozenset()), Refusal)


def test_lookup_takes_the_most_frequent_label_and_is_surer_of_frequent_words():
    predict = fitted(Lookup(), [("in", "ihn"), ("in", "in"), ("in", "in"), ("jm", "ihm")] + [("vnd", "und")] * 5)
    assert labels(predict("in", "vnd", "new")) == ["in", "und", "new"]
    mixed, once, often = (prediction.confidence for prediction in predict("in", "jm", "vnd"))
    assert mixed < once < often < 1


@pytest.mark.parametrize(
    "pair_of",
    [
        lambda word: (word, word.replace("ke", "che").replace("ki", "chi").replace("k", "c")),
        lambda word: (word, word.translate(CYRILLIC)),
        lambda word: (f"ge{word}t", f"{word}en"),
        lambda word: (word, word[:-1] + word[-1].replace("a", "á").replace("e", "é")),
    ],
    ids=["context", "script", "lemma", "accent"],
)
def test_rewrite_generalises_to_unseen_words(pair_of):
    pairs = [pair_of(word) for word in made_up_words(130)]
    words, expected = zip(*pairs[100:], strict=True)
    predictions = fitted(Rewrite(ranking_words=40), pairs[:100])(*words)
    assert labels(predictions) == list(expected)
    assert np.mean([prediction.confidence for prediction in predictions]) > 0.85


def test_a_word_list_settles_what_rules_cannot_and_confidence_says_so():
    modern = made_up_words(300)
    pairs = [(word.replace("e", "i"), word) for word in modern]
    words, expected = zip(*pairs[200:], strict=True)
    accuracies = []
    for resources in ({}, {"target_text": [word.title() for word in modern]}):
        predictions = fitted(Rewrite(), pairs[:200], **resources)(*words)
        accuracies.append(np.mean(np.array(labels(predictions)) == expected))
        assert np.mean([each.confidence for each in predictions]) == pytest.approx(accuracies[-1], abs=0.12)
    assert accuracies[0] < 0.7
    assert accuracies[1] > 0.9


@pytest.mark.parametrize("pairs", [[], [("vnd", "und")], [("vnd", "und"), ("ab", "a"), ("b", "bbbbbbbbbbbb")]])
def test_unknown_characters_stay_however_few_the_pairs(pairs):
    assert labels(fitted(Rewrite(), pairs)("þe", "漢字", "é")) == ["þe", "漢字", "é"]


def test_rules_from_a_sample_of_a_large_corpus_still_know_every_character(monkeypatch):
    monkeypatch.setattr("deeplo.models.transduction.rewrite_rules._MOST_PAIRS", 20)
    pairs = [(word, word.translate(CYRILLIC)) for word in made_up_words(60)]
    pairs.insert(31, ("ka6", "каб"))
    assert labels(fitted(Rewrite(ranking_words=0), pairs)("mo6")) == ["моб"]


def test_a_word_is_never_rewritten_to_nothing():
    assert labels(fitted(Rewrite(), [(f"{word}h", word) for word in made_up_words(30)])("h")) == ["h"]


def test_capitals_are_restored_unless_training_shows_that_they_go():
    pairs = [(f"v{word}", f"u{word}") for word in made_up_words(30)]
    assert labels(fitted(Rewrite(), pairs)("Vmata", "VMATA", "vmata")) == ["Umata", "UMATA", "umata"]
    assert labels(fitted(Lookup(), [("Vnd", "Und"), ("erd", "Erde")])("vnd", "VND", "erd")) == ["und", "UND", "Erde"]
    assert labels(fitted(Rewrite(), [(word.title(), label) for word, label in pairs])("Vmata")) == ["umata"]


@pytest.mark.parametrize(
    ("word", "label", "expected"),
    [
        ("McCoy", "mccoy", "McCoy"),
        ("Q", "que", "Que"),
        ("'Tis", "'tys", "'Tys"),
        ("İz", "i̇z", "İz"),
        ("ſo", "so", "so"),
    ],
)
def test_restore_capitals(word, label, expected):
    assert restore_capitals(word, label) == expected


@pytest.mark.parametrize(
    "lines", [["und\t2", "so\t1"], ["2 und", "1 so"], ["word,count", "und,2", "so,1"], ["und so, und 12."]]
)
def test_a_word_list_may_have_counts_or_be_running_text(lines):
    assert count_words(lines) == {"und": 2, "so": 1}


def test_a_choice_of_two_is_logistic_regression():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(80, 3))
    chosen = (features[:, 0] + rng.normal(size=80) > 0).astype(int)
    options = np.stack([0 * features, features], axis=1).reshape(-1, 3)
    expected = LogisticRegression(**sklearn_penalty(2), fit_intercept=False, tol=1e-8).fit(features, chosen).coef_[0]
    assert fit_conditional_logit(options, [2] * 80, chosen, np.zeros(3), l2=2) == pytest.approx(expected, abs=1e-3)
