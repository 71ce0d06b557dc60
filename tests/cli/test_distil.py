import shutil
from pathlib import Path

import pytest

import deeplo as package
from deeplo.core.read_options import ReadOptions
from deeplo.runner.teacher import Teacher
from deeplo.tasks import task_named
from manual_files import write_missing
from tiny_encoder import save_encoder


@pytest.fixture
def files(deeplo, tagged, write):
    """Few labels, more to test on, and raw text that holds copies of both."""
    blocks = tagged("all.tsv", 120).read_text().strip().split("\n\n")
    write("train.tsv", "\n\n".join(blocks[:15]) + "\n")
    write("test.tsv", "\n\n".join(blocks[15:40]) + "\n")
    lines = [" ".join(line.split("\t")[0] for line in block.split("\n")) for block in blocks]
    write("raw text.txt", "\n".join(lines) + "\n")
    return "task=pos", "dataset.train=train.tsv"


def distilled(deeplo, teacher, *keys):
    ran = deeplo("distil", f"run={teacher['path']}", "input=raw text.txt", *keys, "--json")
    assert ran.status == 0, ran.err
    return ran.runs[0]


def test_the_student_learns_the_teachers_labels_and_is_scored_beside_it(deeplo, files):
    (teacher,) = deeplo(*files, "dataset.test=test.tsv", "model=majority", "--json").runs
    (alone,) = deeplo(*files, "dataset.test=test.tsv", "--json").runs
    student = distilled(deeplo, teacher)
    scores = [run["metrics"]["test"]["accuracy"] for run in (teacher, student, alone)]
    assert scores[1] < scores[2] - 0.03  # a poor teacher passes its errors on
    about = student["distilled"]
    assert about["teacher_metrics"] == teacher["metrics"]["test"]
    assert about["alone_metrics"] == alone["metrics"]["test"]
    assert about["difference"]["value"] == pytest.approx(scores[1] - scores[0])
    assert about["difference"]["low"] < about["difference"]["value"] < about["difference"]["high"]
    assert 0 < about["raw"]["examples"] <= 80  # none of the 40 labelled sentences
    assert (student["choices"]["model"], student["counts"]["train"]) == ("crf", teacher["counts"]["train"])
    assert len(package.load(student["path"]).predict(["ko pata."])[0].label) == 3
    assert distilled(deeplo, teacher)["cached"]
    assert distilled(deeplo, teacher, "size=50")["distilled"]["raw"]["tokens"] == 50


@pytest.mark.parametrize("keys", [["dataset.folds=3"], []])
def test_no_teacher_passes_on_a_label_that_is_scored(deeplo, write, keys):
    """Each class follows from one word, which stands in one labelled text and in the raw text."""
    words = [f"{a}{b}{a}{b}" for a in "bcdfghjk" for b in "aeiou"]
    write("train.csv", "text,label\n" + "".join(f"{word},{'xy'[class_of(word)]}\n" for word in words))
    write("raw text.txt", "".join(f"{word} {word} {word} again and again\n" for word in words))
    teaching = "task=classification", "dataset.train=train.csv", "model=tfidf_words"
    (teacher,) = deeplo(*teaching, *keys, "--json").runs
    student = distilled(deeplo, teacher, "model=tfidf_words")
    assert student["distilled"]["raw"]["examples"] == len(words)
    assert student["distilled"]["teacher_metrics"]["accuracy"] == teacher["metrics"]["dev"]["accuracy"]
    assert student["metrics"]["dev"]["accuracy"] <= 0.65
    other_split = distilled(deeplo, teacher, "model=tfidf_words", "seed=2")
    assert (
        max(other_split["distilled"]["teacher_metrics"]["accuracy"], other_split["metrics"]["dev"]["accuracy"]) <= 0.65
    )


def class_of(word):
    return sum(map(ord, word)) // 2 % 2


def test_compare_offers_it_for_a_slow_winner_and_the_report_says_what_was_done(deeplo, files):
    save_encoder(Path("encoder"))
    narrow = "embeddings=none", "strategy=supervised", "dataset.folds=2", "workers=1"
    assert "distil" not in deeplo("compare", *files, "model=hmm", *narrow).out
    compared = deeplo("compare", *files, "model=pretrained", "model.encoder=encoder", *narrow, "--json")
    assert "deeplo distil run=" in compared.err
    ran = deeplo("distil", f"run={compared.json['best']}", "input=raw text.txt", "--json")
    assert "both were fitted again in each fold" in " ".join(ran.err.split())
    page = Path(ran.json["report"])
    assert "Teacher and student" in page.read_text("utf-8")
    assert "distilled" in page.with_name("paper.md").read_text("utf-8")


