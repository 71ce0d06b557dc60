import functools
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from deeplo import Context, Data, Target, Vectors, check_learner
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.language.kneser_ney import END as LAST
from deeplo.models.language.log_bilinear import LogBilinear
from deeplo.models.language.lstm import Lstm
from deeplo.models.language.ngram import Ngram
from deeplo.strategies.transfer.multitask import MultiTask
from deeplo.tasks.language_modelling.forecast import END
from deeplo.tasks.language_modelling.task import LanguageModelling
from deeplo.training.settings import Schedule, TrainerSettings

TASK = LanguageModelling()
CORPORA = Toy(sentences=120).load(TASK)
TRAIN, DEV = CORPORA["train"].examples, CORPORA["dev"].examples
DATA = Data({"main": Target(TASK, TRAIN, DEV)})
ITEMS = TASK.vocabulary(TRAIN)
VECTORS = Vectors([*ITEMS[1::2], "rare"], np.random.default_rng(0).normal(size=(len(ITEMS[1::2]) + 1, 6)))
BRIEFLY = TrainerSettings(max_epochs=4, learning_rate=0.02)
LEARNERS = {
    "ngram": Ngram(),
    "lstm": Lstm(embedding_size=8, hidden_size=16, layers=2, dropout=0.1, schedule=Schedule(), trainer=BRIEFLY),
    "log_bilinear": LogBilinear(embedding_size=8, window=2, schedule=Schedule(), trainer=BRIEFLY),
}
each_learner = pytest.mark.parametrize("name", LEARNERS)
each_model = pytest.mark.parametrize("name", [*LEARNERS, "lstm on vectors"])


@functools.cache
def trained(name):
    learner, _, on_vectors = name.partition(" ")
    return LEARNERS[learner].fit(replace(DATA, vectors=VECTORS if on_vectors else None), Context()).model


def forecasts(model, *texts):
    return list(model.predict([TASK.example("", text) for text in texts]))


def scores(model):
    return TASK.score(Records(TASK.records(DEV, list(model.predict(DEV)))))


@each_learner
def test_it_keeps_the_contract(name):
    learner = LEARNERS[name]
    check_learner(learner if name == "ngram" else replace(learner, trainer=TrainerSettings(max_epochs=1)), TASK)


@each_model
@pytest.mark.parametrize("length", [0, 1, 5])
def test_probabilities_sum_to_one_over_texts_that_differ_from_one_item_on(name, length):
    """Each term comes from a text that holds the item, so a model that saw what it predicts would exceed 1."""
    start = [*TRAIN[0].input, "never-seen"][-length:] if length else []
    texts = [start, *([*start, item, *TRAIN[n].input] for n, item in enumerate(["unknown", *ITEMS[1:]]))]
    made = forecasts(trained(name), *texts)
    assert sum(math.exp(each.log_probabilities[length]) for each in made) == pytest.approx(1, abs=1e-5)


@each_model
def test_no_position_depends_on_what_comes_later(name):
    text = max((example.input for example in TRAIN), key=len)
    whole, *starts = forecasts(trained(name), text, *(text[:length] for length in range(len(text))))
    for length, start in enumerate(starts):
        assert start.log_probabilities[:-1] == pytest.approx(whole.log_probabilities[:length], abs=1e-5)
        if (rank := whole.ranks[length]) <= len(start.candidates):
            expected = (text[length], pytest.approx(math.exp(whole.log_probabilities[length]), abs=1e-5))
            assert start.candidates[int(rank) - 1] == expected


@each_learner
def test_it_beats_word_frequencies_over_the_same_vocabulary(name):
    own, unigram = scores(trained(name)), scores(Ngram(order=1).fit(DATA, Context()).model)
    assert own["unknown_rate"] == unigram["unknown_rate"] > 0
    assert own["perplexity"] < 0.9 * unigram["perplexity"]


def test_a_second_text_leaves_the_vocabulary_as_it_is():
    other = Target(TASK, Toy(sentences=20, language="other").load(TASK)["train"].examples)
    learner = MultiTask(model=replace(LEARNERS["lstm"], trainer=TrainerSettings(max_epochs=1)))
    fit = learner.fit(replace(DATA, targets={**DATA.targets, "other": other}), Context())
    assert fit.model.models["main"].spec["items"] == ITEMS


def test_the_whole_ngram_distribution_equals_the_scores_of_single_steps():
    model = Ngram(order=3).fit(DATA, Context()).model.smoothed
    for history in ([], [2], [5, 0], [10**6]):
        state = model.start
        for symbol in history:
            state = model.step(state, symbol)[1]
        one_by_one = [math.exp(model.step(state, symbol)[0]) for symbol in (LAST, "unknown", *model.symbols)]
        assert model.following(state) == pytest.approx(one_by_one)


def test_the_order_rises_as_far_as_the_text_needs():
    train = [TASK.example("", text, "") for text in ("a x y b", "c x y d")] * 10
    assert Ngram().fit(Data({"main": Target(TASK, train, train)}), Context()).model.smoothed.order >= 4


def test_the_lstm_reads_the_vector_of_a_word_outside_its_vocabulary():
    for name, differs in (("lstm", False), ("lstm on vectors", True)):
        with_vector, without = forecasts(trained(name), "rare", "rarer")
        assert (with_vector.confidence != pytest.approx(without.confidence)) == differs


def test_the_log_bilinear_model_follows_its_equation():
    model, (first, second, third) = trained("log_bilinear"), ITEMS[1:4]
    r, matrices = model.table, model.parts["context"].weight.chunk(2, dim=1)
    expected = sum(c @ r[n] for c, n in zip(matrices, model.items.encode([second, third]), strict=True))
    wanted = torch.log_softmax(r @ expected + model.head["bias"], 0)[model.items.encode([END])[0]]
    assert forecasts(model, [first, second, third])[0].log_probabilities[-1] == pytest.approx(wanted.item(), abs=1e-5)
