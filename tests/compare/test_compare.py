import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_rel

from deeplo import Offers, Prediction
from deeplo.compare import choice
from deeplo.compare.choice import Interval, corrected_score, dilutes, may_combine
from deeplo.compare.clock import Clock
from deeplo.compare.curve import Curve, extrapolated, joined
from deeplo.compare.findings import rows_of, verdicts_of
from deeplo.compare.folds import on_folds
from deeplo.compare.priorities import by_priority, next_fits
from deeplo.compare.proposals import left_out, plain_models, proposals
from deeplo.compare.race import Race
from deeplo.compare.request import CompareRequest, seconds_of
from deeplo.compare.results import CandidateResults, Fold, FoldScorer
from deeplo.compare.runs import FoldRequest, trial_of
from deeplo.compare.search_space import CandidateSpec, Combination, SearchSpace
from deeplo.config.compose import Configs
from deeplo.core.examples import NAMED_GROUP, Corpus
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.splits import draw
from deeplo.runner.job import Components
from deeplo.runner.workers.pool import WorkerPool
from deeplo.store.runs import Store
from deeplo.tasks import task_named

TASK = replace(task_named("classification"), primary="accuracy")
EXAMPLES = [TASK.example(str(number), f"text {number}", "a") for number in range(100)]
DRAW = draw(Dataset(folds=5), {"train": Corpus(tuple(EXAMPLES))}, TASK, 1)
HELD_OUT = [trial_of(DRAW, number).scored["dev"] for number in range(15)]


def candidate(name, is_right, folds=5, seconds=1.0):
    own = CandidateResults(name, [SimpleNamespace(offers=Offers(), downloads=(), combination=Combination(name))])
    for number, gold in enumerate(HELD_OUT[:folds]):
        records = TASK.records(gold, [Prediction("a" if is_right[int(each.id)] else "b", 1) for each in gold])
        own.folds[number] = Fold((), records, seconds)
    return own


def space_of(*arguments, folders=()):
    configs = Configs(folders)
    return SearchSpace(CompareRequest.parse(arguments, configs), configs)


def test_each_repeat_scores_every_example_once_and_shares_are_nested():
    for repeat in range(3):
        assert sorted(each.id for gold in HELD_OUT[5 * repeat : 5 * repeat + 5] for each in gold) == sorted(
            each.id for each in EXAMPLES
        )
    assert HELD_OUT[0] != HELD_OUT[5]
    quarter, half, whole = ({each.id for each in trial_of(DRAW, 7, share).labelled} for share in (0.25, 0.5, 1))
    assert quarter < half < whole
    assert (len(quarter), len(half)) == (20, 40)
    assert whole.isdisjoint(each.id for each in HELD_OUT[7])


def test_the_correction_takes_out_the_luck_of_the_best_among_equals(monkeypatch):
    monkeypatch.setattr(choice, "_RESAMPLES", 200)
    rng, raw, corrected = np.random.default_rng(0), [], []
    for _ in range(12):
        scorer = FoldScorer(DRAW)
        eligible = scorer.eligible([candidate(str(number), rng.random(100) < 0.7) for number in range(10)])
        raw.append(scorer.score(scorer.best(eligible), tuple(range(5))))
        corrected.append(corrected_score(scorer, eligible, DRAW))
    assert np.mean(raw) > 0.75
    assert np.mean([each.value for each in corrected]) == pytest.approx(0.7, abs=0.02)
    assert sum(each.low < 0.7 < each.high for each in corrected) >= 11


def results_of(drawn, predict):
    """Return the scorer and the eligible candidates for a model that gives each example the label `predict(it)`."""
    scorer, own = FoldScorer(drawn), candidate("model", (), folds=0)
    for number in range(scorer.folds):
        gold = trial_of(drawn, number).scored["dev"]
        own.folds[number] = Fold((), drawn.task.records(gold, [Prediction(predict(each), 1) for each in gold]))
    return scorer, scorer.eligible([own])