@pytest.mark.parametrize(("task", "name"), [("treebank", "few.conllu"), ("multilabel", "few.csv")])
def test_other_tasks_use_the_unlabelled_text_of_the_teachers_run(deeplo, task, name):
    write_missing(name, task)
    keys = f"task={task}", f"dataset.train={name}", f"dataset.size={100 if task == 'treebank' else 12}"
    (teacher,) = deeplo(*keys, "trainer.max_epochs=1", "--json").runs
    (student,) = deeplo("distil", f"run={teacher['path']}", "trainer.max_epochs=1", "--json").runs
    assert student["distilled"]["teacher_metrics"] == teacher["metrics"]["dev"]
    assert student["distilled"]["raw"]["examples"] > 5


def test_what_cannot_be_distilled_is_refused_with_the_key_to_change(deeplo, files, write):
    def error(run, *keys):
        ran = deeplo("distil", f"run={run}", *keys, "--json")
        assert ran.status == 2
        return ran.json["error"]

    (teacher,), (speller,) = deeplo(*files, "--json").runs, deeplo("task=normalization", "dataset=toy", "--json").runs
    assert error(teacher["path"])["key"] == "input"
    assert error(teacher["path"], "input=absent.txt")["file"] == "absent.txt"
    assert error(teacher["path"], "input=train.tsv")["key"] == "input"
    assert error(teacher["path"], "input=raw text.txt", "size=0")["key"] == "size"
    assert error(speller["path"], "input=raw text.txt")["key"] == "run"
    assert error(distilled(deeplo, teacher)["path"], "input=raw text.txt")["key"] == "run"
    shutil.copytree(Path(teacher["path"], "model"), "alone")
    assert error("alone", "input=raw text.txt")["key"] == "run"
    Path("train.tsv").rename("moved.tsv")
    assert "dataset.train=FILE" in error(teacher["path"], "input=raw text.txt")["message"]
    assert not distilled(deeplo, teacher, "dataset.train=moved.tsv")["distilled"]["is_refitted"]
    (asking,) = deeplo("task=pos", "dataset=toy", "strategy=active", "strategy.rounds=1", "--json").runs
    assert error(asking["path"], "input=raw text.txt")["key"] == "run"


def test_the_teacher_is_fitted_again_once_the_labels_have_changed(deeplo, files):
    (teacher,) = deeplo(*files, "dataset.test=test.tsv", "--json").runs
    assert not distilled(deeplo, teacher)["distilled"]["is_refitted"]
    assert distilled(deeplo, teacher, "dataset.size=30")["distilled"]["is_refitted"]
    for path in map(Path, ("train.tsv", "test.tsv")):
        path.write_text(path.read_text().replace("NOUN", "N"))
    student = distilled(deeplo, teacher)
    assert student["distilled"]["is_refitted"]
    assert "NOUN" not in package.load(student["path"]).predict(["ko pata."])[0].classes


def test_the_kept_model_is_not_scored_on_what_it_stopped_on(deeplo, files):
    network = "model=char_bilstm", "model.hidden_size=4", "trainer.max_epochs=1"
    (teacher,) = deeplo(*files, *network, "dataset.dev=test.tsv", "--json").runs
    assert "folds" in distilled(deeplo, teacher)
    stopped_on = task_named("pos").read(Path("test.tsv"), ReadOptions(), "dev").examples
    assert not Teacher(teacher, [], True).may_be_scored_on(stopped_on)
    assert Teacher(teacher | {"dev_used_for_selection": False}, [], True).may_be_scored_on(stopped_on)


def test_a_teacher_without_labels_teaches_also_from_another_folder(deeplo, files, monkeypatch):
    (teacher,) = deeplo("task=pos", "dataset.related=train.tsv", "strategy=transfer", "--json").runs
    Path("other").mkdir()
    Path("other/raw text.txt").write_text(Path("raw text.txt").read_text() * 2)
    monkeypatch.chdir("other")
    student = distilled(deeplo, teacher)
    assert (student["choices"]["strategy"], student["distilled"]["difference"]) == ("supervised", None)
    assert 100 < student["distilled"]["raw"]["examples"] <= 120
    assert package.load(student["path"]).predict(["ko pata."])[0].label == ("DET", "NOUN", "PUNCT")
