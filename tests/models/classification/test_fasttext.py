from dataclasses import replace

import numpy as np
import torch

from deeplo import check_learner
from deeplo.core.events import Point
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification import fasttext
from deeplo.models.classification.fasttext import FastText
from deeplo.models.classification.fasttext_network import FastTextNetwork
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule, TrainerSettings

TASK = task_named("classification")
SMALL = FastText(embedding_size=8, buckets=50_000, schedule=Schedule(batch_size=16, learning_rate=0.1, max_epochs=8))


def examples(*texts, target=MAIN):
    return [replace(TASK.example(text, text), labels={target: text[:1]}) for text in texts]


def labels(model, *texts):
    return [each.label for each in model.predict(examples(*texts))]


def test_keeps_the_contract():
    check_learner(replace(SMALL, stop_early=True, trainer=TrainerSettings(max_epochs=2)), TASK)


def test_learns_from_characters_and_takes_texts_with_nothing_known():
    model = SMALL.fit(Data({MAIN: Target(TASK, examples("好天气", "好人", "差天气", "差人"))}), Context()).model
    assert labels(model, "很好", "很差") == ["好", "差"]
    empty, unknown = model.predict(examples("", "xyz"))
    np.testing.assert_array_equal(empty.probabilities, unknown.probabilities)


def test_vectors_carry_it_to_new_words_and_are_saved(tmp_path):
    vectors = Vectors(["a", "b", "x", "y"], np.array([[1, 0], [0, 1], [1, 0], [0, 1]], np.float32))
    learner = replace(SMALL, char_ngrams=0, trainer=TrainerSettings(max_epochs=20))
    model = learner.fit(Data({MAIN: Target(TASK, examples("a", "b"))}, vectors=vectors), Context()).model
    assert tuple(model.parts) == learner.check(TASK, frozenset({"vectors"})).parts
    model.save(tmp_path)
    assert labels(FastTextNetwork.load(tmp_path), "x", "y") == ["a", "b"]


def test_continuing_adds_rows_and_keeps_the_old_ones():
    first = SMALL.fit(Data({MAIN: Target(TASK, examples("more", "none"))}), Context())
    still = replace(SMALL, trainer=TrainerSettings(learning_rate=1e-9))
    second = still.fit(Data({MAIN: Target(TASK, examples("abc", "more"))}), Context(), first).model
    assert len(second.spec["seen"]) == len(set(second.spec["seen"])) > len(first.model.spec["seen"])
    old = examples("more", "none")
    torch.testing.assert_close(second.encode(second.collate(old)), first.model.encode(first.model.collate(old)))


def test_every_target_gets_the_same_table():
    data = Data({MAIN: Target(TASK, examples("ab", "cd")), "other": Target(TASK, examples("xy", target="other"))})
    first, second = (SMALL.network(data, name, Context(), {}) for name in data.targets)
    assert first.spec["seen"] == second.spec["seen"]
    assert (first.labels, second.labels) == (("a", "c"), ("x",))


def test_a_large_set_gets_larger_batches_and_fewer_epochs_unless_the_trainer_says_otherwise(monkeypatch):
    def epochs(**settings):
        events = []
        data = Data({MAIN: Target(TASK, examples("a b", "c d", "a e"))})
        replace(SMALL, trainer=TrainerSettings(**settings)).fit(data, Context(emit=events.append))
        return sum(isinstance(event, Point) for event in events)

    assert SMALL._schedule_for(10_000) == SMALL.schedule
    assert SMALL._schedule_for(32_000) == replace(SMALL.schedule, batch_size=500, max_epochs=5)
    monkeypatch.setattr(fasttext, "_LARGE_SET", 2)
    monkeypatch.setattr(fasttext, "_TEXTS_TO_CONVERGE", 2)
    assert (epochs(), epochs(max_epochs=6)) == (4, 6)
