import math
import random
from dataclasses import replace

import pytest
import torch

from deeplo import check_learner
from deeplo.core.errors import InputError
from deeplo.core.events import Point
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Refusal, Target
from deeplo.models.transduction.seq2seq import Seq2Seq
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule, TrainerSettings

TASK = task_named("normalization")
TINY = Seq2Seq(embedding_size=8, hidden_size=8, attention_size=8, schedule=Schedule(batch_size=50, max_epochs=1))


def pairs(count, seed, letters="abcdev"):
    rng = random.Random(seed)
    words = ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(count)]
    return [TASK.example(str(number), word, word.replace("v", "uu")) for number, word in enumerate(words)]


def data_of(train, stop=()):
    return Data({MAIN: Target(TASK, train, stop)})


def outputs(model, *words):
    return list(model.predict([TASK.example("", word) for word in words]))


@pytest.fixture(scope="module")
def trained():
    schedule = Schedule(batch_size=25, learning_rate=0.01, max_epochs=10)
    learner = Seq2Seq(embedding_size=16, hidden_size=32, attention_size=16, unknown_rate=0.2, schedule=schedule)
    return learner.fit(data_of(pairs(600, 0)), Context()).model


def test_keeps_the_contract():
    check_learner(TINY, TASK)


def test_learns_a_rewrite(trained):
    test = pairs(100, 1)
    assert sum(each.label == gold.label for each, gold in zip(trained.predict(test), test, strict=True)) >= 90


def test_copies_unknown_characters_into_their_places(trained):
    assert [each.label for each in outputs(trained, "þe", "aðv", "bþcð")] == ["þe", "aðuu", "bþcð"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("beam", [1, 3])
def test_even_an_untrained_network_copies_each_unknown_character_once(seed, beam):
    torch.manual_seed(seed)
    network = replace(TINY, beam=beam).network(data_of(pairs(20, 0)), MAIN, Context(), {})
    found = outputs(network, "þe", "aðbþþ", "abc")
    assert [[c for c in each.label if c not in "abcdeu"] for each in found] == [["þ"], ["ð", "þ", "þ"], []]


def test_what_it_cannot_read_is_left_as_it_is(trained):
    words = ["漢字", "", "v" * 5000]
    assert [(each.label, each.confidence) for each in outputs(trained, *words)] == [(word, 0) for word in words]


def test_confidence_is_the_probability_of_the_output(trained):
    (prediction,) = outputs(trained, "dave")
    loss = trained.loss(trained.collate([TASK.example("", "dave", prediction.label)], MAIN)).item()
    assert prediction.confidence == pytest.approx(math.exp(-loss * (len(prediction.label) + 1)), rel=0.02)


def test_the_loss_counts_repeated_pairs_and_ignores_padding(trained):
    examples = [TASK.example("", *pair) for pair in [("a", "b"), ("vedc", "uu"), ("a", "b"), ("c", "")]]
    sizes = [len(example.label) + 1 for example in examples]
    singly = [trained.loss(trained.collate([example], MAIN)).item() for example in examples]
    expected = sum(size * loss for size, loss in zip(sizes, singly, strict=True)) / sum(sizes)
    assert trained.loss(trained.collate(examples, MAIN)).item() == pytest.approx(expected, rel=1e-4)


def test_networks_of_two_targets_can_share_all_but_the_head():
    other = [replace(example, labels={"other": example.label}) for example in pairs(20, 1, "xyz")]
    data = Data({MAIN: Target(TASK, pairs(20, 0)), "other": Target(TASK, other)})
    first, second = (TINY.network(data, name, Context(), {}) for name in data.targets)
    assert first.spec == second.spec
    for name in TINY.check(TASK, frozenset()).parts:
        second.parts[name] = first.parts[name]
    second.loss(second.collate(other, "other")).backward()
    assert [name for name, weight in first.named_parameters() if weight.grad is None] == ["head.weight", "head.bias"]


def test_continuing_with_a_larger_alphabet_keeps_what_was_learnt():
    first = TINY.fit(data_of(pairs(20, 0, "mno")), Context())
    still = replace(TINY, trainer=TrainerSettings(learning_rate=1e-9))
    second = still.fit(data_of(pairs(20, 0, "abc")), Context(), first).model
    assert second.spec["source_characters"] == list("mnoabc")
    torch.testing.assert_close(second.head.weight[:5], first.model.head.weight)


def test_a_tiny_set_gets_its_minimum_of_updates():
    events = []
    learner = replace(TINY, min_updates=12, schedule=Schedule(batch_size=5, learning_rate=1e-9, patience=1))
    learner.fit(data_of(pairs(10, 0), pairs(3, 1)), Context(emit=events.append))
    assert max(event.step for event in events if isinstance(event, Point)) == 6


def test_refuses_other_tasks_and_bad_settings():
    assert isinstance(TINY.check(task_named("pos"), frozenset()), Refusal)
    with pytest.raises(InputError, match="beam must be at least 1"):
        Seq2Seq(beam=0)


def test_a_model_of_lower_case_keeps_a_words_capitals(trained):
    lower, capitalised = (prediction.label for prediction in outputs(trained, "vab", "Vab"))
    assert capitalised == lower.capitalize() != "Vab"
