import gzip
import json
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from deeplo.config.experiment import Claim, Experiment
from deeplo.stats.claims import claim_findings
from deeplo.stats.intervals import Estimate, size_to_settle
from deeplo.stats.verdicts import Finding, decided, sweep_findings
from deeplo.store.finished import FinishedRun


@pytest.fixture
def runs(tmp_path):
    """Finished runs with given test scores, one for each seed, and no noise from the test set."""
    numbers = count()

    def runs(scores, dev=0.5, higher_is_better=True, **axes):
        made = []
        for seed, score in enumerate(map(float, scores)):
            folder = tmp_path / str(next(numbers))
            folder.mkdir()
            (folder / "bootstrap.json").write_text(json.dumps({"test": {"groups": 100, "scores": [score] * 200}}))
            lines = [{"group": str(n), "record": {"tokens": 1, "right": n < 100 * score}} for n in range(100)]
            (folder / "test.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
            result = {"path": folder, "axes": axes, "seed": seed, "primary": "accuracy", "choices": {"task": "pos"}}
            metrics = {"dev": {"accuracy": dev}, "test": {"accuracy": score}}
            made.append(FinishedRun(result | {"metrics": metrics, "higher_is_better": higher_is_better}))
        return made

    return runs


BASE = np.array([0.3, 0.5, 0.7, 0.4])
JITTER = np.array([0.001, -0.001, 0.002, -0.002])


def verdicts(runs):
    return [finding.verdict for finding in sweep_findings([run.result for run in runs], runs).values()]


def test_differences_are_paired_so_a_small_steady_gain_shows(runs):
    sweep = runs(BASE, model="a") + runs(BASE + 0.02 + JITTER, model="b") + runs(BASE - 0.02 + JITTER, model="c")
    assert verdicts(sweep + runs(BASE[::-1] + 0.02, model="d")) == ["helps", "hurts", "cannot tell"]


def test_where_lower_is_better_a_rise_hurts(runs):
    assert verdicts(
        runs(BASE, higher_is_better=False, model="a") + runs(BASE + 0.1 + JITTER, higher_is_better=False, model="b")
    ) == ["hurts"]


def test_one_seed_gives_no_verdict(runs):
    assert verdicts(runs([0.2], model="a") + runs([0.9], model="b")) == ["cannot tell"]


def test_holms_correction_counts_every_comparison(runs):
    pair = runs(BASE, model="a") + runs(BASE + 0.0035 + JITTER, model="b")
    assert verdicts(pair) == ["helps"]
    assert verdicts(pair + runs(BASE + JITTER, model="c") + runs(BASE - JITTER, model="d"))[0] == "cannot tell"


@pytest.mark.parametrize("seed", range(5))
def test_a_verdict_is_clear_exactly_if_its_interval_excludes_zero(seed):
    rng = np.random.default_rng(seed)
    estimates = [Estimate(value, 1.0, 20) for value in rng.uniform(1, 4.5, 12)]
    findings = decided([Finding("", "helps", one, one.p_value()) for one in estimates], list(rng.uniform(0.1, 1, 12)))
    assert {finding.verdict for finding in findings} == {"helps", "cannot tell"}
    assert all((finding.verdict == "helps") == (finding.estimate.interval()[0] > 0) for finding in findings)


def test_one_seed_has_no_interval_and_costs_the_others_nothing(runs):
    sweep = runs(BASE, model="a") + runs(BASE + 0.0035 + JITTER, model="b") + runs([0.9], model="c")
    clear, once = sweep_findings([run.result for run in sweep], sweep).values()
    assert (clear.verdict, clear.estimate.level) == ("helps", 0.05)
    assert once.estimate.interval() == (-np.inf, np.inf)


def test_techniques_are_compared_within_a_dataset_and_datasets_never(runs):
    sweep = [run for size in ("1", "2") for model in "ab" for run in runs(BASE, model=model, **{"dataset.size": size})]
    names = [finding.name for finding in sweep_findings([run.result for run in sweep], sweep).values()]
    assert names == [f"model=b against model=a, on dataset.size={size}" for size in (1, 2)]
    assert verdicts(runs(BASE, dataset="x") + runs(BASE + 0.2, dataset="y")) == []


@pytest.mark.parametrize("key", ["dataset.unlabelled", "dataset.dictionary", "dataset.transductive"])
def test_what_a_technique_draws_on_is_compared_like_a_technique(runs, key):
    assert verdicts(runs(BASE, **{key: "a"}) + runs(BASE + 0.1 + JITTER, **{key: "b"})) == ["helps"]


def judge(runs, **claim):
    claims = (Claim(name="", **{"runs": {"system": "new"}, "against": {"system": "old"}} | claim),)
    experiment = Experiment(folder=Path(), title="", dimensions=(), paired_by=("language",), baseline={}, claims=claims)
    return claim_findings(experiment, "quick", runs)[0]


@pytest.mark.parametrize(
    ("gain", "claim", "verdict"),
    [
        (0.05, {"above": 0}, "holds"),
        (-0.05, {"above": 0}, "fails"),
        (0.001, {"above": 0}, "unclear"),
        (-0.05, {"below": 0}, "holds"),
        (0.001, {"above": -0.01, "below": 0.01}, "holds"),
        (0.009, {"above": -0.01, "below": 0.01}, "unclear"),
        (0.05, {"above": -0.01, "below": 0.01}, "fails"),
        (0.0, {"against": None, "above": 0.1}, "holds"),
        (0.0, {"against": {"system": "absent"}, "above": 0}, "not run"),
        (0.05, {"above": 0, "test": "paired_t"}, "holds"),
        (0.2, {"above": 0, "test": "randomisation"}, "holds"),
        (0.003, {"above": 0, "test": "randomisation"}, "unclear"),
    ],
)
def test_a_claims_verdict_is_computed(runs, gain, claim, verdict):
    assert judge(runs(BASE, system="old") + runs(BASE + gain + JITTER, system="new"), **claim).verdict == verdict


def test_a_claim_averages_over_the_datasets_that_both_sides_have(runs):
    old = [run for language in "xyz" for run in runs(BASE, system="old", language=language)]
    found = judge(
        old + runs(BASE + 0.1, system="new", language="x") + runs(BASE[:2] + 0.2, system="new", language="y"), above=0
    )
    assert (found.estimate.value, found.datasets) == (pytest.approx(0.15), 2)


def test_the_best_is_chosen_on_dev_whatever_the_test_set_says(runs):
    partners = runs(BASE + 0.2, dev=0.5, system="new", partner="p") + runs(
        BASE - 0.1, dev=0.6, system="new", partner="q"
    )
    assert judge(runs(BASE, system="old") + partners, above=0, choose="partner").estimate.value == pytest.approx(-0.1)


def test_a_later_key_is_compared_within_the_earlier(runs):
    sweep = [run for model, strategy in ("ax", "bx", "by") for run in runs(BASE, model=model, strategy=strategy)]
    names = [finding.name for finding in sweep_findings([run.result for run in sweep], sweep).values()]
    assert names == ["model=b strategy=x against model=a", "model=b strategy=y against strategy=x"]


def judged(runs, **claim):
    claims = (Claim(name="claim", runs={"system": "new", "size": 1}, against={"system": "old"}, **claim),)
    experiment = Experiment(folder=Path(), title="", dimensions=(), paired_by=("size",), baseline={}, claims=claims)
    return claim_findings(experiment, "quick", runs)[0]


def test_a_claim_may_be_about_how_a_gain_changes(runs):
    small = runs(BASE, system="old", size="1") + runs(BASE + 0.1 + JITTER, system="new", size="1")
    large = runs(BASE[::-1], system="old", size="9") + runs(BASE[::-1][:3] + 0.03, system="new", size="9")
    finding = judged(small + large, less_at={"size": 9}, above=0)
    assert (finding.verdict, finding.estimate.value) == ("holds", pytest.approx(0.07 + JITTER[:3].mean()))


def test_a_claim_may_be_about_a_measure(runs):
    old, new = runs(BASE, system="old", size="1"), runs(BASE + 0.1, system="new", size="1")
    for run, value in zip(old + new, [*BASE, *(BASE - 2 + JITTER)], strict=True):
        (run.folder / "diagnostics.json").write_text(json.dumps([{"type": "measure", "name": "gap", "value": value}]))
    finding = judged(old + new, quantity="gap", above=0)
    assert (finding.verdict, finding.estimate.value) == ("fails", pytest.approx(-2))
    assert judged(old + new, quantity="absent", above=0).verdict == "not run"


def test_our_claims_and_untestable_ones_do_not_weaken_the_paper_s(runs):
    made = runs(BASE, system="old") + runs(BASE + 0.0035 + JITTER, system="new") + runs(BASE + JITTER, system="same")
    narrow = Claim(name="narrow", source="Table 1", runs={"system": "new"}, against={"system": "old"}, above=0)

    def with_second(scale="quick", **keys):
        claims = (narrow, Claim(name="second", runs={"system": "same"}, against={"system": "old"}, above=0, **keys))
        experiment = Experiment(folder=Path(), title="", dimensions=(), paired_by=(), baseline={}, claims=claims)
        return [finding.verdict for finding in claim_findings(experiment, scale, made)]

    assert with_second(source="Table 2") == ["unclear", "unclear"]
    assert with_second() == ["holds", "unclear"]
    small = {"source": "Table 2", "untestable": {"quick": "Too small."}}
    assert with_second(**small) == ["holds", "cannot be tested here"]
    assert with_second("paper", **small) == ["unclear", "unclear"]


def test_a_claim_has_a_verdict_exactly_if_its_interval_is_clear_of_its_bounds(runs):
    rng, seen = np.random.default_rng(0), set()
    bounds = ({"above": 0}, {"below": 0.005}, {"above": -0.01, "below": 0.01})
    claims = tuple(
        Claim(name="", source="Table 1", runs={"system": n}, against={"system": "old"}, **bounds[n % 3])
        for n in range(6)
    )
    experiment = Experiment(folder=Path(), title="", dimensions=(), paired_by=(), baseline={}, claims=claims)
    for _ in range(15):
        made = runs(BASE, system="old")
        for n in range(6):
            made += runs(BASE + rng.normal(0, 0.015) + rng.normal(0, 0.004, 4), system=str(n))
        for claim, finding in zip(claims, claim_findings(experiment, "quick", made), strict=True):
            low, high = finding.estimate.interval()
            above, below = -1 if claim.above is None else claim.above, claim.below or 1
            holds, fails = above < low and high < below, high < above or below < low
            assert finding.verdict == ("holds" if holds else "fails" if fails else "unclear")
            seen.add(finding.verdict)
    assert len(seen) == 3


def test_only_an_unclear_claim_with_a_spread_says_how_many_runs_would_settle_it(runs):
    old = runs(BASE, system="old")
    needed = judge(old + runs(BASE + 0.001 + JITTER, system="new"), above=0).to_settle
    assert (needed.runs, needed.test_data) == (2 * needed.seeds, 1)
    assert needed.seeds > len(BASE)
    assert judge(old + runs(BASE + 0.1 + JITTER, system="new"), above=0).to_settle is None
    assert judge(old + runs(BASE[:1] + 0.1, system="new"), above=0).to_settle is None


@pytest.mark.parametrize("gap", [0.3, 0.6, 1.0])
def test_the_planned_seeds_find_the_effect_in_four_trials_of_five(gap):
    seeds, _ = size_to_settle(Estimate(gap, 0.5, 3, seed_variance=0.25), gap, 4, 0.05)
    trials = np.random.default_rng(0).normal(gap, 1, (4000, seeds))
    assert np.mean(ttest_1samp(trials, 0, axis=1).pvalue < 0.05) == pytest.approx(0.82, abs=0.05)


def test_where_the_test_set_is_the_limit_more_test_data_is_asked_for():
    seeds, multiple = size_to_settle(Estimate(0.01, 0.02, 30, seed_variance=0.0001), 0.01, 3, 0.05)
    assert multiple > 1
    assert 0.01 / np.sqrt(0.0001 * 3 / seeds + 0.0003 / multiple) == pytest.approx(2.8, abs=0.05)
