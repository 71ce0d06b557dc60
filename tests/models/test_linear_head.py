import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from scipy import sparse, special

from deeplo import Context, Data, Target, check_learner
from deeplo.core.errors import InputError
from deeplo.core.events import ONE_OFF_SECONDS, Listing, Measure
from deeplo.core.spans import to_bio
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resources.label_descriptions import LabelDescriptions
from deeplo.models.pretrained import softmax_regression, source_classifiers
from deeplo.models.pretrained.contrastive import contrastive_loss, tuned
from deeplo.models.pretrained.label_texts import label_examples
from deeplo.models.pretrained.linear_head import best_spans
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.resources.related import COLLECTION
from deeplo.strategies.supervised import Supervised
from deeplo.strategies.transfer.transfer import Transfer
from deeplo.tasks import task_named
from tiny_encoder import POSITIONS, save_encoder

POS, CLASSES = task_named("pos"), task_named("classification")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def accuracy(model, gold):
    pairs = zip(model.predict(gold), gold, strict=True)
    return np.mean([right for guess, each in pairs for right in POS.label_type.matches(guess.label, each.label)])


def texts(*pairs):
    return Data({"main": Target(CLASSES, CLASSES.corpus("train", pairs).examples)})


@pytest.mark.parametrize("rows", [12, 60], ids=["fewer rows than features", "more"])
def test_the_gradient_vanishes_at_the_solvers_answer(rows):
    rng = np.random.default_rng(0)
    dense, offset = (rng.normal(size=(rows, width)).astype(np.float32) for width in (5, 3))
    surface = sparse.csr_array((rng.random((rows, 20)) < 0.2).astype(np.float32))
    answers = np.arange(rows) % 3
    weights = softmax_regression.fit_softmax(dense, surface, answers, offset, 2.0)
    errors = special.softmax(weights.logits(dense, surface) + offset, axis=1) - np.eye(3)[answers]
    for gradient in (dense.T @ errors + 2 * weights.dense, surface.T @ errors + 2 * weights.sparse, errors.sum(0)):
        assert np.abs(gradient).max() < 0.1


def test_span_decoding_equals_enumeration():
    tags, rng = ("B-A", "B-B", "I-A", "I-B", "O"), np.random.default_rng(0)
    for length in (1, 2, 4) * 5:
        logs = rng.normal(size=(length, len(tags)))
        valid = [path for path in product(tags, repeat=length) if to_bio(path) == path]
        best = max(valid, key=lambda path: sum(row[tags.index(tag)] for row, tag in zip(logs, path, strict=True)))
        assert tuple(tags[k] for k in best_spans(logs, tags)) == best


def test_surface_features_make_up_for_a_poor_encoder(folder):
    corpora = Toy(sentences=40).load(POS)
    data = Data({"main": Target(POS, corpora["train"].examples)})
    both, alone = (Pretrained(encoder=folder, surface_weight=w).fit(data, Context()).model for w in (None, 0))
    assert accuracy(both, corpora["test"].examples) > accuracy(alone, corpora["test"].examples) + 0.1


def test_a_sound_source_gets_weight_and_a_shuffled_one_none_and_they_are_fitted_once(folder, tmp_path, monkeypatch):
    train, events = Toy(sentences=260).load(POS)["train"].examples, []
    labels = POS.label_type.shuffled([each.label for each in train[140:]], random.Random(0))
    shuffled = [replace(each, labels={"main": label}) for each, label in zip(train[140:], labels, strict=True)]
    data = Data({"main": Target(POS, train[:8])}, resources={"related": {"bad": shuffled, "good": train[40:140]}})
    model = Pretrained(encoder=folder, surface_weight=0)
    learner, context = Transfer(inner=Supervised(model)), Context(emit=events.append, cache=tmp_path)
    borrowed = learner.fit(data, context).model
    weights = {name: weight for name, _, weight in next(each for each in events if isinstance(each, Listing)).rows}
    assert weights["good"] > 0.5 > weights["bad"]
    assert accuracy(borrowed, train[8:40]) > accuracy(Supervised(model).fit(data, context).model, train[8:40])
    assert any(isinstance(each, Measure) and each.name == ONE_OFF_SECONDS for each in events)
    monkeypatch.delattr(source_classifiers, "fit_softmax")
    assert learner.fit(data.with_train(train[1:8]), context).model.classes
    assert accuracy(learner.fit(data.with_train([]), context).model, train[8:40]) > 0.25


def test_bad_files_do_not_spoil_what_is_learnt_from_a_collection(folder, tmp_path):
    train = Toy(sentences=260).load(POS)["train"].examples
    labels = POS.label_type.shuffled([each.label for each in train[140:]], random.Random(0))
    bad = [replace(each, labels={"main": label}) for each, label in zip(train[140:], labels, strict=True)]
    good = [replace(each, features={COLLECTION: "ud"}) for each in train[40:140]]
    sample, own = {"a": good[::2], "b": good[1::2]}, {"c": bad[::2], "d": bad[1::2]}
    learner, rows = Transfer(inner=Supervised(Pretrained(encoder=folder)), source_size=400), []
    for sources in (sample, own | sample):
        data, events = Data({"main": Target(POS, train[:8])}, resources={"related": sources}), []
        learner.fit(data, Context(emit=events.append, cache=tmp_path))
        rows.append({name: score for name, score, _ in next(e for e in events if isinstance(e, Listing)).rows})
    assert rows[0]["all together"] == rows[1]["all of ud"] > rows[1]["all of your files"]