def test_a_rare_label_that_is_never_found_does_not_drop_out_of_the_expected_macro_f1():
    examples = tuple(TASK.example(str(n), f"text {n}", "rare" if n < 5 else "a") for n in range(100))
    drawn = draw(Dataset(folds=5), {"train": Corpus(examples)}, task_named("classification"), 1)
    expected = corrected_score(*results_of(drawn, lambda each: "a"), drawn)
    assert expected.low < expected.value < expected.high < 0.51


def test_the_expected_score_covers_the_truth_with_three_speakers(monkeypatch):
    monkeypatch.setattr(choice, "_RESAMPLES", 60)
    examples = tuple(replace(each, document=f"{NAMED_GROUP}{int(each.id) % 3}") for each in EXAMPLES)
    drawn, rng, covered = draw(Dataset(folds=3), {"train": Corpus(examples)}, TASK, 1), np.random.default_rng(0), 0
    for _ in range(40):
        is_right = rng.random(100) < rng.uniform(0.3, 0.9, 3)[np.arange(100) % 3]
        labels = dict(zip((each.id for each in examples), np.where(is_right, "a", "b").tolist(), strict=True))
        expected = corrected_score(*results_of(drawn, lambda each, labels=labels: labels[each.id]), drawn)
        covered += expected.low <= 0.6 <= expected.high
    assert covered >= 35


@pytest.mark.parametrize("right", [0, 100])
def test_a_perfect_or_a_null_score_has_the_exact_binomial_interval(right):
    expected = corrected_score(*results_of(DRAW, lambda each: "a" if right else "b"), DRAW)
    assert (expected.low, expected.high) == pytest.approx(binomtest(right, 100).proportion_ci())


def test_a_rival_needs_the_same_lead_in_the_resamples_as_in_the_race():
    rng, scorer, outcomes = np.random.default_rng(0), FoldScorer(DRAW, "default"), set()
    for _ in range(20):
        default, rival = candidate("default", rng.random(100) < 0.7), candidate("rival", rng.random(100) < 0.75)
        eligible = scorer.eligible([default, rival])
        outcomes.add(wins := scorer.best(eligible) is rival)
        assert wins == (scorer.difference(rival, default).value > scorer.margins(eligible)[rival])
    assert outcomes == {True, False}


def test_a_winning_ensemble_pays_for_the_others_that_could_have_won():
    numbers = np.arange(100)
    base, two, three = (candidate(str(right), numbers < right) for right in (60, 70, 65))
    for group in (two, three):
        group.specs, group.base = group.specs * 2, base
    draw = SimpleNamespace(task=SimpleNamespace(kind="language_modelling"))  # which has no guessing baseline
    race = SimpleNamespace(scorer=FoldScorer(DRAW), draw=draw, candidates=[], references=dict)
    alone, chosen = (verdicts_of(race, [base, two, *rest], two)[0][0].finding for rest in ([], [three]))
    assert (chosen.p_value, chosen.estimate.level) == pytest.approx((2 * alone.p_value, alone.estimate.level / 2))


def test_time_goes_to_the_rival_in_doubt_and_not_to_a_clear_loser():
    rng, scorer = np.random.default_rng(0), FoldScorer(DRAW)
    leader = candidate("leader", rng.random(100) < 0.9)
    rival = candidate("rival", rng.random(100) < 0.88, folds=1)
    loser = candidate("loser", rng.random(100) < 0.2, folds=1)
    everyone = [leader, rival, loser]
    assert [fit[:2] for fit in next_fits(scorer, everyone, leader, {}, [])] == [(rival, 1)]
    assert [fit[:2] for fit in next_fits(scorer, everyone, leader, {}, [(rival, 1)])] == [(rival, 2)]
    for_verdict = sorted(next_fits(scorer, everyone, leader, {loser: leader}, []), key=lambda fit: fit[2])
    assert [fit.candidate for fit in for_verdict] == [loser, rival]


