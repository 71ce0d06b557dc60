"""Multi-task learning on a user's own files, with the default model."""

import pytest

TINY = ("strategy=multitask", "trainer.max_epochs=2", "--json")


def test_entities_with_tags_from_another_column_and_another_file(deeplo, write, tagged):
    write("both.tsv", "".join(f"Name{n}\tPROPN\tB-PER\nsleeps\tVERB\tO\n\n" for n in range(20)))
    auxiliary = ("tags.task=pos", "tags.column=2", f"other.train={tagged(layer='entity')}")
    (run,) = deeplo(
        "task=ner", "dataset.train=both.tsv", *(f"dataset.auxiliary.{each}" for each in auxiliary), *TINY
    ).runs
    assert (run["status"], run["choices"]["model"], list(run["auxiliary"])) == (
        "done",
        "char_bilstm",
        ["tags", "other"],
    )
    assert run["auxiliary"]["tags"]["tokens"] < run["counts"]["train"]["tokens"]  # less the examples to stop on
    assert len(deeplo("predict", f"run={run['path']}", "input=both.tsv").out.splitlines()) == 60


def test_texts_with_another_file_of_other_labels(deeplo, write):
    write("mine.csv", "text,label\n" + "".join(f"good item {n},pos\nbad item {n},neg\n" for n in range(10)))
    write("more.csv", "text,label\n" + "".join(f"a good one {n},5\na bad one {n},1\n" for n in range(10)))
    (run,) = deeplo("task=classification", "dataset.train=mine.csv", "dataset.auxiliary=more.csv", *TINY).runs
    assert (run["choices"]["model"], run["auxiliary"]) == ("fasttext", {"auxiliary": {"examples": 20}})
    assert run["metrics"]["dev"]["auc"] == pytest.approx(1)
