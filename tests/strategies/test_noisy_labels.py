import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from deeplo import Context, Data, InputError, Refusal, Target, check_learner
from deeplo.core.errors import Notice
from deeplo.core.events import Matrix, Measure, Point
from deeplo.core.learner import Fit, Offers
from deeplo.corpora.generated.toy import Toy
from deeplo.models.baselines.gazetteer import GazetteerLookup
from deeplo.models.classification import fasttext
from deeplo.models.classification.fasttext import FastText
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.language.ngram import Ngram
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.tagging.window_bilstm import WindowBilstm
from deeplo.models.tagging.window_bilstm_network import WindowLSTMs
from deeplo.resources.gazetteer import Gazetteer, MatchRules
from deeplo.resources.noisy import with_noisy_labels
from deeplo.strategies.noisy.label_cleaning import LabelCleaning
from deeplo.strategies.noisy.mixing import Mixing
from deeplo.strategies.noisy.noise_layer import NoiseAdaptation, NoiseLayerTraining
from deeplo.strategies.noisy.noise_models import LabelCleaner, NoiseLayer
from deeplo.strategies.noisy.noise_training import smoothed
from deeplo.strategies.noisy.noisy_first import NoisyFirst
from deeplo.strategies.vectors.fine_tuning import FineTuning
from deeplo.tasks import task_named
from deeplo.training.alternation import Alternation, Turn
from deeplo.training.settings import Schedule, TrainerSettings

BRIEF = TrainerSettings(max_epochs=2)
WINDOW = WindowBilstm(hidden_size=4, dense_size=4, schedule=Schedule(), trainer=BRIEF)
BAG = FastText(buckets=1000, char_ngrams=0, schedule=Schedule(), trainer=BRIEF)
TEXTS = task_named("classification")
# Most of class a is labelled b, so that taking the labels at face value learns the wrong class.
PLANTED = np.array([[0.35, 0.65, 0.0], [0.1, 0.9, 0.0], [0.2, 0.1, 0.7]])


def planted(clean=60, noisy=3000, twins=True):
    """A text's first word gives its class away. Half of those words occur only in the noisy data."""
    rng = random.Random(0)

    def example(name, words):
        label = rng.randrange(3)
        return TEXTS.example(name, f"{'abc'[label]}{rng.randrange(words)} {name}", "abc"[label])

    def corrupted(each):
        return replace(each, labels={"main": rng.choices("abc", PLANTED["abc".index(each.label)])[0]})

    train, rest = [example(f"t{n}", 2) for n in range(clean)], [example(f"n{n}", 4) for n in range(noisy)]
    return Data({"main": Target(TEXTS, train)}, resources={"noisy": [*map(corrupted, rest + train * twins)]})


def fitted(learner, data):
    events = []
    model = learner.fit(data, Context(emit=events.append)).model
    return model, {getattr(event, "name", type(event)): event for event in events}


def bag(epochs, **settings):
    trainer = TrainerSettings(max_epochs=epochs, batch_size=512, learning_rate=0.05)
    return replace(BAG, trainer=trainer, word_ngrams=1, **settings)


def classes_of(model, *texts):
    return "".join(prediction.label for prediction in model.predict(TEXTS.example("", text) for text in texts))


@pytest.mark.parametrize(
    ("learner", "task"),
    [
        (WINDOW, "pos"),
        (NoiseLayerTraining(model=WINDOW), "ner"),
        (NoiseLayerTraining(model=BAG, matrix="none"), "classification"),
        (NoiseLayerTraining(model=CharBilstm(char_size=4, word_size=2, hidden_size=2, trainer=BRIEF)), "pos"),
        (NoiseAdaptation(model=BAG), "classification"),
        (LabelCleaning(model=WINDOW), "ner"),
        (Mixing(inner=Crf(max_iterations=5)), "pos"),
        (NoisyFirst(inner=Crf(max_iterations=5)), "ner"),
        (NoisyFirst(inner=FineTuning(inner=Crf(max_iterations=2), epochs=1)), "ner"),
        (NoisyFirst(inner=BAG), "classification"),
        (NoisyFirst(inner=Tfidf()), "classification"),
    ],
)
def test_the_contract(learner, task):
    check_learner(learner, task)