def test_borrowing_for_an_encoder_is_tried_before_quicker_techniques_on_a_loser():
    encoder, crf = candidate("pretrained", np.arange(100) < 90), candidate("crf", np.arange(100) < 50, seconds=0.05)
    encoder.spec.offers = Offers(is_slow=True)
    borrowing, vectors = candidate("", [], folds=0), candidate("", [], folds=0)
    for untried, base, more in ((borrowing, encoder, {"strategy": "transfer"}), (vectors, crf, {"embeddings": "lsa"})):
        untried.base, untried.spec.is_network = base, False
        untried.spec.combination = base.spec.combination._replace(**more)
    borrowing.spec.is_network = True
    first, *_ = by_priority(next_fits(FoldScorer(DRAW), [encoder, crf, vectors, borrowing], encoder, {}, []), 5)
    assert first.candidate is borrowing
    assert first.seconds < 20


def test_related_data_for_a_quick_model_does_not_crowd_out_the_encoder():
    crf = candidate("crf", np.arange(100) < 50, seconds=0.05)
    encoder, borrowing = candidate("pretrained", [], folds=0), candidate("", [], folds=0)
    vars(encoder.spec).update(offers=Offers(is_slow=True), downloads=["XLM-R"], is_network=True)
    combination = Combination("crf", strategy="transfer")
    vars(borrowing.spec).update(offers=Offers(uses_resources=("related",)), combination=combination, is_network=False)
    borrowing.base = crf
    assert by_priority(next_fits(FoldScorer(DRAW), [crf, borrowing, encoder], crf, {}, []), 5)[0].candidate is encoder


def test_one_with_few_folds_wins_only_if_it_is_clearly_ahead():
    rng, scorer = np.random.default_rng(0), FoldScorer(DRAW)
    complete = candidate("complete", is_right := rng.random(100) < 0.3)
    is_right[int(next(each.id for each in HELD_OUT[0] if not is_right[int(each.id)]))] = True
    lucky, strong = (
        candidate("lucky", is_right, 1),
        candidate("strong", [True] * 100, 1),
    )
    assert scorer.eligible([complete, lucky]) == {complete: (0, 1, 2, 3, 4)}
    assert scorer.best(scorer.eligible([complete, lucky, strong])) is strong


def test_a_trivial_baseline_does_not_win_for_having_finished():
    rng, scorer = np.random.default_rng(0), FoldScorer(DRAW)
    trivial = candidate("trivial", is_right := rng.random(100) < 0.5)
    trivial.spec.offers = Offers(is_trivial=True)
    is_right[int(next(each.id for each in HELD_OUT[0] if not is_right[int(each.id)]))] = True
    model = candidate("model", is_right, 1)
    assert scorer.best(scorer.eligible([trivial, model])) is model


def test_an_easy_repeat_does_not_decide_the_winner():
    scorer, is_right = FoldScorer(DRAW), np.arange(100) < 80
    steady, lucky = candidate("steady", is_right, 10), candidate("lucky", np.arange(100) < 78)
    steady.folds |= {n: fold for n, fold in candidate("", np.arange(100) < 70, 10).folds.items() if n >= 5}
    assert scorer.best(scorer.eligible([lucky, steady])) is steady


def test_a_clear_loser_has_no_vote_but_its_probabilities_count():
    scorer, good = FoldScorer(DRAW), np.arange(100) % 10 > 0
    first, second, loser = (candidate("", right, 15) for right in (good, np.roll(good, 1), np.arange(100) % 3 == 0))
    assert may_combine([first, second], scorer)
    assert not may_combine([first, second, loser], scorer)
    for each in (first, loser):
        each.spec.offers = Offers(probabilities=True)
    assert may_combine([first, loser], scorer)


def test_a_clear_loser_is_not_averaged_with_a_pretrained_model():
    scorer, good = FoldScorer(DRAW), np.arange(100) % 10 > 0
    first, second, loser = (candidate("", right, 15) for right in (good, np.roll(good, 1), np.arange(100) % 3 == 0))
    first.spec.downloads = []
    assert not dilutes([first, loser], scorer)
    first.spec.downloads = ["an encoder"]
    assert dilutes([first, loser], scorer)
    assert not dilutes([first, second], scorer)


