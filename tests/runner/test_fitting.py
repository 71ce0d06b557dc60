from dataclasses import dataclass, field

import pytest

from deeplo.core.errors import InputError
from deeplo.core.learner import Offers
from deeplo.models.baselines.majority import Majority
from deeplo.models.tagging.crf.learner import Crf
from deeplo.runner.fitting import fit, out_of_fold
from deeplo.tasks.classification.task import Classification

TASK = Classification()
WORDS = [
    "apple",
    "river",
    "stone",
    "cloud",
    "tiger",
    "piano",
    "candle",
    "forest",
    "window",
    "harbour",
    "meadow",
    "copper",
]
TEXTS = [f"{first} {second}" for first, second in zip(WORDS, WORDS[5:] + WORDS[:5], strict=True)]
COPIES = [f"{text.upper()}!" for text in TEXTS]
EXAMPLES = TASK.corpus("train", [(text, "ab"[n % 2]) for n, text in enumerate(TEXTS + COPIES)]).examples


@dataclass
class Spy:
    stops_early: bool = False
    seen: list = field(default_factory=list)

    def check(self, task, have):
        return Offers(stops_early=self.stops_early)

    def fit(self, data, context):
        self.seen.append(data)
        return Majority().fit(data, context)


def texts(examples):
    return {example.input.lower().strip("!") for example in examples}


def test_a_learner_that_stops_early_gets_whole_groups_to_stop_on_and_a_pool_without_labels():
    fit(TASK, spy := Spy(stops_early=True), EXAMPLES, pool=EXAMPLES)
    ((train, stop, pool),) = [(data.main.train, data.main.stop, data.pool) for data in spy.seen]
    assert stop
    assert len(train) + len(stop) == len(pool) == len(EXAMPLES)
    assert not texts(train) & texts(stop)
    assert not any(example.labels for example in pool)


def test_a_learner_for_another_task_is_refused():
    with pytest.raises(InputError, match="made for tagging"):
        fit(TASK, Crf(), EXAMPLES)


def test_no_copy_of_a_text_reaches_the_model_that_predicts_it():
    out_of_fold(TASK, spy := Spy(), EXAMPLES, {"noisy": EXAMPLES}, folds=3, pool=EXAMPLES)
    unseen = [set(TEXTS) - texts([*data.main.train, *data.pool, *data.resources["noisy"]]) for data in spy.seen]
    assert len(unseen) == 3
    assert sorted(text for fold in unseen for text in fold) == sorted(TEXTS)


def test_predictions_come_in_the_order_of_the_examples():
    examples = TASK.corpus("train", [("apple", "a"), ("river", "b")]).examples
    assert [each.label for each in out_of_fold(TASK, Majority(), examples)] == ["b", "a"]
