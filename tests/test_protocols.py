"""The protocols carry the shapes that strategies take, and `check_learner` catches those that break them."""

import pickle
import random
from dataclasses import dataclass, replace

import pytest
import torch

import deeplo
from deeplo import Context, Data, Fit, Offers, Prediction, Target, check_learner
from deeplo.api.predictor import Predictor
from deeplo.core.read_options import ReadOptions
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.splits import SimulatedAnnotator
from deeplo.models.baselines.majority import Majority
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.strategies.supervised import Supervised
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from toy_learners import EndingVectors, MoreConfident, Nouns, Rounds, Scripted

TINY = CharBilstm(char_size=40, word_size=4, hidden_size=8, trainer=TrainerSettings(max_epochs=2))
POS = task_named("pos")


def toy_data(labelled=6):
    train = Toy(sentences=60).load(POS)["train"].examples
    pool = train[labelled:]
    annotator = SimulatedAnnotator(pool)
    return Data({"main": Target(POS, train[:labelled])}, [each.unlabelled() for each in pool], annotator=annotator)


@pytest.mark.parametrize("task", ["pos", "ner"])
@pytest.mark.parametrize("model", [Majority(), Crf(), TINY, replace(TINY, head="crf")], ids=repr)
def test_taggers_keep_the_contract(model, task):
    check_learner(Supervised(model), task)


@pytest.mark.parametrize(
    "learner",
    [Rounds(TINY), EndingVectors(Crf()), MoreConfident(Crf(), TINY), Rounds(EndingVectors(Supervised(TINY)))],
    ids=["rounds", "vectors", "two learners", "nested"],
)
def test_strategies_keep_the_contract(learner):
    check_learner(learner, "pos")


def test_a_later_round_continues_weights_and_moments_with_a_grown_vocabulary():
    data = toy_data()
    first = TINY.fit(data, Context())
    more = data.with_train([*data.main.train, *data.annotator.label(data.pool[:20])])
    frozen = replace(TINY, trainer=TrainerSettings(max_epochs=1, learning_rate=1e-12))
    second = frozen.fit(more, Context(seed=5), first)

    old, new = (fit.model.parts["words"].weight for fit in (first, second))
    assert len(new) > len(old)
    assert torch.allclose(new[: len(old)], old)
    steps = [next(iter(fit.state.snapshot.moments.values()))["step"].item() for fit in (first, second)]
    assert steps == [2, 2 + 4]  # 6 sentences make one batch an epoch, and 26 make four


def test_every_round_trains_in_training_mode(monkeypatch):
    from deeplo.models.tagging.char_bilstm_network import CharBilstmNetwork

    modes, loss = [], CharBilstmNetwork.loss
    monkeypatch.setattr(
        CharBilstmNetwork, "loss", lambda self, batch: (modes.append(self.training), loss(self, batch))[1]
    )
    events = []
    Rounds(TINY, rounds=3, query_size=1).fit(toy_data(), Context(emit=events.append))

    assert modes == [True] * 6
    weights = [
        event.model.parts["context"].forwards.weight_hh_l0 for event in events if isinstance(event, deeplo.Round)
    ]
    assert not torch.equal(weights[0], weights[1])
    assert not torch.equal(weights[1], weights[2])


def test_a_crf_uses_the_vectors_that_it_is_handed():
    words = ["bcd", "fgh", "jkl", "mnp"]
    train = [POS.example(str(n), [word], (tag,)) for n, (word, tag) in enumerate(zip(words, "AB", strict=False))]
    data = Data({"main": Target(POS, train)})
    unseen = [POS.example("", [word]) for word in words[2:]]
    for rows, expected in ([0, 1, 0, 1], "AB"), ([0, 1, 1, 0], "BA"):
        vectors = deeplo.Vectors(words, torch.eye(2)[rows].numpy())
        model = Crf().fit(replace(data, vectors=vectors), Context()).model
        assert "".join(prediction.label[0] for prediction in model.predict(unseen)) == expected


def test_check_resolves_through_the_nesting():
    assert Rounds(EndingVectors(Crf())).check(POS, frozenset({"annotator"})).reason == "needs a model that can continue"
    assert Rounds(EndingVectors(TINY)).check(POS, frozenset()).needs == "annotator"
    assert MoreConfident(Crf(), TINY).check(POS, frozenset()).stops_early


class Unseeded(Scripted):
    def fit(self, data, context, start=None):
        return Crf(c2=random.random()).fit(data, context)


class Mutating(Scripted):
    def fit(self, data, context, start=None):
        data.pool.pop()
        return Fit(Nouns())


class CountsItsBatch(Nouns):
    def predict(self, examples, target="main"):
        examples = list(examples)
        return (Prediction(("NOUN",) * len(example.input), 1 / len(examples)) for example in examples)


@deeplo.register
class Forgetful(Nouns):
    kind = "toy_forgetful"

    @classmethod
    def load(cls, folder):
        return Majority().fit(toy_data(), Context()).model


class Pickled(Nouns):
    def save(self, folder):
        (folder / "model.pkl").write_bytes(pickle.dumps(1))


class Rooted(Nouns):
    def save(self, folder):
        (folder / "where.txt").write_text(str(folder))


class TooShort(Nouns):
    def predict(self, examples, target="main"):
        return (Prediction(("NOUN",), 0.5) for _ in examples)


class ReadsTwice(Nouns):
    def predict(self, examples, target="main"):
        lengths = [len(example.input) for example in examples]
        return [Prediction(("NOUN",) * length, 0.5) for length, _ in zip(lengths, examples, strict=False)]


class NeedsTarget(Nouns):
    def predict(self, examples, target):
        return super().predict(examples, target)


class Lists(Nouns):
    def predict(self, examples, target="main"):
        inputs = (example.input for example in examples)
        return [Prediction(each if isinstance(each, str) else ("O",) * len(each), 0.5) for each in inputs]


@dataclass
class Gives:
    model: object

    def check(self, task, have):
        return Offers()

    def fit(self, data, context, start=None):
        return Fit(self.model)


@pytest.mark.parametrize(
    ("learner", "problem"),
    [
        (Unseeded(), "two fits with one seed differ"),
        (Mutating(), "changed the examples"),
        (Gives(CountsItsBatch()), "depends on the other examples"),
        (Gives(Forgetful()), "loaded model differs"),
        (Gives(Pickled()), "is a pickle"),
        (Gives(Rooted()), "absolute path"),
        (Gives(TooShort()), "a tag for each word"),
        (Gives(ReadsTwice()), "read its examples twice"),
        (Gives(NeedsTarget()), 'target="main"'),
        ("crf", "build_learner makes one"),
        (Rounds(Crf()), "refuses task pos"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_check_learner_finds_each_fault(learner, problem):
    with pytest.raises(AssertionError, match=problem):
        check_learner(learner, "pos")


@pytest.mark.parametrize("task", ["pos", "ner", "srl", "classification", "normalization", "translation"])
def test_a_model_may_return_its_predictions_as_a_list(task, write, tmp_path):
    output = tmp_path / "out.jsonl"
    text = "[one]\n[two] more\n" if task == "srl" else "one\ntwo\n"
    Predictor(task_named(task), Lists()).annotate(write("new.txt", text), output, ReadOptions())
    assert len(output.read_text().splitlines()) == 2


def test_a_learner_is_built_from_keys(plugins):
    learner = deeplo.build_learner("task=pos", "strategy=rounds", model="majority", config_dirs=str(plugins[1]))
    assert isinstance(learner, Rounds)
    with pytest.raises(deeplo.InputError, match="many datasets and learners"):
        deeplo.build_learner("experiment=kann")