@pytest.mark.parametrize("folds", [5, 15])
def test_a_difference_in_accuracy_is_the_paired_t_test_however_often_the_examples_are_scored(folds):
    first, second = np.random.default_rng(0).random((2, 100)) < [[0.8], [0.6]]
    found = FoldScorer(DRAW).difference(candidate("a", first, folds), candidate("b", second, folds))
    expected = ttest_rel(first.astype(float), second.astype(float))
    assert (found.value / found.error, found.degrees_of_freedom) == pytest.approx((expected.statistic * 0.8**0.5, 99))


def test_the_default_model_yields_to_a_clear_lead_but_not_to_a_slight_one():
    scorer, numbers = FoldScorer(DRAW, "default"), np.arange(100)
    default, slight = candidate("default", numbers < 70), candidate("slight", numbers >= 28)
    assert scorer.best(scorer.eligible([slight, default])) is default
    assert scorer.best(scorer.eligible([slight, default, clear := candidate("clear", numbers < 80)])) is clear


def test_a_main_question_loses_nothing_to_barely_tried_candidates_and_little_to_minor_ones():
    numbers = np.arange(100)
    base, vectors = candidate("base", numbers < 60), candidate("vectors", (numbers > 1) & (numbers < 71))
    vectors.base = base

    draw = SimpleNamespace(task=SimpleNamespace(kind="language_modelling"))  # which has no guessing baseline

    def finding(others):
        references = dict.fromkeys([vectors, *others], base)
        race = SimpleNamespace(scorer=FoldScorer(DRAW), draw=draw, candidates=[], references=lambda: references)
        return verdicts_of(race, [*others, base, vectors], base)[0][0].finding

    assert finding([candidate(str(n), numbers >= 40, folds=1) for n in range(9)]) == finding([])
    crowded = finding([candidate(str(n), numbers >= 40) for n in range(9)])
    assert (crowded.name, crowded.verdict) == ("vectors against base", "helps")
    assert crowded.p_value == pytest.approx(finding([]).p_value / 0.8)


def test_a_slow_candidate_gets_the_time_that_is_left_but_does_not_win_without_time_for_its_refit(monkeypatch):
    space = space_of(
        "task=normalization", "dataset=toy", "model=lookup,seq2seq", "strategy=supervised", "embeddings=none"
    )
    seconds, now, started = {"seq2seq": 70}, SimpleNamespace(value=0), []
    accuracy = {"identity": 10, "lookup": 50, "seq2seq": 100}

    def finished():
        request, limit = started.pop()
        model = request.job.setup.choices["model"]
        now.value += min(seconds.get(model, 0), limit)
        fold = candidate("", np.arange(100) < accuracy[model], 15, seconds.get(model, 0)).folds[request.fold]
        return [(request, {"status": "done", "fold": fold} if fold.seconds < limit else None)]

    class Pool(SimpleNamespace):
        has_room = property(lambda self: not started)

    monkeypatch.setattr(Clock, "spent", property(lambda self: now.value))
    monkeypatch.setattr(Fold, "of", lambda result, task: result["fold"])
    monkeypatch.setattr(Race, "stored", lambda self, request: None)
    pool = Pool(size=1, start=lambda *job: started.append(job), finished=finished, cancel=started.clear)
    (race := Race(space, DRAW, pool, Clock(120, 0), print)).run(lambda: None)
    assert len(race.candidates[-1].folds) == 1
    assert 70 <= now.value < 120
    assert race.scorer.best(race.eligible()).name == "lookup"


def test_a_power_law_is_continued_and_a_falling_curve_is_held():
    sizes = [100, 200, 400]
    assert extrapolated(sizes, [3 * size**-0.4 for size in sizes], 1000) == pytest.approx(3 * 1000**-0.4)
    assert extrapolated(sizes, [0.2, 0.25, 0.3], 1000) == pytest.approx(0.3)


