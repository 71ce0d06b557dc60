"""`predict` keeps the user's file, and never replaces their work."""

import csv
import datetime
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import deeplo as package
from deeplo.cli.main import main
from treebanks import TREEBANK, validation_errors

DAY = datetime.datetime(2020, 5, 6)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="modes, links and file limits are POSIX's")


def trained(folder, name, content, *keys):
    (folder / name).write_text(content, "utf-8")
    assert (
        main(
            [
                *keys,
                f"dataset.train={folder / name}",
                f"out={folder}",
                "model=lookup" if "task=normalization" in keys else "model=majority",
            ]
        )
        == 0
    )
    return next((folder / "runs").iterdir())


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    rows = "".join(
        f"{word} {thing},{mood}\n"
        for word, mood in [("good", "pos"), ("nice", "pos"), ("bad", "neg")]
        for thing in ("food", "wine", "staff", "room")
    )
    keys = ("task=classification", "dataset.text_column=body", "dataset.label_column=mood")
    return trained(tmp_path_factory.mktemp("texts"), "few.csv", "body,mood\n" + rows, *keys)


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    """Its table's label column has the name of another field of CoNLL-U."""
    rows = "".join(f"the\tDET\n{noun}\tNOUN\n{noun}s\tNOUN\n\n" for noun in ("cat", "dog", "owl", "elk", "ant", "bee"))
    return trained(
        tmp_path_factory.mktemp("words"), "few.tsv", "word\txpos\n" + rows, "task=pos", "dataset.label_column=xpos"
    )


@pytest.fixture
def predict(deeplo, classifier, write):
    write("in.csv", "id,body\n1,good soup\n")
    return lambda *keys: deeplo("predict", f"run={classifier}", "input=in.csv", "output=out.csv", "--json", *keys)


def test_only_an_empty_file_or_an_unedited_prediction_is_replaced(predict, write):
    output = write("out.csv", "")
    assert [predict().status, predict().status] == [0, 0]
    corrected = output.read_text().replace("pos", "neg")
    write("out.csv", corrected)
    for keys in ((), ("overwrite=false",), ("overwrite=maybe",)):
        assert (predict(*keys).json["error"]["key"], output.read_text()) == ("overwrite", corrected)
    assert (predict("overwrite=true").status, "pos" in output.read_text()) == (0, True)


@posix_only
def test_a_mode_and_a_link_stay_and_the_input_is_safe_behind_a_link(predict, write):
    private = write("private.csv", "notes\n")
    private.chmod(0o640)
    Path("out.csv").symlink_to(private)
    assert predict().json["error"]["key"] == "overwrite"
    assert predict("overwrite=true").status == 0
    assert (Path("out.csv").is_symlink(), private.stat().st_mode & 0o777, "pos" in private.read_text()) == (
        True,
        0o640,
        True,
    )
    Path("soft.csv").symlink_to("in.csv")
    os.link("in.csv", "hard.csv")
    Path("folder.csv").mkdir()
    for name in ("soft.csv", "hard.csv", "folder.csv"):
        assert predict(f"output={name}", "overwrite=true").json["error"]["key"] == "output"


def test_a_csv_keeps_its_title_blank_rows_mark_and_line_ends(predict, write):
    write("in.csv", '\ufeffSurvey\r\n\r\nid;body;sum\r\n007;"good";-1,5\r\n\r\n8;=1+1;2\r\n')
    assert predict().json["counts"] == {"examples": 2}
    lines = Path("out.csv").read_bytes().decode().split("\r\n")
    assert [line.partition(";0,")[0].partition(";probability_")[0] for line in lines] == [
        *("\ufeffSurvey", "", "id;body;sum;prediction;confidence", '007;"good";-1,5;pos', "", "8;'=1+1;2;pos", "")
    ]


def test_json_lines_keep_their_fields(predict, write):
    write("in.jsonl", '{"id": 1.50, "body": "good", "meta": {"n": [1]}, "prediction": "old"}\n')
    predict("input=in.jsonl", "output=out.jsonl")
    line = Path("out.jsonl").read_text()
    assert line.startswith('{"id": 1.50, "body": "good", "meta": {"n": [1]}, "old_prediction": "old", "input": "good"')
    assert json.loads(line)["prediction"] == "pos"


def save_sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save("in.xlsx")


@pytest.mark.parametrize(
    ("model", "rows", "added"),
    [
        ("classifier", [["body", "day"], ["good soup", DAY]], ["pos"]),
        ("tagger", [["word", "day"], ["cats", DAY]], ["NOUN"]),
        ("tagger", [["text", "day"], ["the cats", DAY]], ["the cats", "DET NOUN"]),
    ],
)
def test_a_workbook_comes_back_with_columns_added(deeplo, request, model, rows, added):
    save_sheet([["A title"], [], *rows])
    ran = deeplo("predict", f"run={request.getfixturevalue(model)}", "input=in.xlsx", "output=out.xlsx")
    assert ran.status == 0, ran.err
    book = openpyxl.load_workbook("out.xlsx")
    title, _, header, row = book.active.values
    end = header.index("confidence")
    assert (title[0], header[end - 1], list(row[:end])) == ("A title", "prediction", [*rows[1], *added])
    assert book["Notes"]["A1"].value == "=1+1"


