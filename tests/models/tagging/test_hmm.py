from itertools import product

import numpy as np
import pytest

from deeplo import Context, Data, Target, check_learner
from deeplo.models.tagging.hmm import Hmm
from deeplo.tasks import task_named

POS = task_named("pos")
SENTENCES = [("the dog walks", "D N V"), ("dogs talk", "N V"), ("the cat talks the talk", "D N V D N"), ("walks", "N")]
TRAIN = [POS.example("", words.split(), tuple(tags.split())) for words, tags in SENTENCES]
MODEL = Hmm().fit(Data({"main": Target(POS, TRAIN)}), Context()).model


@pytest.mark.parametrize("task", ["pos", "ner"])
def test_it_keeps_the_contract(task):
    check_learner(Hmm(), task)


@pytest.mark.parametrize("text", ["walks", "the talk", "dogs stalks the new talk"])
def test_tagging_equals_enumeration(text):
    words, edge = text.split(), len(MODEL.tags)
    weights = {}
    for path in product(range(edge), repeat=len(words)):
        states = [edge, edge, *path, edge]
        factors = [MODEL.transitions[tuple(states[n : n + 3])] for n in range(len(words) + 1)]
        weights[path] = np.prod(factors + [MODEL.emissions(word)[tag] for word, tag in zip(words, path, strict=True)])
    best, total = max(weights, key=weights.get), sum(weights.values())

    prediction = next(MODEL.predict([POS.example("", words)]))
    assert prediction.label == tuple(MODEL.tags[tag] for tag in best)
    assert prediction.confidence == pytest.approx(weights[best] / total)
    assert np.allclose(
        prediction.probabilities, sum(np.eye(edge)[list(path)] * w for path, w in weights.items()) / total
    )


def test_an_unknown_word_is_guessed_from_its_ending():
    assert [MODEL.tags[MODEL.emissions(word).argmax()] for word in ("frog", "stalks")] == ["N", "V"]
