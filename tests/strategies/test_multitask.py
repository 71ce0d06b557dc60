import random
from collections import Counter
from dataclasses import replace

import pytest
import torch

from deeplo import Context, Data, Example, InputError, Point, Refusal, Target, check_learner
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.classification.fasttext import FastText
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.transduction.seq2seq import Seq2Seq
from deeplo.strategies.transfer import text_tasks
from deeplo.strategies.transfer.multitask import MultiTask
from deeplo.tasks import task_named
from deeplo.training.objectives import JointLikelihood, Stream
from deeplo.training.settings import Schedule, TrainerSettings

BRIEF = TrainerSettings(max_epochs=2)
TAGGER = CharBilstm(char_size=40, word_size=4, hidden_size=8, trainer=BRIEF)
MODELS = {
    "pos": TAGGER,
    "normalization": Seq2Seq(hidden_size=8, schedule=Schedule(), trainer=BRIEF),
    "classification": FastText(schedule=Schedule(), trainer=BRIEF),
}


def target(name, task, sentences=12, with_stop=False):
    task = task_named(task)
    corpora = Toy(sentences=sentences, language=name).load(task)
    train, dev = (
        [replace(each, labels={name: each.label}) for each in corpora[split].examples] for split in ("train", "dev")
    )
    return Target(task, train, dev if with_stop else ())


def data_for(main, other):
    return Data({"main": target("main", main), "other": target("other", other)})


@pytest.mark.parametrize(
    ("main", "other", "share"),
    [
        ("pos", "ner", None),
        ("pos", "ner", ("chars",)),
        ("pos", "normalization", None),
        ("normalization", "normalization", None),
        ("classification", "classification", None),
    ],
)
def test_each_loss_reaches_the_shared_weights_and_its_own_head_only(main, other, share):
    data, strategy = data_for(main, other), MultiTask(model=MODELS[main], share=share, mixing="equal")
    networks = strategy.networks(lambda seen, name: MODELS[main].network(seen, name, Context(), {}), data)
    for network in networks.values():  # a head that starts at zero passes nothing down
        torch.nn.init.normal_(next(network.head.parameters()))
    objective = strategy.objective(data, MODELS[main].schedule)
    losses = objective.loss(networks, next(objective.batches(networks, 0, random.Random(0))))

    own = {name: set(network.parameters()) for name, network in networks.items()}
    parts = share or set(networks["main"].parts) & set(networks["other"].parts)
    assert (
        own["main"] & own["other"]
        == {weight for part in parts for weight in networks["main"].parts[part].parameters()}
        != set()
    )
    every = list(own["main"] | own["other"])
    for name, loss in losses.items():
        gradients = torch.autograd.grad(loss, every, allow_unused=True)
        assert {
            weight for weight, each in zip(every, gradients, strict=True) if each is not None and each.any()
        } == own[name]


@pytest.mark.parametrize(
    ("task", "from_text"),
    [("ner", ("autoencoding", "random_strings", "log_frequency")), ("normalization", "autoencoding")],
)
def test_it_keeps_the_contract(task, from_text):
    check_learner(MultiTask(model=MODELS.get(task, TAGGER), from_text=from_text, text_size=8), task)


class Echo:
    def collate(self, examples, target):
        return examples


def counts_in_epochs(equally, epoch_size, epochs=1):
    streams = {
        name: Stream([Example(f"{name}{n}", "", "x") for n in range(size)], batch_size=5)
        for name, size in {"main": 20, "other": 60}.items()
    }
    objective, networks = JointLikelihood(streams, equally, epoch_size), dict.fromkeys(streams, Echo())
    steps = [step for epoch in range(epochs) for step in objective.batches(networks, epoch, random.Random(epoch))]
    assert {len(step) for step in steps} == {2 if equally else 1}
    return [Counter(example.id for step in steps for example in step.get(name, ())) for name in streams]


@pytest.mark.parametrize(
    ("equally", "epoch_size", "totals"),
    [(False, None, [20, 60]), (False, 40, [10, 30]), (True, None, [20, 20]), (True, 100, [100, 100])],
)
def test_how_targets_are_mixed(equally, epoch_size, totals):
    assert [counts.total() for counts in counts_in_epochs(equally, epoch_size)] == totals