@pytest.mark.parametrize(("task", "label"), [("ner", "PER"), ("classification", "trade")])
def test_the_lists_alone_keep_the_contract(task, label):
    lists = Gazetteer({label: ["ko", "ne"]}, ["ne"], MatchRules(case={label: "any"}, priority=(label,)))
    check_learner(GazetteerLookup(), task, {"gazetteers": lists})


def test_from_the_identity_the_layer_finds_planted_noise():
    data = planted(clean=60, noisy=4000)
    known = {example.input.split()[0] for example in data.main.train}
    noisy = [replace(e, input=word) for e in data.resources["noisy"] if (word := e.input.split()[0]) in known]
    train = [replace(each, input=each.input.split()[0]) for each in data.main.train]
    data = replace(data.with_train(train), resources={"noisy": noisy})
    _, events = fitted(NoiseLayerTraining(model=bag(80), matrix="identity", noisy_factor=17), data)
    assert np.abs(np.array(events["Noise matrix at the start"].values) - np.eye(3)).max() < 0.05
    assert np.abs(np.array(events["Learnt noise matrix"].values) - PLANTED).max() < 0.05


def test_the_layer_learns_words_of_the_noisy_data_that_face_value_gets_wrong():
    unseen, data = ("a2", "a3", "b2", "b3", "c2", "c3"), planted(clean=150)
    layer, plain = (NoiseLayerTraining(model=bag(12), matrix=m, noisy_factor=10) for m in ("confusion", "none"))
    assert classes_of(fitted(layer, data)[0], *unseen) == "aabbcc"
    assert classes_of(fitted(plain, data)[0], *unseen).count("a") < 2


def test_without_both_labels_a_clean_only_model_gives_the_start():
    data = planted(twins=False)
    known = [example for example in data.resources["noisy"] if example.input[1] in "01"]
    _, events = fitted(NoiseLayerTraining(model=bag(15)), replace(data, resources={"noisy": known}))
    assert "clean-only model" in events[Notice].message
    assert isinstance(start := events["Noise matrix at the start"], Matrix)
    assert np.abs(np.array(start.values) - PLANTED).max() < 0.08
    with pytest.raises(InputError, match="both labels"):
        fitted(LabelCleaning(model=BAG), data)


def test_the_cleaner_learns_to_undo_a_swap_and_gives_the_base_its_corrections():
    data = planted(noisy=0)
    base = fitted(bag(1), data)[0].requires_grad_(False)
    swapped = [replace(each, labels={"main": "bac"["abc".index(each.label)]}) for each in data.main.train]
    cleaner = LabelCleaner(base, 2)
    both, noisy = (cleaner.collate(each, "main") for each in (with_noisy_labels(data.main.train, swapped), swapped))
    assert cleaner.loss(noisy).item() == pytest.approx(base.loss(noisy).item())
    optimizer = torch.optim.Adam(cleaner.correction.parameters(), 0.03)
    for _ in range(150):
        optimizer.zero_grad()
        cleaner.loss(both).backward()
        optimizer.step()
    assert cleaner.loss(both).item() < 0.01
    assert cleaner.loss(noisy).item() == pytest.approx(
        base.loss(base.collate(data.main.train, "main")).item(), abs=0.01
    )


def test_a_large_noisy_set_does_not_shorten_the_schedule(monkeypatch):
    monkeypatch.setattr(fasttext, "_LARGE_SET", 100)
    monkeypatch.setattr(fasttext, "_TEXTS_TO_CONVERGE", 100)
    _, events = fitted(
        NoiseLayerTraining(model=FastText(buckets=1000, schedule=Schedule(max_epochs=6))), planted(clean=20, noisy=200)
    )
    assert events[Point].step == 6


def test_the_noisy_loss_is_equation_3():
    data = planted(noisy=5)
    base = fitted(bag(3), data)[0]
    examples = data.resources["noisy"][:5]
    clean = np.array([prediction.probabilities for prediction in base.predict(examples)])
    matrix = smoothed(PLANTED * 10, np.ones(3) / 3)
    expected = -np.mean([np.log((p @ matrix)["abc".index(e.label)]) for p, e in zip(clean, examples, strict=True)])
    layer = NoiseLayer(base, matrix)
    assert layer.loss(layer.collate(examples, "main")).item() == pytest.approx(expected, rel=1e-4)


