import numpy as np
import pytest
from sklearn import metrics

from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.tasks.classification.scores import default_positive
from deeplo.tasks.classification.task import Classification


def sample(classes, size=200):
    """Gold labels, and probabilities that have ties and are better than chance."""
    rng = np.random.default_rng(classes)
    names = np.array([f"c{number:02}" for number in range(classes)])
    gold = np.arange(size) % classes
    table = rng.integers(1, 4, (size, classes)) + np.eye(classes)[gold]
    return names, names[gold], table / table.sum(1, keepdims=True), rng


def records_of(task, names, gold, table):
    predictions = [Prediction(str(names[row.argmax()]), row.max(), tuple(map(str, names)), row) for row in table]
    return task.records([task.example("", "text", str(label)) for label in gold], predictions)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_equal_scikit_learns(classes, weighted):
    names, gold, table, rng = sample(classes)
    weights = rng.integers(0, 4, len(gold)) * 0.5 if weighted else None
    guesses, is_gold = names[table.argmax(1)], gold[:, None] == names
    ranking = (is_gold[:, 1], table[:, 1]) if classes == 2 else (is_gold, table)
    expected = {
        "macro_f1": metrics.f1_score(gold, guesses, average="macro", sample_weight=weights),
        "accuracy": metrics.accuracy_score(gold, guesses, sample_weight=weights),
        "auc": metrics.roc_auc_score(*ranking, sample_weight=weights),
        "average_precision": metrics.average_precision_score(*ranking, sample_weight=weights),
    }
    if classes == 2:
        expected["positive_f1"] = metrics.f1_score(gold, guesses, pos_label="c01", sample_weight=weights)
    task = Classification()
    assert task.score(Records(records_of(task, names, gold, table)), weights) == pytest.approx(expected)


def test_many_classes_keep_records_small_and_rank_only_a_named_class():
    names, gold, table, _ = sample(77)
    for task in (Classification(), Classification("c03")):
        records = records_of(task, names, gold, table)
        assert max(map(len, records)) <= 6
        auc = task.positive and pytest.approx(metrics.roc_auc_score(gold == "c03", table[:, 3]))
        assert task.score(Records(records))["auc"] == auc


def test_an_unseen_label_is_an_error_and_labels_alone_give_no_auc():
    task = Classification()
    gold = [task.example("", "text", label) for label in ("a", "a", "new")]
    records = Records(task.records(gold, [Prediction("a", 1.0)] * 3))
    assert task.score(records) == {
        "macro_f1": 0.4,
        "accuracy": 2 / 3,
        "positive_f1": 0,
        "auc": None,
        "average_precision": None,
    }
    assert task.score_labels(records)["new"] == {"precision": None, "recall": 0, "f1": 0, "support": 1}
    assert task.score(records, np.array([1.0, 1, 0]))["macro_f1"] == 1
    assert set(task.score(Records([])).values()) == {None}


def test_auc_is_undefined_with_one_gold_class():
    names, _, table, _ = sample(2, size=4)
    task = Classification()
    assert task.score(Records(records_of(task, names, ["c01"] * 4, table)))["auc"] is None


@pytest.mark.parametrize(
    ("negative", "positive"),
    [("0", "1"), ("-1", "+1"), ("neg", "Pos"), ("ham", "spam"), ("not_hate", "hate"), ("other", "joy"), ("a", "b")],
)
def test_the_default_positive_class(negative, positive):
    assert default_positive({negative, positive}) == positive


def test_the_positive_class_must_be_a_label(write):
    path = write("a.tsv", "good\tTRUE\nbad\tFALSE\n")
    assert len(Classification(True).read(path, ReadOptions(), "train").examples) == 2
    with pytest.raises(InputError, match=r"task.positive=yes is not one of the labels"):
        Classification("yes").read(path, ReadOptions(), "train")


def test_duplicates_share_a_group_and_the_label_is_the_stratum():
    task = Classification()
    first, second = task.example("1", "café", "a"), task.example("2", "cafe\u0301 ", "b")
    assert first.group == second.group
    assert [task.stratum(first), task.stratum(second)] == ["a", "b"]
