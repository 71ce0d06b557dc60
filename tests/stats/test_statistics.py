import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from deeplo.core.records import Records
from deeplo.stats.bootstrap import group_weights, resample
from deeplo.stats.intervals import PairedRecords, Sample, estimate, holm, randomisation_p_value
from deeplo.tasks import task_named

GROUPS = 120
WEIGHTS = group_weights([str(n) for n in range(GROUPS)]).astype(float)
SHARES = WEIGHTS / WEIGHTS.sum(1, keepdims=True)
POS = task_named("pos")
# The spread of a difference that comes from the draw, from the test group, and from the two together.
NOISES = {
    "draw": (0.02, 0.0, 0.02),
    "mostly draw": (0.02, 0.035, 0.02),
    "test set": (0.0, 0.15, 0.02),
    "both": (0.012, 0.1, 0.1),
    "interaction": (0.0, 0.0, 0.2),
}


def share_called_different(seeds, noise, gain_in_errors=0.0, studies=3000):
    draw, group, both = NOISES[noise]
    gain = gain_in_errors * np.sqrt(draw**2 / seeds + group**2 / GROUPS + both**2 / (seeds * GROUPS))
    rng, called = np.random.default_rng(seeds), 0
    for _ in range(studies):
        differences = (
            gain + rng.normal(0, draw, (seeds, 1)) + rng.normal(0, group, GROUPS) + rng.normal(0, both, (seeds, GROUPS))
        )
        sample = Sample(differences.mean(1).tolist(), SHARES @ differences.mean(0), GROUPS)
        called += estimate([sample]).p_value() < 0.05
    return called / studies


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_equal_techniques_are_seldom_called_different(seeds, noise):
    assert share_called_different(seeds, noise) <= 0.06


@pytest.mark.parametrize("noise", NOISES)
def test_a_gain_of_three_standard_errors_is_mostly_found(noise):
    assert share_called_different(10, noise, gain_in_errors=3, studies=500) > 0.5


def test_without_the_test_set_it_is_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 6))
    found, expected = (
        estimate([Sample((first - second).tolist(), SHARES[:, 0], 9)], False),
        stats.ttest_rel(first, second),
    )
    assert (found.p_value(), *found.interval()) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_two_datasets_combine_as_in_welchs_test():
    first, second = np.random.default_rng(0).normal(size=(2, 5)) * [[1], [3]]
    found = estimate([Sample(values.tolist(), np.zeros(9), 9) for values in (first, -second)], False)
    assert found.p_value() == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def test_overlapping_folds_widen_the_error():
    found = estimate([Sample([0.1, 0.2, 0.3, 0.4, 0.5], np.empty(0), 0, folds=5)])
    assert (found.error, found.degrees_of_freedom) == pytest.approx((np.sqrt(0.025 * (1 / 5 + 1 / 4)), 4))


def test_no_difference_at_all_and_a_single_test_group():
    assert estimate([Sample([0.0, 0.0], np.zeros(200), 50)]).p_value() == 1
    assert estimate([Sample([0.5, 0.5], np.full(200, 0.5), 1)]).p_value() == 1


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_equals_the_step_down_procedure(p_values):
    rejected = set()
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        if p_values[index] * (len(p_values) - rank) >= 0.3:
            break
        rejected.add(index)
    assert {index for index, adjusted in enumerate(holm(p_values)) if adjusted < 0.3} == rejected


def test_replicates_pair_up_by_group_and_have_the_right_spread():
    right = np.random.default_rng(0).random(2000) < 0.7
    rows, groups = [{"tokens": 1, "right": int(each)} for each in right], [f"g{n}" for n in range(2000)]
    found = resample(POS, Records(rows), groups)
    assert found["scores"] == pytest.approx(resample(POS, Records(rows[::-1]), groups[::-1])["scores"])
    assert np.std(found["scores"]) == pytest.approx(np.sqrt(0.7 * 0.3 / 2000), rel=0.15)
    assert resample(POS, Records(rows * 2), groups * 2) == found


def test_randomisation_equals_the_exact_permutation_test():
    first, second = np.array([9, 8, 7, 9, 6, 8, 9, 5]), np.array([7, 8, 5, 6, 7, 6, 8, 5])
    records = Records([{"tokens": 10, "right": right} for right in (*first, *second)])
    exact = stats.permutation_test((first, second), lambda a, b: np.mean(a - b), permutation_type="samples").pvalue
    assert randomisation_p_value([PairedRecords(POS, records, list("abcdefgh"))], 4000) == pytest.approx(
        exact, abs=0.015
    )


@pytest.mark.parametrize(("folds", "covers_test_set"), [(None, False), (5, True)])
def test_one_value_with_no_bootstrap_has_no_interval_even_beside_other_datasets(folds, covers_test_set):
    one, several = (Sample(values, np.empty(0), 0, folds) for values in ([0.1], [0.1, 0.2]))
    for samples in ([one], [one, several]):
        found = estimate(samples, covers_test_set)
        assert (found.interval(), found.p_value()) == ((-np.inf, np.inf), 1)
