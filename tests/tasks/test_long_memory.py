import gzip
import math
import re

import numpy as np
import pytest

from deeplo import InputError, Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.corpora.classification.mnist import PermutedMnist
from deeplo.corpora.generated.long_memory import AdditionSequences, CopyingSequences
from deeplo.corpora.language_modelling.penn_treebank import PennTreebank
from deeplo.datasets.downloads import Pin
from deeplo.models.tagging.rnn_inputs import numbers_of
from deeplo.tasks import task_named
from deeplo.tasks.language_modelling.task import LanguageModelling

COPYING, ADDITION = task_named("copying"), task_named("addition")


@pytest.mark.parametrize(
    ("variable", "lengths", "lags"), [(None, {3}, {4}), ("length", {1, 2, 3}, {4}), ("lag", {3}, {1, 2, 3, 4})]
)
def test_what_is_to_be_copied_follows_the_sign_to_run(variable, lengths, lags):
    seen = set()
    for example in CopyingSequences(sequences=60, lag=4, symbols=3, variable=variable).load(COPYING)["train"].examples:
        shown, run = re.fullmatch("([a-h]+)-*(!)-*", "".join(example.input))[1], example.input.index("!")
        assert "".join(example.label) == ("-" * (run + 1) + shown).ljust(4 + 2 * 3, "-")
        seen.add((len(shown), run - 2))
    assert seen == {(length, lag) for length in lengths for lag in lags}


def test_without_memory_the_cross_entropy_is_that_of_arjovsky_et_al():
    gold = CopyingSequences(sequences=10).load(COPYING)["train"].examples
    table = np.array([[1] + [0] * 8] * 110 + [[0] + [1 / 8] * 8] * 10)
    guess = Prediction(tuple("-" * 110 + "a" * 10), 0.0, tuple("-abcdefgh"), table)
    scores = COPYING.score(Records(COPYING.records(gold, [guess] * 10)))
    assert scores["cross_entropy"] == pytest.approx(10 * math.log(8) / 120)
    assert scores["copied_accuracy"] == sum(example.label.count("a") for example in gold) / 100


def test_a_sum_is_of_one_number_in_each_half_and_guessing_errs_by_a_sixth():
    corpora = AdditionSequences(sequences=1000, steps=8).load(ADDITION)
    gold = corpora["train"].examples
    for example in gold[:50]:
        numbers, marks = numbers_of(example.input).T
        assert marks[:4].sum() == marks[4:].sum() == 1
        assert float(example.label) == pytest.approx(numbers @ marks)
    scores = ADDITION.score(Records(ADDITION.records(gold, [Prediction("1", 0.0)] * 1000)))
    assert scores["squared_error"] == pytest.approx(1 / 6, abs=0.02)
    assert len({example.input for corpus in corpora.values() for example in corpus.examples}) == 1200


def test_a_sum_that_is_no_number_is_refused_with_its_line(write):
    path = write("sums.tsv", "text\tlabel\n0.5;1 0.5;1\t1\n0.5;1 0.2;1\tnan\n")
    with pytest.raises(InputError, match="no number") as raised:
        ADDITION.read(path, ReadOptions(), "train")
    assert raised.value.line == 3


def test_every_digit_is_pooled_and_then_permuted_alike(write, monkeypatch):
    squares = np.arange(49, dtype=np.uint8).reshape(7, 7).repeat(4, 0).repeat(4, 1)
    files = {"images": bytes(16) + squares.tobytes() * 20, "labels": bytes(8) + bytes(range(10)) * 2}
    monkeypatch.setattr(Pin, "fetch", lambda pin: write(pin.path, gzip.compress(files[pin.path.split("-")[1]])))
    corpora = PermutedMnist(side=7).built_in(task_named("classification"))
    assert [len(corpus.examples) for corpus in corpora.values()] == [14, 2, 4]
    assert [example.label for example in corpora["test"].examples] == ["8", "9", "8", "9"]
    (text,) = {example.input for corpus in corpora.values() for example in corpus.examples}
    order = (255 * numbers_of(text)[:, 0]).round().tolist()
    assert order != sorted(order) == list(range(49))


def test_the_treebanks_stand_in_keeps_its_test_file(write, monkeypatch):
    monkeypatch.setattr(Pin, "fetch", lambda pin: write(pin.path, f" <unk> {pin.path.split('.')[1]} \n" * 301))
    for stand_in, firsts in ((True, ["valid", "valid", "test"]), (False, ["train", "valid", "test"])):
        corpora = PennTreebank(stand_in=stand_in).built_in(LanguageModelling(by="character")).values()
        assert ["".join(corpus.examples[0].input) for corpus in corpora] == [f"<unk> {name}" for name in firsts]
        assert [len(corpus.examples) for corpus in corpora] == ([1, 300, 301] if stand_in else [301] * 3)


@pytest.mark.parametrize(
    ("name", "text", "gold", "guess"), [("addition", "1;1", "2", "0"), ("copying", "a", ("a",), ("b",))]
)
def test_a_bad_score_is_within_the_range_that_intervals_are_clipped_to(name, text, gold, guess):
    task = task_named(name)
    score = task.score(Records(task.records([task.example("", text, gold)], [Prediction(guess, 1.0)])))[task.primary]
    assert 1 < score <= task.score_range[1]
