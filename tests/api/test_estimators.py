import doctest
import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score

from deeplo import InputError, MultiLabelClassifier, Tagger, TextClassifier, Transducer, load
from deeplo.api import estimators
from deeplo.datasets.toy_language import ToyLanguage

TOY = ToyLanguage(random.Random(0))
SENTENCES = [TOY.utterance().tokens for _ in range(60)]
WORDS = [[token.word for token in sentence] for sentence in SENTENCES]
TAGS = [[token.pos for token in sentence] for sentence in SENTENCES]
NAMES = [["B-X" if tag == "NOUN" else "O" for tag in tags] for tags in TAGS]
MOODS = [("good", "bad", "dull")[n % 3] for n in range(len(WORDS))]
TEXTS = [" ".join([*words, mood]) for words, mood in zip(WORDS, MOODS, strict=True)]
OLD = sorted({word for words in WORDS for word in words if word.isalpha()})[:60]
NEW = [word.replace("a", "e") for word in OLD]


@pytest.mark.parametrize(
    ("estimator", "task", "inputs", "labels"),
    [
        (TextClassifier(seed=3), "classification", TEXTS, MOODS),
        (TextClassifier(strategy="self_training", seed=3), "classification", TEXTS, [None] * 15 + MOODS[15:]),
        (TextClassifier("mean_vectors", embeddings="svd", embeddings__dimension=8), "classification", TEXTS, MOODS),
        (Tagger(model__c2=0.5), "pos", WORDS, TAGS),
        (Tagger(), "ner", WORDS, NAMES),
        (Tagger("rnn", seed=3, model__hidden_size=8, trainer__max_epochs=2), "pos", WORDS, TAGS),
        (Transducer(seed=3), "normalization", OLD, NEW),
    ],
    ids=["tfidf", "self_training", "vectors", "crf", "ner", "network", "rewrite"],
)
def test_an_estimator_predicts_as_the_command_does(deeplo, estimator, task, inputs, labels):
    columns = ("tokens", "tags") if isinstance(estimator, Tagger) else ("text", "label")
    frame = pd.DataFrame(dict(zip(columns, (inputs, labels), strict=True)))
    frame[:45].to_json("train.jsonl", orient="records", lines=True)
    frame[45:].to_json("test.jsonl", orient="records", lines=True)
    keys = [f"{key.replace('__', '.')}={value}" for key, value in estimator.get_params().items() if value]
    (run,) = deeplo(f"task={task}", "dataset.train=train.jsonl", "dataset.test=test.jsonl", *keys, "--json").runs
    expected = load(run["path"]).predict(inputs[45:])

    estimator = pickle.loads(pickle.dumps(clone(estimator).fit(frame[[columns[0]]][:45], frame[columns[1]][:45])))
    predicted = [label if isinstance(label, str) else tuple(label) for label in estimator.predict(inputs[45:])]
    assert predicted == [each.label for each in expected]
    assert estimator.score(inputs[45:], labels[45:]) == run["metrics"]["test"]["f1" if task == "ner" else "accuracy"]
    estimator.save("kept/model")
    assert [each.confidence for each in load("kept/model").predict(inputs[45:])] == [e.confidence for e in expected]


