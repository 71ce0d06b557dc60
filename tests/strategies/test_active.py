import math
import random
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pytest

from deeplo import Context, Data, Fit, Measure, Notice, Offers, Prediction, Round, Target, check_learner
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.splits import SimulatedAnnotator
from deeplo.models.baselines.lookup import Lookup
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.strategies.active import coverage
from deeplo.strategies.active.active import Active
from deeplo.strategies.active.centres import doubtful_centres
from deeplo.strategies.active.queries import Query, combined_ranks
from deeplo.strategies.active.questions import Question, open_questions, within_budget
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings

POS = task_named("pos")
TAGS = POS.label_type
MEASURES = ("least_confidence", "breaking_ties", "entropy", "viterbi")
TINY = CharBilstm(char_size=8, word_size=4, hidden_size=8, trainer=TrainerSettings(max_epochs=1))
ASKS = frozenset({"pool", "annotator"})


def data_of(examples, labelled, task=POS, stop=(), columns=()):
    train, pool = examples[:labelled], examples[labelled:]
    targets = {name: Target(task, train, stop if name == "main" else ()) for name in ("main", *columns)}
    return Data(targets, [each.unlabelled() for each in pool], annotator=SimulatedAnnotator(pool))


def toy(task=POS):
    return Toy(sentences=60).load(task)["train"].examples


def sentences(*texts):
    return [POS.example(str(n), text.split(), ("A",) * len(text.split())) for n, text in enumerate(texts)]


@dataclass
class Spy:
    """Its own model: a token is as sure as `sure[target][token]` says. It keeps all that it is shown."""

    sure: dict = field(default_factory=dict)
    fits: list = field(default_factory=list)
    predicted: list = field(default_factory=list)

    def check(self, task, have):
        return Offers(probabilities=True, continues=True, uses_auxiliary=True)

    def fit(self, data, context, start=None):
        self.fits.append((data, context.seed, start))
        context.emit(Measure("fits", len(self.fits)))
        context.emit(Round(99, self))
        return Fit(self, state=len(self.fits))

    def predict(self, examples, target="main"):
        for example in examples:
            self.predicted.append((example, target))
            sure = np.array([self.sure.get(target, {}).get(word, 0.99) for word in example.input])
            yield Prediction(("A",) * len(sure), sure.prod(), ("A", "B"), np.stack([sure, 1 - sure], axis=1))


@pytest.mark.parametrize(("model", "task"), [(Crf(), "ner"), (Tfidf(), "classification"), (Lookup(), "normalization")])
def test_it_keeps_the_contract(model, task):
    check_learner(Active(inner=model, rounds=1, query_size=12), task)


def test_uncertainties_follow_their_formulas():
    prediction = Prediction(("b", "a"), 0.25, ("a", "b", "c"), np.array([[0.5, 0.3, 0.2], [1, 0, 0]]))
    assert {name: list(TAGS.uncertainty(prediction, name)) for name in MEASURES} == {
        "least_confidence": pytest.approx([0.7, 0]),
        "breaking_ties": pytest.approx([0.8, 0]),
        "entropy": pytest.approx([-sum(p * math.log(p) for p in (0.5, 0.3, 0.2)), 0]),
        "viterbi": pytest.approx([math.log(2)] * 2),
    }


@pytest.mark.parametrize("name", MEASURES)
def test_the_least_sure_comes_first_and_summing_favours_length(name):
    questions = open_questions(sentences("sure", "so so so so so", "hard"), [], POS)
    model = Spy({"main": {"so": 0.7, "hard": 0.55}})
    orders = [
        Query(name, TAGS, normalised).order(questions, model, [], 9, random.Random(0)) for normalised in (True, False)
    ]
    assert orders == [[2, 1, 0], [1, 2, 0]]


def test_a_diverse_batch_does_not_spend_twice_on_one_word():
    questions = open_questions(sentences("hard a", "hard b", "hard c", "tough d"), [], POS)
    model = Spy({"main": {"hard": 0.5, "tough": 0.6}})
    assert 3 not in Query("breaking_ties", TAGS).order(questions, model, [], 4, random.Random(0))[:2]
    assert Query("diverse", TAGS).order(questions, model, [], 4, random.Random(0))[1] == 3


