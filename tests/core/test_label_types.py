import ast
import doctest
import importlib
import json
import random
from pathlib import Path

import numpy as np
import pytest

from deeplo import Class, InputError, LayeredLabel, Layers, Number, Prediction, Spans, String, Strings, Tags, layered
from deeplo.core.labels.base import LABEL_TYPES, restored_type
from deeplo.core.records import Records
from deeplo.models.kinds import MODELS
from deeplo.store.scored import Scored, stored_predictions, write_probabilities
from deeplo.tasks import TASKS

SENTENCE = Layers({"lemma": Strings(), "names": Spans(), "genre": Class()})
WHOLE = LayeredLabel(lemma=("Ana", "go"), names=("B-PER", "O"), genre="news")


def guess(lemmas, chances):
    """Each prediction has candidate lemmas of its own, and the genre comes without probabilities."""
    table = np.array(chances)
    lemma = Prediction(tuple(lemmas[n] for n in table.argmax(1)), table.max(1).prod(), lemmas, table)
    return layered({"lemma": lemma, "names": Prediction(("I-PER", "O"), 0.9), "genre": Prediction("news", 0.8)})


FIRST = guess(("Ana", "go", "went"), [[1, 0, 0], [0, 0.375, 0.625]])
SECOND = guess(("go", "Ana"), [[0, 1], [1.0, 0]])


@pytest.mark.parametrize(
    ("label_type", "label"),
    [
        *((Class(), "a"), (String(), "a b"), (Number(), "0.5"), (Tags(), ("a", "b")), (Spans(), ("B-X",))),
        *((SENTENCE, WHOLE), (SENTENCE, LayeredLabel(names=("O", "O")))),
    ],
)
def test_a_label_and_its_type_survive_json_and_a_sheet(label_type, label):
    assert restored_type(json.loads(json.dumps(label_type.settings()))) == label_type
    assert {label_type.from_json(json.loads(json.dumps(label_type.to_json(label))))} == {label}
    assert label_type.from_rows(label_type.to_rows(label)) == label


@pytest.mark.parametrize("rows", [[("a", "O", ""), ("", "O", "")], [("a", "O", ""), ("b", "O", "news")]])
def test_a_layer_in_the_wrong_rows_is_refused(rows):
    with pytest.raises(InputError):
        SENTENCE.from_rows(rows)


def test_layers_are_scored_under_weights_and_a_missing_one_has_no_score():
    gold = [LayeredLabel(lemma=("Ana", "go"), names=("B-PER", "O")), LayeredLabel(lemma=("Ana", "went"))]
    scores = SENTENCE.score(Records([SENTENCE.record(FIRST.label, label) for label in gold]), np.array([1.0, 3.0]))
    assert (scores["lemma_accuracy"], scores["names_f1"], scores["genre_accuracy"]) == (7 / 8, 1, None)


def test_layers_are_combined_doubted_and_calibrated_one_by_one():
    assert SENTENCE.combine([FIRST, SECOND]).label["lemma"] == ("Ana", "go")
    assert SENTENCE.uncertainty(FIRST) == pytest.approx([0.2, 0.375])
    gold = [LayeredLabel(genre=genre) for genre in ["news", "blog"] * 100]
    layers = SENTENCE.calibrated(FIRST, SENTENCE.fit_calibration([FIRST] * 200, gold)).layers
    assert layers["genre"].confidence == pytest.approx(0.5, abs=0.02)
    assert layers["lemma"] is FIRST.layers["lemma"]


def test_shuffling_keeps_each_layers_parts_and_lengths():
    labels = [LayeredLabel(lemma=tuple(word), genre=word) for word in ("abc", "de", "fghi")]
    dealt = SENTENCE.shuffled(labels, random.Random(0))
    assert [len(label["lemma"]) for label in dealt] == [3, 2, 4]
    assert sorted(part for label in dealt for part in label["lemma"]) == list("abcdefghi")
    assert dealt != labels


def test_an_ensemble_of_numbers_takes_their_mean():
    assert float(Number().combine([Prediction("1", 0), Prediction("2", 0)]).label) == 1.5


def test_stored_predictions_keep_each_layers_own_classes(tmp_path):
    scored = Scored(SENTENCE)
    scored.add([], [FIRST, SECOND], [], None)
    write_probabilities(tmp_path, [FIRST, SECOND])
    restored = stored_predictions(tmp_path, json.loads(json.dumps(scored.predicted)), SENTENCE)
    for before, after in zip([FIRST, SECOND], restored, strict=True):
        assert (after.label, after.layers["lemma"].classes) == (before.label, before.layers["lemma"].classes)
        assert np.array_equal(after.layers["lemma"].probabilities, before.layers["lemma"].probabilities)
        assert after.layers["genre"].probabilities is None


@pytest.mark.parametrize("registry", [LABEL_TYPES, TASKS, MODELS], ids=lambda registry: registry.package)
def test_built_in_classes_are_found_under_their_own_names_and_cannot_be_replaced(registry):
    assert registry.built_in
    for name in registry.built_in:
        assert getattr(registry[name], registry.attribute) == name
        with pytest.raises(ValueError, match="built-in"):
            registry.add(registry[name])


@pytest.mark.parametrize("registry", [LABEL_TYPES, TASKS, MODELS], ids=lambda registry: registry.package)
def test_the_search_of_the_source_finds_each_name_that_pythons_parser_does_and_finds_it_once(registry):
    files = Path(importlib.import_module(registry.package).__file__).parent.rglob("*.py")
    classes = (node for file in files for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.ClassDef))
    assigned = [
        line.value
        for node in classes
        for line in node.body
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value
        if ast.unparse(line).split()[0].rstrip(":") == registry.attribute
    ]
    assert sorted(map(ast.literal_eval, assigned)) == sorted(registry.built_in)


@pytest.mark.parametrize("module", ["core.examples", "core.task", "core.model", "models.kinds"])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(importlib.import_module(f"deeplo.{module}"))
    assert attempted > 0 == failed
