import numpy as np
import pytest

from deeplo import check_learner
from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.mean_vectors import MeanVectors, pooled
from deeplo.tasks import task_named

TASK = task_named("classification")
WORDS = ["good", "bad", "great", "awful"]
MATRIX = np.array([[1, 5], [-1, 5], [2, 5], [-2, 5]], np.float32)
TRAIN = [TASK.example(text, text, text[:3]) for text in ("good", "good good!", "bad", "bad, so bad")]


def fitted(vectors, context=None):
    return MeanVectors().fit(Data({MAIN: Target(TASK, TRAIN)}, vectors=vectors), context or Context()).model


@pytest.mark.parametrize("pooling", ["mean", "sum"])
def test_keeps_the_contract(pooling):
    check_learner(MeanVectors(pooling=pooling), TASK)


def test_refuses_without_vectors():
    refusal = MeanVectors().check(TASK, frozenset({"pool"}))
    assert refusal.needs == "vectors"
    assert "embeddings=" in refusal.reason


def test_words_without_a_vector_do_not_count():
    texts, vectors = ["Good, great day!", "", "day"], Vectors(WORDS, MATRIX)
    assert pooled(texts, vectors, "mean").tolist() == [[1.5, 5], [0, 0], [0, 0]]
    assert pooled(texts, vectors, "sum").tolist() == [[3, 10], [0, 0], [0, 0]]


def test_labels_words_that_training_never_saw_whatever_the_scale_of_the_table():
    new = [TASK.example(word, word) for word in ("great", "awful")]
    small, large = (list(fitted(Vectors(WORDS, MATRIX * scale)).predict(new)) for scale in (0.01, 100))
    assert [each.label for each in small] == ["goo", "bad"]
    assert [each.confidence for each in small] == pytest.approx([each.confidence for each in large], abs=1e-3)


def test_it_is_refused_when_no_word_has_a_vector():
    with pytest.raises(InputError) as raised:
        fitted(Vectors(["other"], MATRIX[:1]))
    assert raised.value.key == "embeddings"
