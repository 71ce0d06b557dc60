from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from deeplo import check_learner
from deeplo.core.errors import Notice
from deeplo.core.events import Measure, Round
from deeplo.core.examples import MAIN, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, Target
from deeplo.core.read_options import ReadOptions
from deeplo.models.baselines.gazetteer import GazetteerLookup
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.transduction.rewrite import Rewrite
from deeplo.runner.pseudo_labels import describe
from deeplo.strategies.semi_supervised.pseudo_labelling import ACCEPTED
from deeplo.strategies.semi_supervised.self_training import CoTraining, SelfTraining
from deeplo.tasks import task_named

TASK = replace(task_named("classification"), primary="accuracy")
TRAIN = [TASK.example(text, text, text[0]) for text in ("a1", "a2", "a3", "b1")]
STOP = [TASK.example(f"stop{n}", f"stop {n}", "a") for n in range(10)]
POOL = [TASK.example(f"{label}{n}", f"{label} {n}") for label in "ab" for n in range(10, 26)]


@dataclass
class Scripted:
    """Fit n gets `right[n]` stopping examples right. A text of the pool gets its initial, the surer the later."""

    right: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7)
    stops_early: bool = False
    only: str = "ab"
    trained_on: list = field(default_factory=list)

    def check(self, task, have):
        return Offers(stops_early=self.stops_early)

    def fit(self, data, context, start=None):
        self.trained_on.append(data.main.train)
        return Fit(replace(self, right=self.right[len(self.trained_on) - 1 :]))

    def predict(self, examples, target=MAIN):
        for word, number in (example.input.split() for example in examples):
            if word == "stop":
                yield Prediction("a" if int(number) < self.right[0] else "b", 1.0)
            else:
                yield Prediction(word if word in self.only else self.only, int(number) / 100)


def fitted(strategy, pool=POOL, may_train_on_stop=False):
    events = []
    fit = strategy.fit(Data({MAIN: Target(TASK, TRAIN, STOP, may_train_on_stop)}, pool), Context(emit=events.append))
    return fit, {kind: [event for event in events if isinstance(event, kind)] for kind in (Round, Measure, Notice)}


@pytest.mark.parametrize(
    ("learner", "task"),
    [
        (SelfTraining(inner=Tfidf(), rounds=1), "classification"),
        (SelfTraining(inner=Crf(), rounds=1), "ner"),
        (SelfTraining(inner=Rewrite(), rounds=1), "normalization"),
        (CoTraining(inner=Crf(), first=Crf(), second=Crf(c2=1.0), rounds=2), "pos"),
    ],
    ids=["classification", "ner", "normalization", "co_training"],
)
def test_keeps_the_contract(learner, task):
    check_learner(learner, task)


@pytest.mark.parametrize(
    ("right", "patience", "done", "kept"),
    [
        ((5, 4, 9), 1, 1, 0),
        ((5, 4, 3, 9), 2, 2, 0),
        ((5, 4, 6, 2, 2), 2, 4, 2),
        ((5, 5, 9), 1, 1, 0),
        ((4, 5, 5), 1, 2, 2),
    ],
)
def test_rounds_end_when_dev_stalls_and_the_best_is_kept(right, patience, done, kept):
    fit, events = fitted(SelfTraining(inner=Scripted(right), patience=patience, fraction=0.2))
    assert [each.number for each in events[Round]] == list(range(done + 1))
    assert fit.model is events[Round][kept].model
    assert events[Measure] == [Measure("round kept", kept)]
    assert any("round 0 is kept" in notice.message for notice in events[Notice]) == (kept == 0)
    assert f"Round {kept} was kept on the evidence of only 10 examples" in events[Notice][-1].message


def test_each_class_gets_its_share_of_the_surest_and_the_share_grows():
    _, events = fitted(SelfTraining(inner=Scripted(), rounds=2, fraction=0.25))
    first, second = (each.accepted for each in events[Round][1:])
    assert [example.id for example in first] == [*(f"a{n}" for n in range(20, 26)), "b24", "b25"]
    assert Counter(example.label for example in second) == {"a": 11, "b": 4}


def test_sentences_without_spans_do_not_crowd_out_the_others():
    class SureOfNothing:
        def predict(self, examples):
            return (Prediction((each.input[0],), 0.9 if each.input == ("O",) else 0.6) for each in examples)

    ner = task_named("ner")
    sentences = [ner.example(str(n), [tag], (tag,)) for n, tag in enumerate(["O", "B-X"] * 4)]
    data = Data({MAIN: Target(ner, sentences[:2])}, [each.unlabelled() for each in sentences])
    accepted = SelfTraining(inner=Crf(), fraction=0.5).most_confident(SureOfNothing(), data, 1)
    assert Counter(each.label for each in accepted) == {("O",): 2, ("B-X",): 2}