def test_candidates_follow_from_what_each_declares():
    space = space_of("task=ner", "dataset=toy", "dataset.size=100", "pretrained=false")
    specs = {spec.combination.model: spec for spec in plain_models(space)}
    assert {"majority", "crf", "hmm", "char_bilstm"} <= specs.keys()
    assert not {"tfidf", "pretrained", "gazetteer", "window_bilstm", "rnn"} & specs.keys()
    assert isinstance(space_of("task=ner", "dataset=toy", "model=crf,rnn")[Combination("rnn")], CandidateSpec)
    ranked = [CandidateResults(name, [specs[name]]) for name in ("hmm", "crf", "char_bilstm", "majority")]
    proposed = {str(spec.combination): base and base.name for spec, base in proposals(space, ranked)}
    assert proposed["hmm + self_training"] == "hmm"
    assert proposed["crf + svd"] == "crf"
    assert proposed["char_bilstm + noise_layer"] == "char_bilstm"
    assert not {"crf + self_training", "hmm + svd", "hmm + active"} & proposed.keys()
    reasons = {option: reason for reason, options in left_out(space, ranked).items() for option in options}
    assert "dataset.gazetteers" in reasons["model=gazetteer"]
    assert "dataset.auxiliary" in reasons["strategy=multitask"]
    assert "model=tfidf" not in reasons


@pytest.mark.parametrize("trouble", ["drags", "hangs"])
def test_an_order_that_outlasts_its_time_is_given_up(write, tmp_path, trouble, monkeypatch):
    monkeypatch.setattr("deeplo.runner.workers.pool._GRACE_SECONDS", 600 if trouble == "drags" else 0)
    train = write("train.tsv", "".join(f"a text {number}\t{'ab'[number % 2]}\n" for number in range(9)))
    keys = ("task=classification", f"dataset.train={train}", "dataset.folds=2", f"model.trouble={trouble}")
    spec = space_of(*keys, folders=[Path(__file__).parents[1] / "compare_plugins"])[Combination("good")]
    assert isinstance(spec, CandidateSpec)
    (store := Store(tmp_path)).create()
    with WorkerPool(store, 1) as pool:
        pool.start(request := FoldRequest(spec.job, 0), seconds=0.1)
        deadline = time.monotonic() + 120
        while not (ended := list(pool.finished())):
            assert time.monotonic() < deadline
        assert ended == [(request, None)]
        assert pool.has_room
    assert not list(store.runs.iterdir())


def test_strategies_get_a_bounded_share_of_extra_data_unless_the_user_says():
    def sizes(*keys):
        space = space_of("task=ner", "dataset=toy", "dataset.size=400", *keys)
        parts = Components.of(space.default_job.setup.config)
        space = on_folds(space, parts.dataset.load(parts.task))[0]
        pool, noisy = (
            space[Combination("crf", strategy=name)].job.setup.config for name in ("self_training", "mixing")
        )
        return pool["strategy"]["pool_size"], noisy["strategy"]["noisy_size"]

    assert sizes() == (6000, 6000)
    assert sizes("strategy.noisy_size=null") == (6000, None)


def test_durations():
    assert [seconds_of(text) for text in ("90", "90s", "1.5m", "2 min", "1h30m")] == [90, 90, 90, 120, 5400]


def test_one_that_leads_on_too_few_folds_to_win_is_marked():
    scorer, is_right = FoldScorer(DRAW), np.arange(100) % 2 == 0
    first_wrong = next(int(each.id) for each in HELD_OUT[0] if not is_right[int(each.id)])
    candidates = [
        candidate("whole", is_right),
        candidate("ahead", is_right | (np.arange(100) == first_wrong), folds=1),
        candidate("level", is_right, folds=1),
    ]
    rows = rows_of(SimpleNamespace(scorer=scorer), candidates, scorer.eligible(candidates))
    assert [(row.name, row.leads_on_too_few) for row in rows] == [("whole", False), ("ahead", True), ("level", False)]


@pytest.mark.parametrize("corrected", [Interval(0.53, 0.41, 0.61), Interval(0.99, 0.95, 1.0)])
def test_the_curve_passes_through_the_one_estimate(corrected):
    curve, expected = joined(Curve("a", 5, [30, 60, 120], [0.3, 0.45, 0.62], 0.67, 0.1), corrected, (0.0, 1.0))
    assert curve.with_all == expected.value == pytest.approx(min(corrected.value + 0.05, 1))
    assert curve.scores[-1] == pytest.approx(corrected.value)
    assert expected.low == corrected.low < expected.value <= expected.high <= 1
    assert expected.value <= curve.with_all + curve.gain <= 1