def test_lazy_covering_equals_trying_every_question_at_each_step():
    questions, rng = open_questions(toy()[:25], [], POS), np.random.default_rng(0)
    texts = [question.examples[0].input for question in questions]
    doubts, words = [rng.random(len(text)) for text in texts], list(dict.fromkeys(w for text in texts for w in text))
    mass = np.zeros(len(words))
    for question, text, own in zip(questions, texts, doubts, strict=True):
        np.add.at(mass, [words.index(word) for word in text], question.copies * own**3)
    mass /= [1 + texts[0].count(word) for word in words]
    similar = coverage.similarities(words, mass).toarray()

    def value(chosen):
        return mass @ similar[[words.index(word) for n in chosen for word in texts[n]]].max(axis=0, initial=0)

    chosen = []
    for _ in range(6):
        chosen.append(max(range(len(texts)), key=lambda n: (value([*chosen, n]) - value(chosen)) / len(texts[n])))
    assert coverage.covering_order(questions, doubts, questions[0].examples, 1000)[:6] == chosen


def test_random_draws_occurrences_so_that_it_is_a_fair_baseline():
    questions = open_questions(sentences(*"abcdefgh", *["common"] * 500), [], POS)
    orders = [Query("random", TAGS).order(questions, Spy(), [], 1, random.Random(seed)) for seed in range(3)]
    assert [(order[0], sorted(order)) for order in orders] == [(8, list(range(9)))] * 3


def test_ranks_are_summed():
    assert combined_ranks([[0, 1, 2, 3], [3, 1, 2, 0]]) == [1, 0, 3, 2]


def test_a_budget_is_never_exceeded_and_no_sentence_is_cut():
    questions = [Question([example], len(example.input), 1) for example in sentences("a b c", "d e f", "g")]
    assert [example.input for example in within_budget(questions, 5)] == [("a", "b", "c"), ("g",)]


def test_a_sentence_is_asked_for_with_all_its_predicates_and_duplicates_never():
    first, second, copy, known, again = sentences("a b", "a b", "a b", "c", "c")
    pool = [replace(first, focus=0), replace(second, focus=1), replace(copy, focus=0), again]
    assert open_questions(pool, [known], replace(POS, unit="examples")) == [Question(pool[:2], 2, 2)]


@pytest.mark.parametrize("query", ["random", "diverse", "viterbi"])
def test_no_label_is_visible_before_it_is_paid_for(query):
    data, spy, paid = data_of(toy(), 3), Spy(), []

    def receive(event):
        if isinstance(event, Round):
            paid.append(set(data.annotator.asked))

    Active(inner=spy, rounds=3, query_size=20, query=query).fit(data, Context(emit=receive))
    for (seen, _, _), asked in zip(spy.fits, paid, strict=True):
        assert {each.id for each in seen.main.train[3:]} == asked
        assert {each.id for each in seen.pool} == {each.id for each in data.pool} - asked
        assert not any(each.labels for each in seen.pool)
    assert not any(example.labels for example, _ in spy.predicted)
    assert bool(spy.predicted) == (query != "random")
    costs = np.diff([sum(map(POS.cost, seen.main.train)) for seen, _, _ in spy.fits])
    assert all(15 <= cost <= 20 for cost in costs)


@pytest.mark.parametrize("retrain", [True, False])
def test_every_round_trains_in_training_mode_on_all_labels_so_far(monkeypatch, retrain):
    from deeplo.models.tagging.char_bilstm_network import CharBilstmNetwork

    steps, rounds, loss = [], [], CharBilstmNetwork.loss

    def watched(self, batch):
        steps.append((all(part.training for part in self.modules()), len(batch["lengths"])))
        return loss(self, batch)

    def receive(event):
        if isinstance(event, Round):
            assert all(is_training for is_training, _ in steps)
            assert sum(size for _, size in steps) == 4 + len(data.annotator.asked)
            rounds.append(event.model.parts["context"].forwards.weight_hh_l0.clone())
            steps.clear()

    monkeypatch.setattr(CharBilstmNetwork, "loss", watched)
    data = data_of(toy(), 4)
    fit = Active(inner=TINY, rounds=2, query_size=15, retrain=retrain).fit(data, Context(emit=receive))
    assert len(rounds) == 3
    assert not any((before == after).all() for before, after in pairwise(rounds))
    assert (next(iter(fit.state.snapshot.moments.values()))["step"] > 2) == (not retrain)


