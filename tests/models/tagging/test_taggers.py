import errno
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pycrfsuite
import pytest
from scipy.special import softmax

from deeplo import Context, Data, Target, Vectors
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.baselines.majority import Majority
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf import learner as crf
from deeplo.models.tagging.crf.decoding import decode
from deeplo.models.tagging.crf.features import sentence_features
from deeplo.models.tagging.crf.learner import Crf
from deeplo.tasks import task_named
from deeplo.training.seeding import reproducibly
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


@pytest.mark.parametrize("task", ["ner", "srl"])
@pytest.mark.parametrize("has_vectors", [False, True])
def test_a_crf_is_decoded_as_crfsuite_would(task, has_vectors, monkeypatch):
    monkeypatch.setattr("deeplo.models.tagging.crf.model._MOST_WORDS", 40)
    task = task_named(task)
    corpora = Toy(sentences=40).load(task)
    train = corpora["train"].examples
    test = [*corpora["test"].examples, *([] if task.has_focus else [task.example("", ["ſo"])])]
    words = sorted({word for example in train for word in example.input})
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 3))) if has_vectors else None
    model = Crf(c1=0.01).fit(Data({"main": Target(task, train)}, vectors=vectors), Context()).model
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(model.weights)
    for example, prediction in zip(test, model.predict(test), strict=True):
        path = tagger.tag(sentence_features(example, vectors))
        marginals = [[tagger.marginal(str(tag), at) for tag in range(len(model.labels))] for at in range(len(path))]
        assert prediction.label == tuple(model.labels[int(tag)] for tag in path)
        assert prediction.confidence == pytest.approx(tagger.probability(path))
        assert prediction.probabilities == pytest.approx(np.array(marginals))


@pytest.mark.parametrize("seed", range(5))
def test_decoding_agrees_with_listing_every_path(seed):
    rng = np.random.default_rng(seed)
    lengths, transitions = rng.integers(1, 5, 6).tolist(), rng.normal(size=(3, 3)) * 3
    emissions = rng.normal(size=(sum(lengths), 3)) * 3 + 800  # whose exponential would overflow
    tags, confidences, marginals = decode(emissions, transitions, lengths)
    for number, own in enumerate(np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])):
        paths = np.array(list(product(range(3), repeat=len(own))))
        chances = softmax(emissions[own, paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1))
        assert tags[own].tolist() == paths[chances.argmax()].tolist()
        assert confidences[number] == pytest.approx(chances.max())
        assert marginals[own] == pytest.approx(np.einsum("p,ptk->tk", chances, np.eye(3)[paths]))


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


def test_char_bilstm_predicts_the_same_by_type_with_the_kernels_as_by_token_without(monkeypatch):
    pytest.importorskip("numba")
    corpora, words = Toy(sentences=20).load(POS), ["ko", "su"]
    data = Data({"main": Target(POS, corpora["train"].examples)}, vectors=Vectors(words, np.eye(2, dtype=np.float32)))
    model = CharBilstm(hidden_size=32, trainer=TrainerSettings(max_epochs=1)).fit(data, Context()).model
    tables = []
    with reproducibly(0, threads=1):
        for has_numba in (True, False):
            monkeypatch.setattr("deeplo.models.nn.kernels.forest.HAS_NUMBA", has_numba)
            tables.append(np.concatenate([each.probabilities for each in model.predict(corpora["test"].examples)]))
    assert tables[0] == pytest.approx(tables[1], abs=1e-5)


def test_a_crf_gives_threads_the_answers_that_it_gives_one():
    corpora = Toy(sentences=40).load(POS)
    data = Data({"main": Target(POS, corpora["train"].examples)})
    shared, alone = (Crf().fit(data, Context()).model for _ in range(2))
    test = [
        POS.example("", [f"{word}{n}" for word in each.input]) for n in range(30) for each in corpora["test"].examples
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(lambda example: next(shared.predict([example])).confidence, test))
    finally:
        sys.setswitchinterval(interval)
    assert found == pytest.approx([each.confidence for each in alone.predict(test)])
