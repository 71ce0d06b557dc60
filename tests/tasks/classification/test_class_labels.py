"""Spellings of one class, texts with several, and classes that come from annotation tools."""

import json
from collections import Counter

import pytest

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resources.noisy import noisy_corpus
from deeplo.tasks.classification.task import Classification

TASK = Classification()
PAIRS = [("the roof leaks", "repair"), ("rent is due", "money"), ("a door sticks", "repair")]


def table(labels):
    return "text\tlabel\n" + "".join(f"note on {'x' * n}\t{label}\n" for n, label in enumerate(labels, 1))


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(path, **options):
    corpus = TASK.read(path, ReadOptions(**options), "train")
    return [(each.input, each.label) for each in corpus.examples], [each.input for each in corpus.unlabelled]


def test_a_class_gets_its_commonest_spelling_in_all_files(write):
    files = {
        "train": write("train.tsv", table(["POOR", "poor.", "\uff50\uff4f\uff4f\uff52", "poor ", "so so"])),
        "test": write("test.tsv", table(["poor", "So  so"])),
        "noisy": write("noisy.tsv", table(["Poor"] * 9)),
    }
    corpora = Dataset(**files).load(TASK)
    assert TASK.label_counts(corpora["train"].examples) == {"poor": 4, "so so": 1}
    assert TASK.label_counts(corpora["test"].examples) == {"poor": 1, "so so": 1}
    assert TASK.label_counts(noisy_corpus(Dataset(**files), TASK).examples) == {"poor": 9}
    assert "'POOR' into 'poor'" in corpora["train"].notices[0].message
    assert len(TASK.label_counts(Dataset(**files, exact_labels=True).load(TASK)["train"].examples)) == 5


def test_classes_that_only_look_alike_stay_apart(write):
    labels = ["A+", "A-", "A", "1", "-1", "01", "1.5", "C#", "C", "ok", "ok?", "Sci/Tech", "food, drink", ".", "!"]
    train = Dataset(train=write("a.tsv", table(labels))).load(TASK)["train"]
    assert (TASK.label_counts(train.examples), train.notices) == (Counter(labels), ())


def test_the_positive_class_may_be_given_in_any_spelling(write):
    task = Classification(positive="YES")
    assert Dataset(train=write("a.tsv", table(["yes", "no"]))).load(task)["train"].examples


@pytest.mark.parametrize(
    "label",
    [
        "fear; joy",
        "repair#noise",
        "noise|money",
        "money, noise",
        "money/repair",
        "money and repair",
        "['money', 'noise']",
    ],
)
def test_several_labels_in_a_cell_are_refused(write, label):
    path = write("a.tsv", table(["repair", "money", label]))
    with pytest.raises(InputError, match="several labels") as raised:
        read(path)
    assert raised.value.line == 4
    if "[" not in label:
        assert read(path, exact_labels=True)[0][-1][1] == label


def studio_task(text, *answers, tag="kind", **annotation):
    results = ([{"from_name": tag, "type": "choices", "value": {"choices": answer}}] for answer in answers)
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": result, **annotation} for result in results]}


EXPORTS = {
    "doccano.jsonl": jsonl({"text": x, "label": [y] * bool(y), "Comments": []} for x, y in [*PAIRS, ("open", "")]),
    "old-doccano.jsonl": jsonl({"id": 1, "data": x, "label": [y] * bool(y)} for x, y in [*PAIRS, ("open", "")]),
    "spacy.jsonl": jsonl(
        {"text": x, "cats": {name: float(name == y) for name in ("repair", "money")}} for x, y in [*PAIRS, ("open", "")]
    ),
    "fasttext.txt": "__label__repair the roof leaks\nrent is due __label__money\n__label__repair\ta door sticks\n"
    "open\n",
    **{
        f"prodigy-{answer}.jsonl": jsonl(
            [
                *({"text": x, "label": y, "answer": "accept"} for x, y in PAIRS),
                {"text": "open", "label": "money", "answer": answer},
            ]
        )
        for answer in ("reject", "ignore")
    },
    "prodigy-choice.jsonl": jsonl(
        {"text": x, "options": [{"id": "money"}], "accept": [y], "answer": "ignore" if x == "open" else "accept"}
        for x, y in [*PAIRS, ("open", "money")]
    ),
    **{
        f"studio-{name}.json": json.dumps([*(studio_task(x, [y], ["other"], [y]) for x, y in PAIRS), last])
        for name, last in {
            "untouched": studio_task("open"),
            "skipped": studio_task("open", ["money"], was_cancelled=True),
            "disputed": studio_task("open", ["money"], ["repair"]),
        }.items()
    },
    "studio.csv": "annotation_id,annotator,id,kind,lead_time,text\n"
    + "".join(f"{n},{n % 2},{n},{y},2.5,{x}\n" for n, (x, y) in enumerate([*PAIRS, ("open", "")])),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_of_annotation_tools(write, name):
    path = write(name, EXPORTS[name])
    assert read(path) == (PAIRS, ["open"])
    pool = TASK.read_unlabelled(path, ReadOptions(), "pool")
    assert [each.input for each in pool.examples] == [*dict(PAIRS), "open"]


@pytest.mark.parametrize(
    "content",
    [
        jsonl([{"text": "a b", "label": ["x", "y"]}]),
        jsonl([{"text": "a b", "accept": ["x", "y"], "answer": "accept"}]),
        json.dumps([studio_task("a b", ["x", "y"])]),
        "__label__x __label__y a b\n",
    ],
)
def test_several_labels_from_a_tool_are_refused(write, content):
    with pytest.raises(InputError, match=":1: This text has several labels"):
        read(write("export.txt", content))


def test_of_two_questions_in_label_studio_one_is_chosen(write):
    path = write("a.json", json.dumps([studio_task("a b", ["x"]), studio_task("c d", ["y"], tag="mood")]))
    with pytest.raises(InputError) as raised:
        read(path)
    assert raised.value.key == "dataset.label_column"
    assert read(path, label_column="mood") == ([("c d", "y")], ["a b"])


def test_a_json_list_on_one_line_is_limited_by_its_objects(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    records = [{"text": x, "label": y} for x, y in PAIRS * 5]
    assert read(write("a.json", json.dumps(records))) == (PAIRS * 5, [])
    with pytest.raises(InputError, match="over the limit of 100"):
        read(write("a.json", json.dumps([*records, {"text": "x" * 100}])))
