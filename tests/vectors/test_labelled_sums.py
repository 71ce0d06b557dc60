import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from deeplo.core.learner import Target
from deeplo.tasks import task_named
from deeplo.vectors.analysis.labelled_sums import PENALTIES, LabelledSums

WORDS = tuple(f"w{number}" for number in range(30))


def labelled(name, classes, rng, count=24):
    """Uneven classes, with each item's word numbers and class."""
    task, numbers = task_named(name), rng.integers(len(WORDS), size=(count, 4))
    texts = [[WORDS[number] for number in row] for row in numbers]
    labels = np.minimum(numbers // 4, classes - 1)
    if name == "pos":
        examples = [task.example("", text, tuple(map(str, row))) for text, row in zip(texts, labels, strict=True)]
        return LabelledSums(Target(task, examples), WORDS), numbers.reshape(-1, 1), labels.ravel()
    examples = [task.example("", text, str(row[0])) for text, row in zip(texts, labels, strict=True)]
    return LabelledSums(Target(task, examples), WORDS), numbers, labels[:, 0]


@pytest.mark.parametrize(("task", "classes"), [("classification", 2), ("classification", 5), ("pos", 3)])
@pytest.mark.parametrize("likeness", [0, 0.3, 3])
def test_the_theorem_gives_the_alpha_of_a_grid_search(task, classes, likeness):
    rng = np.random.default_rng(classes)
    sums, items, labels = labelled(task, classes, rng)
    generic = rng.normal(size=(len(WORDS), 6))
    domain = likeness * generic + rng.normal(size=generic.shape) * 0.7

    def variance(alpha):
        documents = (alpha * domain + (1 - alpha) * generic)[items].sum(axis=1)
        return sum(documents[labels == label].var(axis=0).sum() for label in set(labels))

    best = min(np.linspace(0, 1, 501), key=variance)
    assert (best == 0) == (likeness == 3)
    assert sums.tightest_share(domain, generic) == pytest.approx(best, abs=0.001)
    assert sums.tightest_share(generic, domain) == pytest.approx(1 - best, abs=0.001)


def test_the_errors_are_those_of_leaving_each_item_out_in_turn():
    rng = np.random.default_rng(0)
    sums, items, labels = labelled("classification", 3, rng, count=16)
    rows = rng.normal(size=(len(WORDS), 6))
    rows[:, 2] += np.arange(len(WORDS)) < 8
    x, y = rows[items].sum(axis=1), np.eye(3)[labels]
    x /= x.var(axis=0).sum() ** 0.5

    def error(dimension, penalty):
        predicted = cross_val_predict(Ridge(penalty), x[:, :dimension], y, cv=LeaveOneOut())
        return np.square(predicted - y).sum(axis=1).mean()

    expected = [min(error(dimension, penalty) for penalty in PENALTIES) for dimension in (3, 6)]
    assert sums.held_out_errors(rows, [3, 6]) == pytest.approx(expected)
