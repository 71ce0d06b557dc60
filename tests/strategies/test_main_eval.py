import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo import check_learner
from deeplo.core.errors import Notice
from deeplo.core.events import Round
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.models.classification.tfidf import Tfidf
from deeplo.resources.feedback import with_feedback
from deeplo.runner.pseudo_labels import describe
from deeplo.strategies.semi_supervised.evaluator import threshold
from deeplo.strategies.semi_supervised.main_eval import MainEval
from deeplo.tasks import task_named

TASK = replace(task_named("classification"), primary="accuracy")
WORDS = Tfidf(char_ngrams=0, word_ngrams=1)
CLASSES = "abcdefgh"


def products(name, count, feedback=lambda rng, label: ()):
    """Each class has many words of its own, so that few labels leave most of them unknown."""
    texts, cells = random.Random(name), random.Random(f"{name} feedback")
    examples = []
    for number in range(count):
        label = texts.choice(CLASSES)
        words = [f"{label if texts.random() < 0.8 else texts.choice(CLASSES)}{texts.randrange(80)}" for _ in range(2)]
        examples.append(with_feedback(TASK.example(f"{name}{number}", words, label), feedback(cells, label)))
    return examples


def seller(rng, label):
    return (label if rng.random() < 0.7 else rng.choice(CLASSES),)


def run(train, stop, pool, **settings):
    events = []
    data = Data({MAIN: Target(TASK, train, stop)}, [example.unlabelled() for example in pool])
    fit = MainEval(**{"inner": WORDS, "rounds": 1} | settings).fit(data, Context(emit=events.append))
    last = [event for event in events if isinstance(event, Round)][-1]
    said = " ".join(event.message for event in events if isinstance(event, Notice))
    return fit.model, describe(last.accepted, pool, train, TASK) | last.measures, said


def with_all(feedback, **settings):
    return run(*(products(*part, feedback) for part in (("train", 400), ("stop", 200), ("pool", 3000))), **settings)


@pytest.mark.parametrize("variant", ["cross_fitted", "paper"])
def test_keeps_the_contract(variant):
    check_learner(MainEval(inner=WORDS, rounds=1, error_rate=0.3, variant=variant), TASK)


@given(st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=40), st.sampled_from([0.1, 0.3, 0.5]))
def test_the_threshold_is_the_lowest_that_meets_the_rate(cases, rate):
    def meets(lowest):
        passed = [right for score, right in cases if score >= lowest]
        return (passed.count(False) + 1) / (len(passed) + 1) <= rate

    scores, right = np.array([s for s, _ in cases], np.float32), np.array([r for _, r in cases], bool)
    assert threshold(scores, right, rate) == min(filter(meets, scores), default=np.inf)


def test_the_asked_error_rate_is_met_over_rounds_and_feedback_is_not_needed_to_predict():
    model, accepted, _ = with_all(seller, rounds=3, error_rate=0.1)
    assert 0.87 < accepted["precision"] < 0.95
    assert accepted["share of pool"] > 0.6
    test = products("test", 500)
    alone = WORDS.fit(Data({MAIN: Target(TASK, products("train", 400))}), Context()).model
    right = [sum(p.label == e.label for p, e in zip(each.predict(test), test, strict=True)) for each in (alone, model)]
    assert right[1] > right[0] + 40


def test_the_rate_is_met_where_only_the_pool_has_empty_cells():
    pool = products("pool", 2000, lambda rng, label: (label if rng.random() < 0.3 else "",))
    labelled = (products(*part, lambda rng, label: (label,)) for part in (("train", 400), ("stop", 100)))
    _, accepted, _ = run(*labelled, pool)
    assert accepted["precision"] > 0.92
    assert 0.3 < accepted["share of pool"] < 0.8


def test_as_printed_the_rate_is_only_a_cut_off():
    _, accepted, _ = with_all(lambda rng, label: (), variant="paper")
    assert accepted["threshold"] == 0.95
    assert accepted["precision"] < 0.9


def test_the_feedbacks_class_is_accepted_where_main_cannot_know_it():
    _, accepted, _ = with_all(lambda rng, label: (label,))
    assert accepted["share of pool"] > 0.95
    assert accepted["precision"] > 0.97


def test_feedback_may_have_missing_cells_numbers_and_names_of_its_own():
    def shelves(rng, label):
        return ("" if rng.random() < 0.3 else f"shelf {CLASSES.index(label) // 2}", rng.choice(["1", "inf", "n/a"]))

    plain, informed = (with_all(each, error_rate=0.1)[1] for each in (lambda rng, label: (), shelves))
    assert informed["accepted"] > 1.2 * plain["accepted"]
    assert informed["precision"] > 0.85


@pytest.mark.parametrize(("lacking", "message"), [("train", "No labelled example has"), ("stop", "Dev has no")])
def test_feedback_that_the_labelled_examples_lack_is_said(lacking, message):
    sizes = {"train": 300, "stop": 50, "pool": 500}
    parts = [products(name, n) if name == lacking else products(name, n, seller) for name, n in sizes.items()]
    _, accepted, said = run(*parts, error_rate=0.2)
    assert message in said
    assert accepted["precision"] > 0.7


@pytest.mark.parametrize("variant", ["cross_fitted", "paper"])
@pytest.mark.parametrize("labels", ["a", "aaa", "ab", "aaaabbbbc"])
def test_tiny_classes_give_a_model_and_a_round_that_accepts_nothing_is_said(labels, variant):
    train = [TASK.example(str(n), f"{label}{n}", label) for n, label in enumerate(labels)]
    model, accepted, said = run(train, products("stop", 3), products("pool", 20), variant=variant)
    assert next(model.predict(train)).label == "a"
    assert ("class with one example" in said) == (labels != "aaa")
    if (labels, variant) != ("aaa", "paper"):  # whose Eval sees no wrong label, and may grow sure of any
        assert accepted["accepted"] == 0
        assert "Round 1 accepted no new label" in said
