import numpy as np
import pytest
from scipy import sparse

from deeplo.core.errors import InputError
from deeplo.core.events import Point
from deeplo.core.learner import Context, Target
from deeplo.models.classification import linear
from deeplo.models.classification.linear import LinearLearner
from deeplo.tasks import task_named

TASK = task_named("classification")


def target_of(labels):
    return Target(TASK, [TASK.example(str(row), f"text {row}", str(label)) for row, label in enumerate(labels)])


def problem(classes, noise=1.0):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(120, 6)).astype(np.float32)
    return features, (features[:, :classes] + noise * rng.normal(size=(120, classes))).argmax(1)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_gradient_of_the_stated_objective_vanishes(classes):
    features, labels = problem(classes)
    fitted = LinearLearner(regularization=3.0).classifier(features, target_of(labels), Context())
    errors = fitted.probabilities(features) - np.eye(classes)[labels]
    np.testing.assert_allclose(features.T @ errors + 3 * fitted.weights, 0, atol=0.05)
    np.testing.assert_allclose(errors.sum(0), 0, atol=0.05)


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("limit", ["_MOST_WORK_FOR_NEWTON", "_MOST_TEXTS_FOR_NEWTON"])
def test_stochastic_passes_are_seeded_and_agree_with_newton(monkeypatch, balanced, limit):
    features, labels = problem(3)
    labels[:50] = 0
    learner = LinearLearner(regularization=3.0, max_epochs=50, balanced=balanced)
    given = sparse.csr_array(features * (np.abs(features) > 0.7))
    exact = learner.classifier(given, target_of(labels), Context())
    monkeypatch.setattr(linear, limit, 0)
    first, second = (learner.classifier(given, target_of(labels), Context()) for _ in range(2))
    np.testing.assert_array_equal(first.weights, second.weights)
    assert not np.array_equal(first.weights, exact.weights)
    np.testing.assert_allclose(first.probabilities(given), exact.probabilities(given), atol=0.01)


def test_cross_validation_penalises_noisy_labels_more():
    def chosen(noise):
        events = []
        features, labels = problem(2, noise)
        fitted = LinearLearner().classifier(features, target_of(labels), Context(emit=events.append))
        tried = [event.values for event in events if isinstance(event, Point)]
        strength = min(tried, key=lambda values: values["held_out_loss"])["strength"]
        fixed = LinearLearner(regularization=strength).classifier(features, target_of(labels), Context())
        np.testing.assert_array_equal(fitted.weights, fixed.weights)
        return strength

    assert chosen(100) > 10 * chosen(0)


@pytest.mark.parametrize("labels", ["a", "aaa", "ab", "aaaaab", "abcdefghijklmnopqrstuvwxyz"])
@pytest.mark.filterwarnings("error")
def test_one_class_and_classes_of_one_example(labels):
    features = np.eye(len(labels), dtype=np.float32)
    fitted = LinearLearner().classifier(features, target_of(labels), Context())
    assert fitted.classes == tuple(sorted(set(labels)))
    assert fitted.probabilities(features)[0].argmax() == 0


def test_balanced_classes_weigh_alike():
    features, target = np.zeros((10, 1), np.float32), target_of("aaaaaaaaab")
    for balanced, expected in [(False, 0.9), (True, 0.5)]:
        fitted = LinearLearner(regularization=1.0, balanced=balanced).classifier(features, target, Context())
        assert fitted.probabilities(features)[0, 0] == pytest.approx(expected, abs=0.01)


def test_the_penalty_must_be_positive():
    with pytest.raises(InputError, match="regularization must be above 0"):
        LinearLearner(regularization=0.0)
