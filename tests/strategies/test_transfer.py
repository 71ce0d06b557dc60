import random
from dataclasses import dataclass, replace

import pytest

from deeplo import Context, Data, Fit, Offers, Refusal, Target, check_learner
from deeplo.core.events import Listing
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.models.baselines.majority import Majority
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.strategies.supervised import Supervised
from deeplo.strategies.transfer.methods import Borrower, Plan, with_known_labels
from deeplo.strategies.transfer.transfer import Transfer
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings

POS, NER, CLASSES = map(task_named, ("pos", "ner", "classification"))
CRF = Crf(max_iterations=20)


def shuffled(task, examples):
    labels = task.label_type.shuffled([each.label for each in examples], random.Random(0))
    return [replace(each, labels={"main": label}) for each, label in zip(examples, labels, strict=True)]


def score(task, model, gold):
    return task.primary_score(Records(task.records(gold, list(model.predict(gold)))), None)


@pytest.mark.parametrize(("task", "model", "labels"), [(POS, CRF, 6), (CLASSES, Tfidf(), 16)])
def test_a_sound_source_is_chosen_and_helps_and_a_shuffled_one_is_left_out(task, model, labels):
    corpora, events = Toy(sentences=200).load(task), []
    train, test = corpora["train"].examples, corpora["test"].examples
    sources = {"shuffled": shuffled(task, train[110:]), "sound": train[20:110]}
    data = Data({"main": Target(task, train[:labels])}, resources={"related": sources})
    borrowed = Transfer(inner=Supervised(model)).fit(data, Context(emit=events.append)).model
    ranking = next(each for each in events if isinstance(each, Listing) and each.name == "Sources")
    assert [(name, used) for name, _, used in ranking.rows] == [("sound", "yes"), ("shuffled", "no")]
    assert score(task, borrowed, test) > score(task, model.fit(data, Context()).model, test) + 0.03


def test_nothing_is_borrowed_from_a_source_that_does_harm():
    train = Toy(sentences=80).load(POS)["train"].examples
    data = Data({"main": Target(POS, train[:20])}, resources={"related": {"bad": shuffled(POS, train[20:])}})
    model = Transfer(inner=CRF, method="mixing").fit(data, Context()).model
    assert model.weights == CRF.fit(data, Context()).model.weights


def test_labels_that_the_user_lacks_are_never_taught():
    def taught(task, text, label, known):
        return [(each.input, each.label) for each in with_known_labels(task.example("1", text, label), task, known)]

    assert taught(POS, list("abcd"), ("N", "X", "V", "N"), {"N", "V"}) == [(("a",), ("N",)), (("c", "d"), ("V", "N"))]
    assert taught(NER, list("abc"), ("B-DATE", "I-DATE", "B-PER"), {"PER"}) == [(tuple("abc"), ("O", "O", "B-PER"))]
    assert taught(CLASSES, "tea", "drink", {"food"}) == []
    assert taught(task_named("multilabel"), "tea", ("drink", "hot"), {"hot"}) == [("tea", ("hot",))]
    assert taught(CLASSES, "tea", "drink", set()) == [("tea", "drink")]


@dataclass
class Recorder:
    """Keeps the data of each fit. With `borrows`, it claims to use related data itself."""

    seen: list
    borrows: bool = False

    def check(self, task, have):
        return Offers(uses_resources=("related",) if self.borrows and "related" in have else ())

    def fit(self, data, context, start=None):
        self.seen.append(data)
        return Fit(Majority().fit(data, context).model)


def test_mixing_repeats_the_own_examples_and_drops_their_copies_from_the_sources():
    train, seen = Toy(sentences=30).load(POS)["train"].examples, []
    data = Data({"main": Target(POS, train[:10])})
    Borrower(Recorder(seen), data, {"a": train[5:]}, 10_000, Context()).fit(
        Plan(("a",), "mixing", 0.25), train[:10], Context()
    )
    ids = [each.id for each in seen[0].main.train]
    assert {ids.count(each.id) for each in train[:10]} == {4}
    assert len(ids) > 40


def test_only_transfer_hands_the_sources_to_a_model_that_borrows_by_itself():
    train, seen = Toy(sentences=30).load(POS)["train"].examples, []
    data, plain = (
        Data({"main": Target(POS, train[:10])}, resources={"related": {"a": train[10:]}}),
        Supervised(Recorder(seen, True)),
    )
    for learner in (plain, Transfer(inner=plain)):
        learner.fit(data, Context())
    assert ["related" in each.resources for each in seen] == [False, True]
    assert [each.check(POS, data.have()).uses_resources for each in (plain, Transfer(inner=plain))] == [
        (),
        ("related",),
    ]


def test_a_method_that_does_not_suit_the_model_is_refused():
    assert isinstance(Transfer(inner=CRF, method="source_first").check(POS, frozenset({"related"})), Refusal)
    assert Transfer(inner=CRF).check(POS, frozenset()).needs == "related"


def test_a_network_starts_from_the_sources_and_keeps_the_contract():
    network = CharBilstm(char_size=4, word_size=4, hidden_size=4, trainer=TrainerSettings(max_epochs=1))
    source = Toy(sentences=80).load(POS)["train"].examples[-8:]
    check_learner(Transfer(inner=network, method="source_first"), "pos", {"related": {"a": source}})


def test_other_classes_do_not_use_up_what_is_drawn_from_a_source():
    source = [CLASSES.example(str(n), f"text {n}", "other" if n % 10 else "mine") for n in range(100)]
    data = Data(
        {"main": Target(CLASSES, [CLASSES.example("own", "tea", "mine")])}, resources={"related": {"a": source}}
    )
    Transfer(inner=Supervised(Recorder(seen := [], True)), source_size=8).fit(data, Context())
    assert [each.label for each in seen[0].resources["related"]["a"]] == ["mine"] * 8
