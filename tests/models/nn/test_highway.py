from dataclasses import replace

import numpy as np
import pytest
import torch

from deeplo import Context, Data, InputError, Refusal, Target, Vectors, check_learner
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.nn.layers.heads import LinearChainHead, SoftmaxHead
from deeplo.models.nn.layers.highway import CharacterConvolution, HighwayStack
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.tagging.highway_lstm import HighwayLstm
from deeplo.models.tagging.hmm import Hmm
from deeplo.strategies.transfer.multitask import MultiTask
from deeplo.tasks import task_named
from deeplo.training.objectives import SharedLikelihood
from deeplo.training.settings import Schedule

SRL, NER = task_named("srl"), task_named("ner")
CORPORA = Toy(sentences=60).load(SRL)
TRAIN, TEST = CORPORA["train"].examples, CORPORA["test"].examples
DATA = Data({"main": Target(SRL, TRAIN), "entities": Target(NER, TRAIN)})
TINY = HighwayLstm(word_size=4, char_size=4, predicate_size=4, hidden_size=8, schedule=Schedule(max_epochs=1))


@pytest.mark.parametrize(("learner", "task"), [(TINY, "srl"), (TINY, "pos"), (Crf(), "srl")], ids=["srl", "pos", "crf"])
def test_the_contract_is_kept(learner, task):
    check_learner(learner, task)


@pytest.mark.parametrize(
    "learner",
    [
        Crf(),
        HighwayLstm(
            char_size=16,
            predicate_size=8,
            hidden_size=32,
            schedule=Schedule(optimizer="adadelta", learning_rate=1, max_epochs=14),
        ),
    ],
    ids=["crf", "highway"],
)
def test_roles_follow_the_predicate_that_is_asked_about(learner):
    """Each of these sentences comes twice, and no role is the same both times, so a blind tagger gets at most 2/3."""
    twice = [each for each in TEST if sum(other.input == each.input for other in TEST) == 2]
    model = learner.fit(DATA, Context()).model
    assert SRL.score(Records(SRL.records(twice, list(model.predict(twice)))))["f1"] > 0.8


@pytest.mark.parametrize("learner", [Hmm(), CharBilstm()], ids=["hmm", "char_bilstm"])
def test_a_tagger_that_cannot_see_the_predicate_refuses(learner):
    assert isinstance(learner.check(SRL, frozenset()), Refusal)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_stack_equals_its_equations_token_by_token(layers):
    torch.manual_seed(0)
    stack, inputs, lengths = HighwayStack(3, 4, layers, 0.0), torch.randn(2, 5, 3), [5, 2]
    found = stack(inputs, torch.tensor(lengths))
    for row, length in enumerate(lengths):
        states = list(inputs[row, :length])
        for number, layer in enumerate(stack.layers):
            memory = (torch.zeros(1, 4), torch.zeros(1, 4))
            for position in range(length)[:: -1 if number % 2 else 1]:
                carried, gate = layer.from_input(states[position]).chunk(2)
                gate = (gate + layer.from_state(memory[0][0])).sigmoid()
                output, memory = layer.lstm(states[position][None], memory)
                states[position] = gate * output[0] + (1 - gate) * carried
        assert torch.allclose(found[row, :length], torch.stack(states), atol=1e-6)


def test_padding_does_not_reach_a_words_vector():
    torch.manual_seed(0)
    encoder = CharacterConvolution(5, 6, 5)
    alone = encoder(torch.tensor([[1, 2]]), torch.tensor([2]))
    assert torch.allclose(encoder(torch.tensor([[1, 2, 3, 4, 4, 4]]), torch.tensor([2])), alone, atol=1e-6)


def test_words_start_from_their_vectors_even_those_that_training_never_met():
    vectors = Vectors(["zebra", "okapi"], np.eye(2, dtype=np.float32))
    network = TINY.network(replace(DATA, vectors=vectors), "main", Context(), {}).eval()
    seen = []
    network.parts["context"].register_forward_pre_hook(lambda module, arguments: seen.append(arguments[0]))
    network.encode(network.collate([SRL.example("", "Okapi [zebra]")]))
    assert seen[0][0, :, :2].tolist() == [[0, 1], [1, 0]]


def test_one_pass_gives_each_head_its_own_loss_and_every_weight_a_gradient():
    strategy = MultiTask(model=replace(TINY, dropout=0, word_dropout=0), mixing="same", weights={"entities": 0.5})
    networks = strategy.networks(lambda data, name: strategy.model.network(data, name, Context(), {}), DATA)
    assert [type(network.head) for network in networks.values()] == [LinearChainHead, SoftmaxHead]
    objective = strategy.objective(DATA, Schedule())
    assert isinstance(objective, SharedLikelihood)
    step = next(objective.batches(networks, 0, Context().rng("")))
    with torch.device("meta"):  # a tensor made on the default device would be on the wrong one beside a GPU
        losses = objective.loss(networks, step)
        sum(losses.values()).backward()
    for name, weight in (("main", 1), ("entities", 0.5)):
        assert torch.allclose(losses[name], weight * networks[name].loss(step[name]))
        assert all(each.grad.abs().sum() > 0 for each in networks[name].parameters())


def test_the_same_batches_need_every_targets_tags_on_each_sentence():
    apart = DATA.with_train(replace(each, labels={"main": each.label}) for each in TRAIN)
    with pytest.raises(InputError, match="needs tags for entities"):
        MultiTask(model=TINY, mixing="same").fit(apart, Context())