def test_cross_validation_and_grid_search_work_on_a_frames_columns():
    frame = pd.DataFrame({"review": TEXTS, "mood": pd.Categorical(MOODS)}, index=range(200, 80, -2))
    assert is_classifier(TextClassifier())
    assert cross_val_score(TextClassifier(), frame["review"], frame["mood"], cv=2, scoring="f1_macro").min() > 0.8
    grid = [{"model": ["majority"]}, {"model__word_ngrams": [1], "model__regularization": np.array([0.01])}]
    search = GridSearchCV(TextClassifier(), grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(frame[["review"]], frame["mood"])
    assert search.best_params_ == {"model__word_ngrams": 1, "model__regularization": 0.01}


@pytest.mark.parametrize(
    "classes",
    [[10, 9, -1], [2.0, 1.0, 0.5], ["b", "B", "a"], ["x", 1, 2], list(pd.date_range("2020", periods=3))],
    ids=str,
)
def test_labels_come_back_as_given_and_missing_ones_are_left_out(classes):
    labels = [classes[n % 3] for n in range(30)]
    fitted = TextClassifier().fit(np.array(TEXTS[:33])[:, None], [*labels, None, np.nan, pd.NA])
    assert list(pd.Series(fitted.predict(TEXTS[:30]))) == labels
    probabilities = fitted.predict_proba([*TEXTS[:30], ""])
    assert probabilities.sum(1) == pytest.approx(1)
    assert list(fitted.classes_[probabilities.argmax(1)]) == list(fitted.predict([*TEXTS[:30], ""]))


def test_the_score_is_accuracy_over_the_labelled_inputs():
    fitted = TextClassifier("majority").fit(TEXTS[:4], [1, 1, 1, 0])
    assert fitted.score(TEXTS[:5], pd.Series([1, 0, 0, 1, None])) == accuracy_score([1, 0, 0, 1], [1] * 4)


def test_true_and_1_are_one_class_in_a_score():
    assert TextClassifier("majority").fit(TEXTS[:4], [True, True, True, False]).score(TEXTS[:2], [1, 0]) == 0.5


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_text_is_empty_and_a_number_among_texts_is_text(missing):
    texts = pd.Series(["so good", missing, 1984, "so good indeed"], index=[9, 3, 7, 0], dtype=object)
    fitted = TextClassifier().fit(texts, ["a", "c", "b", "a"], unlabelled=texts)
    assert list(fitted.classes_) == ["a", "b"]
    assert list(fitted.predict(texts)) == ["a", "a", "b", "a"]


@pytest.mark.parametrize("inputs", [np.c_[TEXTS, MOODS], np.eye(60), pd.Series(range(60)), "one text", None])
def test_inputs_that_are_not_one_column_of_texts_are_refused(inputs):
    with pytest.raises(InputError):
        TextClassifier().fit(inputs, MOODS)


def test_a_second_fit_forgets_the_column_of_the_first():
    frame = pd.DataFrame({"body": "nothing", "text": TEXTS})
    assert TextClassifier().fit(frame["body"], MOODS).fit(frame, MOODS).score(frame, MOODS) == 1
    assert TextClassifier().fit(frame["body"], MOODS).fit(frame, MOODS).predictor_.text_column == "text"


def test_a_tagger_gives_numbers_back_and_passes_over_sentences_with_missing_tags():
    fitted = Tagger().fit(["a b", ["b", "a"], "c d", "e"], [[0, 1], np.array([1, 0]), [2, None], None])
    assert fitted.predict([["a", "b"], []]) == [[0, 1], []]


def test_the_command_predicts_with_a_saved_estimator_from_the_column_it_learnt_from(deeplo, tmp_path):
    frame = pd.DataFrame({"note": MOODS[::-1], "review": TEXTS})
    frame.to_csv("new.csv", index=False)
    fitted = TextClassifier().fit(frame["review"], MOODS)
    fitted.save("kept")
    assert deeplo("predict", "run=kept", "input=new.csv", "output=new.jsonl").status == 0
    assert [json.loads(line)["prediction"] for line in (tmp_path / "new.jsonl").read_text().splitlines()] == MOODS
    with pytest.raises(InputError):
        fitted.save("kept")


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"model__c3": 1}, "model.c3"),
        ({"model__word_ngrams": "many"}, "model.word_ngrams"),
        ({"dataset__size": 5}, "dataset__size"),
        ({"strategy": "self_training"}, "pool"),
        ({"task": "pos"}, "task"),
        ({"seed": None}, "seed"),
    ],
)
def test_a_wrong_parameter_is_named(settings, key):
    with pytest.raises(InputError) as raised:
        TextClassifier(**settings).fit(TEXTS, MOODS)
    assert raised.value.key == key


@pytest.mark.parametrize("labels", [MOODS[1:], [None] * 60, [1, "1"] * 30, TAGS, None])
def test_wrong_labels_are_refused(labels):
    with pytest.raises(InputError):
        TextClassifier().fit(TEXTS, labels)


def test_an_unfitted_estimator_says_so():
    with pytest.raises(NotFittedError):
        Tagger().predict(WORDS)


def test_the_docstrings_examples_run():
    assert doctest.testmod(estimators) == (0, 6)


def test_sets_of_labels_come_back_as_lists_or_as_a_matrix():
    texts = [f"{words} {filler}" for filler in ("now", "again", "today") for words in ("rent", "gas", "rent gas", "hi")]
    sets = [{"home"}, ["bill"], "home; bill", []] * 3
    listed = MultiLabelClassifier().fit([*texts, "later"], [*sets, None])
    assert listed.predict(["gas rent", "hi"]) == [["bill", "home"], []]
    frame = pd.DataFrame({"home": [1, 0, 1, 0] * 3, "unused": 0, "bill": [0, 1, 1, 0] * 3})
    matrix = MultiLabelClassifier().fit(texts, frame)
    assert (matrix.predict(["rent"]).tolist(), matrix.score(texts, frame)) == ([[1, 0, 0]], 1)
    assert matrix.predict_proba(["gas"])[0, [2, 0]] == pytest.approx(listed.predict_proba(["gas"])[0])
