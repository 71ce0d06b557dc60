import numpy as np
import pytest
from scipy.stats import binomtest

from deeplo.stats.shares import Bounds, Evidence, wilson


def corpus(share, noise, rows=2000, seed=0):
    """Return labels [rows, 1] and predictions that are biased upwards."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(rows) < share * rows)[:, None] * 1.0
    return labels, 1 / (1 + np.exp(0.5 - 3 * labels - noise * rng.normal(size=labels.shape)))


def estimated(labels, predictions, size, rng, known=None, power=1):
    known = np.zeros(len(labels), bool) if known is None else known
    sampled = np.isin(np.arange(len(labels)), rng.choice(np.flatnonzero(~known), size, replace=False))
    evidence = Evidence(labels * (sampled | known)[:, None], predictions, sampled, known)
    return evidence.shares(power * evidence.weights(is_shared=False))[0]


@pytest.mark.parametrize(("share", "size"), [(0.4, 150), (0.01, 150), (0.3, 12)], ids=["common", "rare", "few labels"])
def test_intervals_cover_the_truth_though_the_model_is_biased(share, size):
    rng, (labels, predictions) = np.random.default_rng(0), corpus(share, 1)
    found = [estimated(labels, predictions, size, rng) for _ in range(400)]
    assert np.mean([each.low <= share <= each.high for each in found]) >= 0.93


@pytest.mark.parametrize(("noise", "most"), [(0.7, 0.65), (100, 1.01)], ids=["good", "useless"])
def test_a_good_model_narrows_the_interval_and_a_useless_one_costs_nothing(noise, most):
    ours, alone = (estimated(*corpus(0.4, noise), 200, np.random.default_rng(0), power=power) for power in (1, 0))
    assert ours.high - ours.low <= most * (alone.high - alone.low)


def test_the_estimate_is_that_of_a_regression_on_the_predictions():
    labels, predictions = corpus(0.4, 1)
    sampled = np.arange(len(labels)) % 10 == 0
    slope, intercept = np.polyfit(predictions[sampled, 0], labels[sampled, 0], 1)
    evidence = Evidence(labels * sampled[:, None], predictions, sampled, np.zeros_like(sampled))
    assert evidence.weights(is_shared=True) == pytest.approx(slope, rel=0.1)
    assert evidence.shares(np.array([slope]))[0].value == pytest.approx(intercept + slope * predictions.mean())


def test_labels_that_were_picked_on_purpose_count_only_for_themselves():
    rng, (labels, predictions) = np.random.default_rng(0), corpus(0.3, 2)
    values = [estimated(labels, predictions, 100, rng, known=np.arange(2000) < 300).value for _ in range(100)]
    assert np.mean(values) == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("later", [0, 60], ids=["picks come last", "picks come between draws"])
def test_labels_that_were_picked_after_a_draw_do_not_count_twice(later):
    rng, (labels, predictions) = np.random.default_rng(0), corpus(0.2, 2, rows=1000)
    found = []
    for _ in range(300):
        times = np.zeros(1000)
        times[rng.choice(1000, 120, replace=False)] = 1
        times[np.flatnonzero(times == 0)[:100]] = 2  # all of these have the label
        times[rng.choice(np.flatnonzero(times == 0), later, replace=False)] = 3
        evidence = Evidence(labels * (times > 0)[:, None], predictions, times % 2 == 1, times == 2, times)
        found.append(evidence.shares(evidence.weights(is_shared=False))[0])
    assert np.mean([each.value for each in found]) == pytest.approx(0.2, abs=0.006)
    assert np.mean([each.low <= 0.2 <= each.high for each in found]) >= 0.93


def test_with_every_label_the_share_is_exact_and_with_none_it_is_unknown():
    rng, data = np.random.default_rng(0), corpus(0.25, 1, rows=40)
    assert estimated(*data, 40, rng) == (0.25, 0.25, 0.25)
    assert estimated(*data, 0, rng)[1:] == (0, 1)


def test_the_further_labels_halve_the_interval():
    labels, predictions = corpus(0.4, 1)
    sampled = np.arange(2000) < 200
    more = Evidence(labels, predictions, sampled, np.zeros(2000, bool)).labels_to_halve()
    few, many = (estimated(labels, predictions, n, np.random.default_rng(0), power=0) for n in (200, 200 + more))
    assert (many.high - many.low) / (few.high - few.low) == pytest.approx(0.5, abs=0.02)


def test_wilsons_interval_equals_scipys_and_a_difference_combines_two():
    assert wilson(14 / 50, 50)[1:] == pytest.approx(tuple(binomtest(14, 50).proportion_ci(method="wilson")))
    assert Bounds(0.5, 0.2, 0.6).minus(Bounds(0.1, 0.1, 0.5)) == pytest.approx((0.4, -0.1, 0.5))