def test_smoothing_leaves_no_zero_and_invents_no_noisy_class():
    matrix = smoothed(np.array([[90.0, 10, 0], [0, 0, 0], [0, 0, 0]]), np.array([0.8, 0.2, 0]))
    assert matrix.sum(1) == pytest.approx(1)
    assert matrix.min() > 0
    assert matrix == pytest.approx(np.array([[0.9, 0.1, 0], [0.4, 0.6, 0], [0.8, 0.2, 0]]), abs=0.001)


def test_epochs_alternate_and_each_has_a_fresh_sample():
    class Lister:
        def collate(self, examples, target):
            return [example.id for example in examples]

    data = planted(clean=4, noisy=100, twins=False)
    turns = {"noisy": Turn("main", data.resources["noisy"], 6, first_epoch=1), "clean": Turn("main", data.main.train)}
    objective = Alternation(TEXTS, turns, batch_size=10)
    first, second, third = (list(objective.batches({"main": Lister()}, n, random.Random(n))) for n in range(3))
    assert [[*step] for step in first + second] == [["clean"], ["noisy"], ["clean"]]
    assert len(second[0]["noisy"]) == 6
    assert set(second[0]["noisy"]) != set(third[0]["noisy"])


def test_a_slow_model_gets_a_capped_pool_and_the_size_is_reported():
    class Slow:
        def check(self, task, have):
            return Offers(is_slow=True)

        def fit(self, data, context, start=None):
            return Fit(len(data.main.train))

    trained_on, events = fitted(Mixing(inner=Slow()), planted())
    assert trained_on == 2060
    assert events["noisy examples used"] == Measure("noisy examples used", 2000)
    assert "strategy.noisy_size" in events[Notice].message
    assert fitted(Mixing(inner=Slow(), clean=False, noisy_size=2500), planted())[0] == 2500


def test_a_stacked_tagger_learns_what_the_noisy_tags_stand_for():
    task = task_named("pos")
    corpora = Toy(sentences=120).load(task)
    train, test = corpora["train"].examples, corpora["test"].examples
    swap = {"NOUN": "VERB", "VERB": "NOUN"}
    noisy = [replace(each, labels={"main": tuple(swap.get(tag, tag) for tag in each.label)}) for each in train[3:]]
    data = Data({"main": Target(task, train[:3])}, resources={"noisy": noisy})

    def accuracy(learner):
        pairs = zip(test, fitted(learner, data)[0].predict(test), strict=True)
        return np.concatenate([np.array(gold.label) == prediction.label for gold, prediction in pairs]).mean()

    assert accuracy(NoisyFirst(inner=Crf())) > 0.95 > accuracy(Crf()) > accuracy(Mixing(inner=Crf()))


def test_refusals_say_what_is_missing():
    ner = task_named("ner")
    assert NoisyFirst(inner=Crf()).check(ner, frozenset()).needs == "noisy"
    for model in (Crf(), CharBilstm(head="crf")):
        refusal = NoiseLayerTraining(model=model).check(ner, frozenset({"noisy"}))
        assert isinstance(refusal, Refusal)
        assert "softmax head" in refusal.reason


def test_language_modelling_has_no_labels_to_be_noisy():
    assert "dataset.auxiliary" in Mixing(inner=Ngram()).check(task_named("language_modelling"), {"noisy"}).reason


def test_noisy_first_offers_to_continue_only_where_it_does():
    assert NoisyFirst(inner=BAG).check(TEXTS, {"noisy"}).continues
    assert not NoisyFirst(inner=Pretrained()).check(TEXTS, {"noisy"}).continues


def test_the_window_encoder_equals_torchs_lstm():
    torch.manual_seed(0)
    ours, reference = WindowLSTMs(5, 3), torch.nn.LSTM(5, 3, bidirectional=True, batch_first=True)
    order = torch.arange(12).view(4, 3)[[0, 1, 3, 2]].flatten()
    with torch.no_grad():
        for side, suffix in enumerate(("l0", "l0_reverse")):
            getattr(reference, f"weight_ih_{suffix}").copy_(ours.projection.weight.view(2, 12, 5)[side, order])
            getattr(reference, f"bias_ih_{suffix}").copy_(ours.projection.bias.view(2, 12)[side, order])
            getattr(reference, f"weight_hh_{suffix}").copy_(ours.recurrent[side].T[order])
            getattr(reference, f"bias_hh_{suffix}").zero_()
    words, windows = torch.randn(6, 5), torch.randint(6, (9, 7))
    assert torch.allclose(ours(words, windows), torch.cat([*reference(words[windows])[1][0]], dim=1), atol=1e-6)