@pytest.mark.parametrize("task", ["ner", "classification"])
def test_borrowing_keeps_the_contract(folder, task):
    check_learner(Transfer(inner=Supervised(Pretrained(encoder=folder))), task)


def test_names_and_descriptions_become_examples_and_codes_do_not():
    data = texts(("a", "card_arrival"), ("b", "lostPin"), ("c", "B2"), ("d", "体育"))
    data = replace(data, resources={"label_descriptions": [("B2", "a complaint"), ("absent", "nothing")]})
    assert [each.input for each in label_examples(data, True)] == ["card arrival", "lost Pin", "体育", "a complaint"]
    assert [each.label for each in label_examples(data, False)] == ["B2"]


def test_a_codebook_is_read_with_its_header_and_its_slips_are_named(write):
    train = write("train.csv", "text,label\nsweet tea,Good\nsour milk,Bad\n")
    book = write("book.csv", "class;meaning\ngood;praise, of any kind\nBadd;blame\n")
    dataset = Dataset(train=train, label_descriptions=book)
    loaded = dataset.resource(LabelDescriptions).load(dataset, CLASSES)
    assert loaded.values == {"label_descriptions": (("Good", "praise, of any kind"),)}
    assert [notice.line for notice in loaded.notices] == [3]
    with pytest.raises(InputError) as raised:
        LabelDescriptions(label_descriptions=train).load(dataset, CLASSES)
    assert raised.value.key == "dataset.label_descriptions"


@pytest.mark.parametrize("surface_weight", [0, None])
def test_the_end_of_a_document_beyond_the_encoders_length_decides_its_class(folder, surface_weight):
    start = "ab " * 2 * POSITIONS
    data = texts(*((f"{start}{ending * n}", label) for ending, label in (("x", "1"), ("q", "2")) for n in (4, 5, 7)))
    model = Pretrained(encoder=folder, surface_weight=surface_weight).fit(data, Context()).model
    assert [each.label for each in model.predict(CLASSES.example("", start + end * 6) for end in "xq")] == ["1", "2"]


def test_the_contrastive_loss_equals_its_definition():
    vectors, classes = torch.randn(5, 4, generator=torch.Generator().manual_seed(0)), [0, 0, 0, 1, 2]
    scores = (torch.cosine_similarity(vectors[:, None], vectors, dim=2) / 0.1).exp()
    terms = [
        -(scores[i, j] / (scores[i].sum() - scores[i, i])).log() / 2 for i, j in product(range(3), repeat=2) if i != j
    ]
    assert contrastive_loss(vectors, torch.tensor(classes)).item() == pytest.approx(sum(terms).item() / 5, rel=1e-2)


def test_contrastive_steps_draw_a_class_together_and_leave_the_shared_encoder_alone(folder):
    data = texts(("abc", "1"), ("xyz", "1"), ("abd", "2"), ("xyw", "2"))
    inputs, frozen = (
        [each.input for each in data.main.train],
        Pretrained(encoder=folder).frozen_encoder(data, Context()),
    )

    def loss(encoder):
        encoder.forget()
        return contrastive_loss(torch.from_numpy(np.concatenate(encoder(inputs))), torch.tensor([0, 0, 1, 1])).item()

    weights = {name: each.clone() for name, each in frozen.transformer.state_dict().items()}
    assert loss(tuned(frozen, data.main.train, 20, Context())) < loss(frozen)
    assert all(torch.equal(each, weights[name]) for name, each in frozen.transformer.state_dict().items())


def test_without_labels_the_users_file_and_the_sample_both_count(folder, tmp_path):
    train = Toy(sentences=200).load(POS)["train"].examples
    renamed = [replace(each, labels={"main": ("ELSE",) * len(each.input)}) for each in train[100:104]]
    sample = [replace(each, features={COLLECTION: "ud"}) for each in (*renamed, train[104])]
    learner, scores = Transfer(inner=Supervised(Pretrained(encoder=folder))), []
    for own in ({}, {"mine": train[20:100]}):
        data = Data({"main": Target(POS, [])}, resources={"related": own | {"a": sample[:2], "b": sample[2:]}})
        scores.append(accuracy(learner.fit(data, Context(cache=tmp_path)).model, train[:20]))
    assert scores[1] > scores[0] + 0.05


def test_a_misspelt_class_in_the_first_row_is_not_taken_for_a_header(write):
    train = write("train.csv", "text,label\nsweet tea,praise\nsour milk,blame\n")
    dataset = Dataset(train=train, label_descriptions=write("book.csv", "prase,kind words\nblame,harsh words\n"))
    assert [notice.line for notice in dataset.resource(LabelDescriptions).load(dataset, CLASSES).notices] == [1]


def test_names_that_only_a_source_has_are_found_by_their_spelling(folder, tmp_path):
    ner = task_named("ner")

    def sentences(*words):
        return [ner.example(f"{w}{n}", ["we", "saw", w][n:], ("O", "O", tag)[n:]) for w, tag in words for n in (0, 1)]

    # The encoder has no digits, so these words all look alike to it.
    words = [(f"{n:03}", "B-PER" if n % 3 == 0 else "O") for n in range(100, 160)]
    data = Data({"main": Target(ner, sentences(*words[:30]))}, resources={"related": {"a": sentences(*words) * 2}})
    model = Transfer(inner=Supervised(Pretrained(encoder=folder))).fit(data, Context(cache=tmp_path)).model
    assert accuracy(model, sentences(*words[30:])) == 1
