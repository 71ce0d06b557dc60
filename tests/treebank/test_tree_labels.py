"""Trees against enumeration, and a treebank's label types."""

from itertools import combinations, product

import numpy as np
import pytest

from deeplo.core.examples import Prediction
from deeplo.core.labels.base import restored_type
from deeplo.core.labels.layers import LayeredLabel, layered
from deeplo.core.labels.spanning_trees import best_projective_tree, best_tree
from deeplo.core.labels.treebank import Features, Tree, WordError, heads_of
from deeplo.report.trees import drawings
from deeplo.tasks import task_named
from deeplo.tasks.treebank.layers import LAYERS, with_empty_features


def is_tree(heads):
    ends = list(heads)
    for _ in heads:
        ends = [end and heads[end - 1] for end in ends]
    return heads.count(0) == 1 and not any(ends)


def is_projective(heads):
    spans = sorted(sorted(arc) for arc in enumerate(heads, 1))
    return not any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))


@pytest.mark.parametrize("size", range(1, 6))
def test_the_best_tree_is_the_best_of_all_trees(size):
    trees = [list(heads) for heads in product(range(size + 1), repeat=size) if is_tree(heads)]
    projective = list(filter(is_projective, trees))
    for scores in np.random.default_rng(size).normal(size=(40, size, size + 1)):
        for search, among in (best_tree, trees), (best_projective_tree, projective):
            assert search(scores) == among[scores[range(size), among].sum(axis=1).argmax()]


@pytest.mark.parametrize(
    ("cells", "position"),
    [
        ("0:root 3:obj 2:obj", 1),
        ("0:root 1:obj 0:root", 2),
        ("0:root 7:obj", 1),
        ("1:obj 0:root", 0),
        ("0:root _", 1),
        ("0:root 1:_", 1),
        ("0:root 1:root", 1),
        ("2:det 0:nsubj", 1),
    ],
)
def test_a_broken_tree_is_refused_at_its_word(cells, position):
    with pytest.raises(WordError) as raised:
        Tree().parse(cells.split())
    assert raised.value.position == position


def test_features_without_values_are_refused():
    with pytest.raises(WordError) as raised:
        Features().parse(["_", "Case=Nom", "Case=Nom|Plural"])
    assert raised.value.position == 2


def test_features_are_put_in_the_order_that_ud_requires():
    assert Features().parse(["NumType=Ord|Number=Sing|Case=Nom"]) == ("Case=Nom|Number=Sing|NumType=Ord",)


def test_a_cleared_cell_means_no_features_but_a_missing_tag_is_refused_at_its_word():
    first = ("a", "NOUN", "", "Case=Nom", "")
    assert LAYERS.from_rows([first, ("b", "ADP", "", "", "")])["feats"] == ("Case=Nom", "_")
    with pytest.raises(WordError) as raised:
        LAYERS.from_rows([first, ("b", "", "", "_", "")])
    assert raised.value.position == 1


def sure(label, confidence=0.9):
    classes = (*sorted(set(label)), "_")
    table = np.array([[confidence * (name == part) for name in classes] for part in label])
    table[:, -1] += 1 - confidence
    return Prediction(tuple(label), confidence ** len(label), classes, table)


def test_an_ensemble_of_trees_is_a_tree_even_where_the_votes_go_in_a_circle():
    members = [sure(arcs.split()) for arcs in ("0:root 3:a 1:a", "2:a 0:root 1:a", "2:a 3:a 0:root")]
    assert is_tree(heads_of(Tree().combine(members).label))


def test_an_ensembles_features_are_those_of_a_member_with_its_tag():
    verb = layered({"upos": sure(["VERB"], 0.5), "feats": sure(["VerbForm=Inf"], 1.0)})
    adjective = layered({"upos": sure(["ADJ"], 0.9), "feats": sure(["Degree=Pos"], 0.6)})
    assert LAYERS.combine([verb, adjective]).label == {"upos": ("ADJ",), "feats": ("Degree=Pos",)}


def test_a_word_is_as_suspect_as_the_model_is_sure_of_another_answer():
    def suspicion(layer, guess, given, confidence=0.9):
        return LAYERS.suspicion(layered({layer: sure([guess], confidence)}), {layer: (given,)}).item()

    assert suspicion("lemma", "go", "wend", 0.6) < suspicion("lemma", "go", "wend") == pytest.approx(0.9)
    assert suspicion("tree", "2:nmod", "3:nmod") == pytest.approx(0.9)
    assert suspicion("tree", "2:nmod", "2:nmod:poss") == suspicion("tree", "2:nmod", "2:_") == 0
    assert suspicion("lemma", "go", "_") == suspicion("upos", "NOUN", "_") == 0


def test_features_that_follow_from_a_doubtful_tag_make_a_word_no_more_suspect():
    guess = layered({"upos": sure(["NOUN"], 0.6), "feats": sure(["Case=Nom"], 1.0)})
    for tag in ("NOUN", "VERB"):
        assert LAYERS.suspicion(guess, {"upos": (tag,), "feats": ("_",)}).item() == pytest.approx(0.6)


def test_each_layer_can_come_from_the_model_that_is_best_at_it():
    task, scores = task_named("treebank"), {"upos": 0.9, "feats": None, "lemmas": 0.5, "las": None}
    by_layer = restored_type(task.best_by_layer([scores, scores | {"upos": 0.8, "lemmas": 0.7}]).settings())
    first, second = (
        layered({"upos": sure([tag], p), "lemma": sure([tag], 1.5 - p)}) for tag, p in [("A", 0.6), ("B", 0.9)]
    )
    assert by_layer.combine([first, second]).label == {"upos": ("A",), "lemma": ("B",)}
    assert task.best_by_layer([scores, scores | {"upos": 0.8}]) is None


def test_a_sentence_without_features_counts_only_if_its_tags_need_none():
    done = [LayeredLabel(upos=("NOUN", "PUNCT"), feats=("Case=Nom", "_"))] * 20
    bare, unfinished = LayeredLabel(upos=("PUNCT", "PUNCT")), LayeredLabel(upos=("NOUN", "NOUN", "PUNCT"))
    assert with_empty_features([*done, bare, unfinished])[-2:] == [bare | {"feats": ("_", "_")}, unfinished]


def test_a_drawing_nests_its_arcs_and_shows_the_gold_arcs_that_were_missed():
    gold, guess = ({"tree": [arc, "3:amod", "0:root"]} for arc in ("2:advmod", "3:det"))
    [drawing] = drawings([{"input": "abc", "gold": gold, "prediction": guess, "layers": guess}])
    arcs = [(arc.relation, arc.is_wrong) for arc in sorted(drawing.arcs, key=lambda arc: arc.level)]
    assert arcs == [("advmod", False), ("amod", False), ("det", True), ("root", False)]
    assert drawing.bottom < 0 < drawing.top