@posix_only
def test_a_full_disk_is_named_and_nothing_is_half_written(classifier, write, tmp_path):
    texts = [f"good {number * 7919} soup" for number in range(1500)]
    write("in.csv", "body\n" + "\n".join(texts))
    book = openpyxl.Workbook()
    for text in ("body", *texts):
        book.active.append([text])
    book.save(tmp_path / "in.xlsx")
    pairs = [("csv", "xlsx"), ("xlsx", "xlsx"), ("csv", "csv"), ("csv", "jsonl")]
    commands = [["predict", f"run={classifier}", f"input=in.{one}", f"output=out.{other}"] for one, other in pairs]
    program = (
        "import resource; from deeplo.cli.main import main; resource.setrlimit(resource.RLIMIT_FSIZE, (10240, 10240));"
        f"print([main(words) for words in {commands!r}])"
    )
    ran = subprocess.run(
        [sys.executable, "-B", "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ran.stdout.strip() == "[2, 2, 2, 2]"
    assert ["The disk is full" in line for line in ran.stderr.splitlines()] == [True] * 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "in.xlsx"]


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        ("in.csv", "id,body\n1,good\n", "dataset.label_column=mod"),
        ("in.csv", "id,body\n1,good\n", "dataset.text_column=bdy"),
        ("in.txt", "good soup\n", "dataset.text_column=bdy"),
        ("in.csv", "title,story\nA,good soup\n", "dataset.text_column"),
    ],
)
def test_a_column_that_the_file_lacks_is_an_error(predict, write, name, content, key):
    write(name, content)
    assert predict(f"input={name}", *[key] * ("=" in key)).json["error"]["key"] == key.partition("=")[0]


def test_the_keys_of_training_and_an_obvious_text_column_need_no_more(predict, write):
    assert predict("dataset.label_column=mood", "dataset.text_column=body").status == 0
    write("in.csv", "title,text\nA,good soup\n")
    assert predict().json["warnings"] == []


def test_tags_learnt_from_a_table_go_into_upos_and_all_else_stays(deeplo, tagger, write):
    write("in.conllu", TREEBANK)
    deeplo("predict", f"run={tagger}", "input=in.conllu", "output=out.conllu")
    rows = [line.split("\t") for line in TREEBANK.split("\n")]
    expected = ["\t".join([*row[:3], "NOUN", *row[4:]] if row[0].isdecimal() else row) for row in rows]
    assert Path("out.conllu").read_text("utf-8").split("\n") == expected
    ran = deeplo(
        "predict", f"run={tagger}", "input=in.conllu", "output=out.conllu", "dataset.label_column=upso", "--json"
    )
    assert ran.json["error"]["key"] == "dataset.label_column"


def test_conllu_from_running_text_is_valid(deeplo, tagger, write, tmp_path):
    write("in.txt", "the cat, the dog.\n\nan  owl\n")
    deeplo("predict", f"run={tagger}", "input=in.txt", "output=tags.conllu")
    lemmatizer = trained(
        tmp_path, "few.tsv", "form\tlemma\n" + "".join(f"{w}s\t{w}\n" for w in "abcdefgh"), "task=normalization"
    )
    deeplo("predict", f"run={lemmatizer}", "input=in.txt", "output=lemmas.conllu")
    assert validation_errors("tags.conllu") == validation_errors("lemmas.conllu") == []


def test_a_dataframe_gives_its_text_column_and_a_missing_value_is_named(classifier):
    model, frame = package.load(classifier), pd.DataFrame({"id": [1, 2, 3], "body": ["good", "", "bad"]})
    assert [each.label for each in model.predict(frame)] == ["pos", "", "pos"]
    with pytest.raises(package.InputError) as raised:
        model.predict(frame.rename(columns={"body": "story"}))
    assert raised.value.key == "dataset.text_column"
    for missing in (None, float("nan"), pd.NA):
        with pytest.raises(package.InputError) as raised:
            model.predict(pd.Series(["good", missing], dtype=object))
        assert raised.value.line == 2


def test_the_sheet_comes_back_with_probabilities_and_the_source_of_each_label(deeplo, predict, write):
    write("in.csv", "body,mine,reply\ngood soup,NEG,1\ngood bread,,0\n")
    predict()
    own, guessed = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [own[name] for name in ("mine", "prediction", "final_label", "label_source")] == [
        "NEG",
        "pos",
        "neg",
        "user",
    ]
    assert (guessed["mine"], guessed["final_label"], guessed["label_source"]) == ("", "pos", "model")
    assert own["probability_pos"] == own["confidence"]
    assert float(own["probability_neg"]) == pytest.approx(1 - float(own["confidence"]), abs=1e-5)
    # The model's answers must never pass for the user's labels.
    assert deeplo("inspect", "task=classification", "dataset.train=out.csv", "--json").status == 2