def test_a_large_target_is_read_on_from_epoch_to_epoch():
    assert list(counts_in_epochs(True, None, epochs=3)[1].values()) == [1] * 60


def test_a_weight_scales_its_loss():
    def first_losses(weights):
        events = []
        frozen = replace(TAGGER, trainer=TrainerSettings(max_epochs=1, learning_rate=1e-12))
        MultiTask(model=frozen, weights=weights).fit(data_for("pos", "ner"), Context(emit=events.append))
        return next(event.values for event in events if isinstance(event, Point))

    plain = first_losses(None)
    assert first_losses({"other": 0.25}) == pytest.approx({"main": plain["main"], "other": plain["other"] / 4})


class Contrary(type(task_named("pos"))):
    higher_is_better = False


def test_each_target_keeps_the_weights_of_its_own_best_epoch():
    main, other = (target(name, "pos", 24, with_stop=True) for name in ("main", "other"))
    targets, events = {"main": main, "other": replace(other, task=Contrary())}, []
    learner = MultiTask(model=replace(TAGGER, trainer=TrainerSettings(max_epochs=5, learning_rate=0.03)))
    model = learner.fit(Data(targets), Context(emit=events.append)).model
    checks = [event.values for event in events if isinstance(event, Point) and event.curve == "stop"]
    for (name, each), best in zip(targets.items(), (max, min), strict=True):
        records = each.task.records(each.stop, list(model.predict(each.stop, name)), target=name)
        assert each.task.score(Records(records))["accuracy"] == best(check[name] for check in checks)
    assert not torch.equal(*(each.parts["chars"].embedding.weight for each in model.models.values()))


def test_the_character_decoder_learns_to_copy():
    words = ["ab", "ba", "abc", "cab"]
    data = Data({"main": target("main", "pos", 4), "autoencoding": text_tasks.autoencoding(words * 8)})
    patient = replace(
        TAGGER, hidden_size=16, char_dropout=0, trainer=TrainerSettings(max_epochs=25, learning_rate=0.03)
    )
    model = MultiTask(model=patient).fit(data, Context()).model
    assert [each.label for each in model.predict(data.targets["autoencoding"].train[:4], "autoencoding")] == words


def test_a_word_that_only_an_unshared_part_of_another_target_trained_is_unknown():
    data = data_for("pos", "ner")
    tagger = MultiTask(model=TAGGER, share=("chars",)).fit(data, Context()).model.models["main"]
    own = {word for example in data.main.train for word in example.input}
    ids = torch.tensor(tagger.known_words.encode(tagger.spec["words"]))
    assert [bool(each) for each in tagger.parts["words"].drop(ids)] == [word in own for word in tagger.spec["words"]]
    assert len(own) < len(ids)


def test_sharing_nothing_is_an_error():
    with pytest.raises(InputError, match="no part of autoencoding"):
        MultiTask(model=TAGGER, from_text="autoencoding", share=("words",)).fit(data_for("pos", "ner"), Context())


def test_targets_made_from_text():
    pos = task_named("pos")
    tagged = text_tasks.log_frequency([pos.example("", ["a"] * 8 + ["b"] * 3 + ["c"] * 2)]).train[0]
    assert tagged.labels["log_frequency"] == ("2",) * 8 + ("1",) * 3 + ("0",) * 2
    strings = text_tasks.random_strings(["ab", "c"], 300, random.Random(0)).train
    assert {len(each.input) for each in strings} == set(range(3, 21))
    assert set("".join(each.input for each in strings)) == set("abc")


@pytest.mark.parametrize(
    ("strategy", "task", "said"),
    [
        (MultiTask(model=Crf(), from_text="autoencoding"), "pos", "a model that is a network"),
        (MultiTask(model=TAGGER), "pos", "needs dataset.auxiliary or strategy.from_text"),
        (MultiTask(model=TAGGER, from_text="autoencoding", share=("char",)), "pos", "only chars, words, context"),
        (MultiTask(model=TAGGER, from_text="autoencoding", weights={"x": 1}), "pos", "no x for strategy.weights"),
        (MultiTask(model=MODELS["classification"], from_text="log_frequency"), "classification", "has no network"),
    ],
)
def test_what_cannot_work_is_refused(strategy, task, said):
    refusal = strategy.check(task_named(task), frozenset())
    assert isinstance(refusal, Refusal)
    assert said in refusal.reason
