import errno
from itertools import product

import pycrfsuite
import pytest

from deeplo import Context, Data, Target
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.baselines.majority import Majority
from deeplo.models.tagging.crf import learner as crf
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings

POS = task_named("pos")
SMALL = {
    "char_size": 40,
    "word_size": 8,
    "hidden_size": 24,
    "trainer": TrainerSettings(max_epochs=12, learning_rate=0.02),
}


def fit(learner, *sentences):
    train = [POS.example(str(n), words.split(), tuple(tags.split())) for n, (words, tags) in enumerate(sentences)]
    return learner.fit(Data({"main": Target(POS, train)}), Context()).model


@pytest.mark.parametrize("task", ["pos", "ner"])
@pytest.mark.parametrize(
    "learner", [Crf(), CharBilstm(**SMALL), CharBilstm(**SMALL, head="crf")], ids=["crf", "softmax", "chain"]
)
def test_taggers_learn_the_toy_language_and_beat_the_baseline(learner, task):
    task = task_named(task)
    corpora = Toy(sentences=80).load(task)
    data, test = Data({"main": Target(task, corpora["train"].examples)}), corpora["test"].examples
    baseline, score = (
        task.score(Records(task.records(test, list(each.fit(data, Context()).model.predict(test)))))[task.primary]
        for each in (Majority(), learner)
    )
    assert score > max(0.75, baseline + 0.05)


def test_majority_gives_a_known_word_its_own_tag_and_others_the_commonest():
    model = fit(Majority(), ("a b b b", "X Y Y Z"), ("c", "Y"))
    assert next(model.predict([POS.example("", ["a", "b", "new"])])).label == ("X", "Y", "Y")


@pytest.mark.parametrize("learner", [Majority(), Crf(), CharBilstm(**SMALL)], ids=lambda each: type(each).__name__)
def test_one_token_of_training_data_and_strange_words_to_tag(learner):
    model = fit(learner, ("a", "名詞"))
    words = ["x" * 5000, "\u00a0", "a:b", "\\"]
    prediction = next(model.predict([POS.example("", words)]))
    assert prediction.label == ("名詞",) * 4
    assert prediction.confidence == pytest.approx(1)


def test_the_confidence_of_a_crf_is_the_probability_of_its_best_path():
    model = fit(Crf(c2=1), ("a b", "X Y"), ("b a", "X Y"), ("b b", "Y X"))
    prediction = next(model.predict([POS.example("", ["b", "a", "c"])]))
    paths = {path: model._tagger.probability(list(path)) for path in product("01", repeat=3)}
    assert prediction.confidence == pytest.approx(max(paths.values()))
    assert prediction.probabilities[1, 0] == pytest.approx(sum(p for path, p in paths.items() if path[1] == "0"))


def test_a_crf_whose_weights_were_cut_off_is_a_full_disk():
    class CutOff(pycrfsuite.Trainer):
        def train(self, path):
            super().train(path)
            with open(path, "r+b") as weights:  # noqa: PTH123
                weights.truncate(100)

    trainer = CutOff(verbose=False)
    trainer.append([["a"], ["b"]], ["0", "1"])
    with pytest.raises(OSError, match="No space") as raised:
        crf._trained_weights(trainer)
    assert raised.value.errno == errno.ENOSPC