def test_a_round_that_adds_nothing_ends_the_rounds_and_is_said():
    _, events = fitted(SelfTraining(inner=Scripted(), fraction=1.0))
    assert len(events[Round]) == 2
    assert "Round 2 accepted no new label" in events[Notice][0].message


def test_labelled_and_empty_texts_are_not_labelled_again():
    fit, events = fitted(SelfTraining(inner=Scripted()), [STOP[0].unlabelled(), TASK.example("empty", "")])
    assert "No unlabelled text is left" in events[Notice][0].message
    assert not fit.artifacts


@pytest.mark.parametrize(("from_budget", "stops_early"), [(True, False), (False, False), (True, True)])
def test_only_stopping_examples_from_the_budget_are_trained_on_and_only_last(from_budget, stops_early):
    inner = Scripted((5, 6, 1, 1, 1), stops_early)
    fitted(SelfTraining(inner=inner, rounds=2, fraction=0.5), may_train_on_stop=from_budget)
    assert not any(example in STOP for train in inner.trained_on[:3] for example in train)
    labelled = (*TRAIN, *STOP)
    again = [(labelled, False), (labelled, True)] if from_budget and not stops_early else []
    assert [(train[:14], len(train) > 14) for train in inner.trained_on[3:]] == again


@pytest.mark.parametrize(("right", "fits"), [((5, 4, 3, 1), 2), ((5, 6, 7, 1), 4)])
def test_co_training_repeats_the_kept_rounds_with_all_labels(right, fits):
    first = Scripted()
    fitted(CoTraining(inner=Scripted(right), first=first, second=Scripted(), rounds=2, fraction=0.2), POOL, True)
    assert [STOP[0] in train for train in first.trained_on] == [False, False, True, True][:fits]


def test_each_view_learns_from_the_other_and_disputed_labels_are_dropped():
    first, second = Scripted(), Scripted(only="b")
    _, events = fitted(CoTraining(inner=Scripted(), first=first, second=second, rounds=2, fraction=0.25))
    assert {each.id: each.label for each in first.trained_on[1][4:]} == {"a25": "b", "b25": "b"}
    assert len(second.trained_on[1][4:]) == 8
    assert {each.id for each in events[Round][1].accepted} == {*(f"a{n}" for n in range(20, 25)), "b24", "b25"}


def test_refusals_name_what_is_missing():
    assert SelfTraining(inner=Tfidf()).check(TASK, frozenset()).needs == "pool"
    refusal = CoTraining(inner=Crf(), first=Crf(), second=Tfidf()).check(task_named("pos"), frozenset({"pool"}))
    assert isinstance(refusal, Refusal)
    assert "strategy.second" in refusal.reason


def test_accepted_labels_are_described_against_hidden_gold():
    pool = [TASK.example(name, name, label) for name, label in zip("pqrs", "abbb", strict=True)]
    accepted = [TASK.example(name, name, "b") for name in "pq"]
    expected = {"accepted": 2, "share of pool": 0.5, "classes": 1, "largest class": 1, "class shift": 0.75}
    assert describe(accepted, pool, TRAIN, TASK) == expected | {"precision": 0.5}
    assert describe(accepted, [each.unlabelled() for each in pool], TRAIN, TASK)["precision"] is None
    ner = task_named("ner")
    gold, guess = ([ner.example("s", "a b c d", tuple(tags.split()))] for tags in ("B-X O O O", "B-X B-X O O"))
    assert describe(guess, gold, gold, ner)["precision"] == 0.5


def test_a_run_reports_its_rounds_and_exports_what_it_accepted(deeplo):
    ran = deeplo("task=ner", "dataset=toy", "dataset.size=100", "strategy=self_training", "strategy.rounds=1", "--json")
    (run,) = ran.runs
    accepted = run["rounds"][1]["accepted"]
    assert 0.5 < accepted["precision"] <= 1
    assert run["counts"]["train"]["tokens"] == 100
    exported = task_named("ner").read(Path(run["path"], "model", "exports", ACCEPTED), ReadOptions(), "train")
    assert len(exported.examples) == accepted["accepted"]
    assert "class shift" in Path(ran.json["report"]).read_text()


def test_co_training_asks_for_the_lists_that_a_view_reads():
    learner = CoTraining(inner=Tfidf(), first=Tfidf(), second=GazetteerLookup())
    assert learner.check(TASK, frozenset({"pool", "gazetteers"})).uses_noisy


def test_a_translation_is_as_sure_as_its_average_word():
    task = task_named("translation")

    class Guesses:
        def predict(self, examples):
            return [Prediction("x", 0.5), Prediction("x y z", 0.9**3 / 2)]

    data = Data({MAIN: Target(task, [task.example("", "a", "x")])}, [task.example(text, text) for text in "bc"])
    assert [each.id for each in SelfTraining(inner=Scripted(), fraction=0.5).most_confident(Guesses(), data, 1)] == [
        "c"
    ]