def test_continuing_keeps_the_best_round_and_only_its_diagnostics():
    class Peaks(Spy):
        def fit(self, data, context, start=None):
            fit = super().fit(data, context, start)
            labels = sentences("x") if fit.state == 2 else [POS.example("", ["x"], ("B",))]
            return replace(fit, model=Crf().fit(data.with_train(labels), Context()).model)

    spy, events = Peaks(), []
    data = data_of(toy(), 3, stop=sentences("x"))
    fit = Active(inner=spy, rounds=3, query_size=15, retrain=False).fit(data, Context(emit=events.append))
    assert fit.state == 2
    assert [start and start.state for _, _, start in spy.fits] == [None, 1, 2, 3]
    assert len({seed for _, seed, _ in spy.fits}) == 4
    assert [event.value for event in events if isinstance(event, Measure)] == [2]
    assert [event.number for event in events if isinstance(event, Round)] == [0, 1, 2, 3]


def asked_for_two_targets(seed=0, **settings):
    examples = [replace(e, labels={"main": e.label, "other": e.label}) for e in sentences(*"sabcde")]
    spy = Spy({"main": {"a": 0.5, "b": 0.6, "c": 0.7, "d": 0.8}, "other": {"e": 0.5, "b": 0.6, "c": 0.7, "d": 0.8}})
    active = Active(inner=spy, rounds=1, query_size=1, query="viterbi", auxiliary_query="entropy", **settings)
    active.fit(data_of(examples, 1, columns=["other"]), Context(seed))
    targets = spy.fits[-1][0].targets
    assert targets["other"].train == targets["main"].train
    return targets["main"].train[-1].input[0], {target for _, target in spy.predicted}


def test_several_targets_choose_together_or_in_turn_and_all_get_the_labels():
    assert asked_for_two_targets() == ("b", {"main", "other"})
    in_turn = [asked_for_two_targets(seed, combine="random_task") for seed in range(6)]
    assert {(word, *targets) for word, targets in in_turn} == {("a", "main"), ("e", "other")}


def test_it_keeps_asking_from_one_class_and_says_when_the_pool_is_empty():
    task, events = task_named("classification"), []
    examples = [task.example(str(n), text, text[0]) for n, text in enumerate(["a 1", "a 2", "b 1", "b 1", "c 1"])]
    data = data_of(examples, 1, task)
    fit = Active(inner=Tfidf(), rounds=9, query_size=1).fit(data, Context(emit=events.append))
    assert (len(data.annotator.asked), fit.model.classifier.classes) == (3, ("a", "b", "c"))
    assert [event.message[:18] for event in events if isinstance(event, Notice)] == ["Asking ended early"]


def test_refusals():
    words = task_named("normalization")
    assert "no probability" in Active(inner=Lookup(), query="entropy").check(words, ASKS).reason
    assert "cannot continue" in Active(inner=Crf(), retrain=False).check(POS, ASKS).reason
    assert "multitask" in Active(inner=Crf(), auxiliary_query="entropy").check(POS, ASKS).reason
    assert "deeplo suggest" in Active(inner=Crf()).check(POS, frozenset({"pool"})).reason


def test_with_an_encoder_a_batch_takes_one_doubtful_text_of_each_kind():
    task = task_named("classification")
    texts = [f"{kind}{number}" for kind in "abcd" for number in range(6)]
    questions = open_questions([task.example(text, text) for text in texts], [], task)
    doubt = np.array([{"a": 0.9, "b": 0.8, "c": 0.7, "d": 0.1}[text[0]] for text in texts])

    def embed(some):
        return np.array([[*(text[0] == kind for kind in "abcd"), int(text[1]) / 100] for text in some], np.float32)

    order = doubtful_centres(questions, doubt, embed, 3, random.Random(0))
    assert ([texts[number][0] for number in order[:3]], sorted(order)) == (["a", "b", "c"], list(range(24)))
