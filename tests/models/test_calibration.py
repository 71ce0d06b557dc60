import numpy as np
import pytest

from deeplo import Prediction
from deeplo.core.labels.tokens import Tags
from deeplo.core.labels.whole import Class, String
from deeplo.models.calibration import Calibration

CLASSES = ("a", "b", "c")


def overconfident(rng, shape):
    """A prediction whose probabilities are the true ones cubed, and a label drawn from the true ones."""
    true = rng.dirichlet([0.5] * 3, shape)
    stated = true**3 / (true**3).sum(-1, keepdims=True)
    label, gold = (tuple(CLASSES[n] for n in each) for each in (stated.argmax(1), [rng.choice(3, p=p) for p in true]))
    if shape == 1:
        return Prediction(label[0], stated.max(), CLASSES, stated[0]), gold[0]
    return Prediction(label, stated.max(1).prod(), CLASSES, stated), gold


@pytest.mark.parametrize("tokens", [1, 3])
def test_a_planted_temperature_is_found_and_no_label_changes(tokens):
    rng = np.random.default_rng(0)
    predictions, gold = zip(*(overconfident(rng, tokens) for _ in range(1500)), strict=True)
    calibration = Calibration.fitted(Class() if tokens == 1 else Tags(), predictions, gold)
    assert calibration.parameters["temperature"] == pytest.approx(3, rel=0.15)
    after = list(map(calibration, predictions))
    assert [each.label for each in after] == [each.label for each in predictions]
    right = np.mean([each.label == label for each, label in zip(predictions, gold, strict=True)])
    assert np.mean([each.confidence for each in predictions]) > right + 0.15
    assert np.mean([each.confidence for each in after]) == pytest.approx(right, abs=0.03)


def test_without_probabilities_the_confidence_is_scaled():
    predictions = [Prediction("x", 0.99)] * 200 + [Prediction("x", 0.6)] * 200
    calibration = Calibration.fitted(String(), predictions, ["x"] * 160 + ["y"] * 40 + ["x"] * 60 + ["y"] * 140)
    assert [calibration(predictions[n]).confidence for n in (0, -1)] == pytest.approx([0.8, 0.3], abs=0.02)


def test_a_few_right_answers_do_not_make_it_certain():
    prediction = Prediction("a", 0.6, ("a", "b"), np.array([0.6, 0.4]))
    assert 0.6 < Calibration.fitted(Class(), [prediction] * 4, ["a"] * 4)(prediction).confidence < 0.85


def test_an_ensemble_averages_over_the_union_of_classes():
    first = Prediction(("a", "b"), 0.0, ("a", "b"), np.array([[0.6, 0.4], [0.3, 0.7]]))
    second = Prediction(("b", "c"), 0.0, ("c", "b"), np.array([[0.1, 0.9], [1.0, 0.0]]))
    both = Tags().combine([first, second])
    assert (both.label, both.classes) == (("b", "c"), CLASSES)
    assert both.probabilities == pytest.approx(np.array([[0.3, 0.65, 0.05], [0.15, 0.35, 0.5]]))
    assert both.confidence == pytest.approx(0.65 * 0.5)


def test_without_probabilities_an_ensemble_votes():
    vote = String().combine([Prediction("x", 0.9), Prediction("y", 0.6), Prediction("y", 0.6)])
    assert (vote.label, vote.confidence) == ("y", pytest.approx(0.4))
