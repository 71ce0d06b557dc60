import random
from dataclasses import replace

import numpy as np
import pytest

from deeplo import load


def rows(count, seed):
    """A third of the labels are wrong, and the other words let a model learn those by heart."""
    rng = random.Random(seed)
    for cue in rng.choices(["good", "bad"], k=count):
        words = " ".join(f"{rng.choice('abcdefgh')}{rng.choice('klmnopqr')}{rng.choice('stuvwxyz')}" for _ in range(6))
        yield f"{cue} {words}", cue if rng.random() < 2 / 3 else {"good": "bad", "bad": "good"}[cue]


@pytest.fixture
def train(deeplo, write):
    for seed, name in enumerate(("train", "dev", "test")):
        write(f"{name}.tsv", "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows(150, seed)))
    return lambda *keys: deeplo("task=classification", "dataset.train=train.tsv", *keys, "--json").runs[0]


@pytest.mark.parametrize("keys", [[], ["dataset.dev=dev.tsv"], ["dataset.folds=2"]], ids=str)
def test_held_out_data_calibrates_the_kept_model_and_changes_no_label(train, keys):
    predictor, (texts, labels) = load(train(*keys)["path"]), zip(*rows(400, "new"), strict=True)
    calibrated, raw = predictor.predict(texts), replace(predictor, calibration=None).predict(texts)
    assert [each.label for each in calibrated] == [each.label for each in raw]
    accuracy = np.mean([each.label == label for each, label in zip(raw, labels, strict=True)])
    gaps = [abs(np.mean([each.confidence for each in predictions]) - accuracy) for predictions in (calibrated, raw)]
    assert gaps[0] < gaps[1]


def test_the_test_set_calibrates_nothing(train):
    assert load(train("dataset.test=test.tsv")["path"]).calibration is None
