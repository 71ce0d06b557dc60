"""`accept` writes the user's own file again, with all that it and the new examples had."""

import datetime
import json
import threading
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

from deeplo.labelling import accept as accepting
from deeplo.labelling.batch_files import read_batch
from deeplo.labelling.ledger import Ledger
from treebanks import TREEBANK, sentence, validation_errors

DAY = datetime.datetime(2020, 5, 6)
HEADER = ["Nr", "Date", "Story", "Mood"]
OLD = [[1, DAY, "good food", "pos"], [2, DAY, "bad wine", "neg"]]
COLUMNS = ("dataset.text_column=Story", "dataset.label_column=Mood")


def save(name, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Codes")["A1"] = "=1+1"
    book.save(name)


def values(name):
    return list(map(list, openpyxl.load_workbook(name).active.values))


@pytest.fixture
def suggest(deeplo):
    def suggest(task, train, pool, *keys, output="batch.xlsx", **typed):
        """Write a batch, and check all of it. `typed` are cells for every row, in columns that may be new."""
        model, files = "lookup" if task == "normalization" else "majority", [f"dataset.unlabelled={pool}"] * bool(pool)
        ran = deeplo(
            "suggest",
            f"task={task}",
            f"model={model}",
            "query=random",
            f"dataset.train={train}",
            *files,
            f"output={output}",
            *keys,
        )
        assert ran.status == 0, ran.err
        if output.endswith(".conllu"):
            Path(output).write_text(Path(output).read_text("utf-8").replace("checked = no", "checked = yes"), "utf-8")
            return
        sheet = (book := openpyxl.load_workbook(output)).active
        for name, value in ({"checked": "x"} | typed).items():
            names = [cell.value for cell in sheet[1]]
            for line in range(1, sheet.max_row + 1):
                sheet.cell(line, [*names, name].index(name) + 1, value if line > 1 else name)
        book.save(output)

    return suggest


@pytest.fixture
def accept(deeplo):
    def accept(output, *keys, batch="batch.xlsx"):
        return deeplo("accept", f"input={batch}", f"output={output}", "--json", *keys).json

    return accept


def tagged_as_noun(text):
    rows = [line.split("\t") for line in text.split("\n")]
    return "\n".join("\t".join([*row[:3], "NOUN", *row[4:]] if row[0].isdecimal() else row) for row in rows)


def test_a_treebank_keeps_every_field_through_two_rounds(suggest, accept, write):
    write("few.conllu", TREEBANK)
    write("pool.conllu", sentence("new-1", "Zug", tagged=False))
    suggest("pos", "few.conllu", "pool.conllu", output="batch.conllu")
    assert validation_errors("batch.conllu") == []
    batch = tagged_as_noun(Path("batch.conllu").read_text("utf-8"))
    write("batch.conllu", batch.replace("\tZug\t_", "\tZug\tZug"))
    assert accept("more.conllu", batch="batch.conllu")["warnings"] == []
    first = tagged_as_noun(sentence("new-1", "Zug")).replace("\tZug\t_", "\tZug\tZug")
    assert Path("more.conllu").read_text("utf-8") == TREEBANK + first

    write("pool.conllu", sentence("old-Fest", "See", tagged=False))
    suggest("pos", "few.conllu", "pool.conllu", label="NOUN")
    Path("pool.conllu").unlink()
    accept("more.conllu")
    assert Path("more.conllu").read_text("utf-8") == TREEBANK + first + tagged_as_noun(sentence("old-Fest-2", "See"))


@pytest.mark.parametrize("train", ["few.conllu", "few.tsv"])
def test_sentences_from_running_text_make_valid_conllu(suggest, accept, write, train):
    write(train, TREEBANK if train == "few.conllu" else "zu\tADP\nFest\tNOUN\n\ndem\tDET\n\n")
    write("raw.txt", "Haus, See\nzum Zug\n")
    suggest("pos", train, "raw.txt", Lemma="x")
    assert accept("more.conllu")["added"]["examples"] == 2
    assert validation_errors("more.conllu") == []
    assert "# text = Haus, See\n" in (text := Path("more.conllu").read_text("utf-8"))
    assert "\tZug\tx\t" in text


@pytest.mark.parametrize("batch", ["batch.conllu", "batch.xlsx"])
def test_a_half_tagged_treebank_is_filled_in_and_its_tags_stay(suggest, accept, write, batch):
    partly = sentence("new", "Zug", tagged=False).replace("der\t_", "der\tDET").replace("Zug\t_\t_", "Zug\t_\tNOUN")
    write("few.conllu", partly + TREEBANK + sentence("extra", "See").replace("DET", "ADP").replace("NOUN", "ADP"))
    suggest("pos", "few.conllu", None, output=batch)
    assert accept("more.conllu", batch=batch)["added"]["examples"] == 1
    assert Path("more.conllu").read_text("utf-8") == Path("few.conllu").read_text("utf-8").replace(
        partly, sentence("new", "Zug")
    )


def test_a_sheet_keeps_its_columns_and_gains_those_of_the_pool_and_the_annotator(suggest, accept):
    save("few.xlsx", [HEADER, *OLD])
    later = datetime.datetime(2021, 1, 2, 3, 4)
    save("pool.xlsx", [["Story", "Source", "Date", "Nr"], ["nice staff", "web", later, 17]])
    suggest("classification", "few.xlsx", "pool.xlsx", *COLUMNS, label="pos", Note="sure")
    expected = [
        [*HEADER, "Source", "Note"],
        *([*row, None, None] for row in OLD),
        [17, later, "nice staff", "pos", "web", "sure"],
    ]
    for _ in range(2):
        assert accept("more.xlsx")["counts"] == {"examples": 3}
        assert values("more.xlsx") == expected
    assert openpyxl.load_workbook("more.xlsx")["Codes"]["A1"].value == "=1+1"
    accept("more.csv")
    assert Path("more.csv").read_text().splitlines()[::3] == [
        "Nr,Date,Story,Mood,Source,Note",
        "17,2021-01-02 03:04:00,nice staff,pos,web,sure",
    ]


def test_a_half_labelled_sheet_is_filled_in_round_by_round(suggest, accept):
    rows = [["Survey"], HEADER, [3, DAY, "nice staff"], *OLD, [4, DAY, "cold soup"]]
    save("few.xlsx", rows)
    suggest("classification", "few.xlsx", None, *COLUMNS, "size=1", label="pos")
    assert accept("more.xlsx")["added"] == {"examples": 1}
    suggest("classification", "more.xlsx", None, label="pos")
    assert accept("more.xlsx")["counts"] == {"examples": 4}
    assert values("more.xlsx") == [["Survey", None, None, None], *([*row, "pos"][:4] for row in rows[1:])]


@pytest.mark.parametrize(
    ("task", "name", "before", "pool", "label", "after"),
    [
        (
            "classification",
            "a.csv",
            "\ufeffid;text;label\r\n1;gut;a\r\n2;ok;\r\n3;mies;b\r\n",
            None,
            "b",
            "\ufeffid;text;label\r\n1;gut;a\r\n2;ok;b\r\n3;mies;b\r\n",
        ),
        (
            "classification",
            "a.jsonl",
            '{"text": "gut", "label": 1, "n": [1]}\n{"text": "mies", "label": 0}\n',
            '{"text": "ok", "n": [2.0]}\n',
            "1",
            '{"text": "ok", "label": 1, "n": [2.0]}\n',
        ),
        (
            "pos",
            "a.csv",
            "sentence,n,word,gloss,tag\n1,1,a,x,DET\n1,2,b,y,NOUN\n2,1,c,z,NOUN\n",
            "sentence,word,gloss\n1,d,v\n1,e,w\n",
            "DET",
            "3,1,d,v,DET\n3,2,e,w,DET\n",
        ),
        (
            "pos",
            "a.jsonl",
            '{"id": 7, "tokens": ["a", "b"], "tags": ["DET", "NOUN"]}\n',
            '{"id": 8, "tokens": ["c", "d"]}\n',
            "DET",
            '{"id": 8, "tags": ["DET", "DET"], "tokens": ["c", "d"]}\n',
        ),
        (
            "ner",
            "a.conll",
            "Ada NNP S-PER\nsings VBZ O\n\nin IN O\n\n",
            "Bo NNP O\nruns VBZ O\n\nBo NNP O\nruns VBZ O\n",
            "O",
            "Ada NNP B-PER\nsings VBZ O\n\nin IN O\n\nBo _ O\nruns _ O\n\n",
        ),
        (
            "normalization",
            "a.tsv",
            "page\toriginal\tmodern\n1r\tvnd\tund\n1r\tvns\t\n1v\tjn\tin\n",
            None,
            "uns",
            "page\toriginal\tmodern\n1r\tvnd\tund\n1r\tvns\tuns\n1v\tjn\tin\n",
        ),
        (
            "normalization",
            "a.conllu",
            sentence("a", "Zug"),
            None,
            "Zug",
            sentence("a", "Zug").replace("\tZug\t_", "\tZug\tZug"),
        ),
    ],
    ids=["csv", "json", "table of tokens", "json of sentences", "column file", "word pairs", "lemmas"],
)
def test_each_layout_is_kept(suggest, accept, write, task, name, before, pool, label, after):
    write(name, before)
    suggest(task, name, pool and write(f"pool-{name}", pool), label=label)
    assert accept(f"more-{name}")["warnings"] == []
    written = Path(f"more-{name}").read_bytes().decode()
    if name.endswith(".jsonl"):
        assert list(map(json.loads, written.splitlines())) == list(map(json.loads, (before + after).splitlines()))
    else:
        assert written in (after, before + after)


@pytest.fixture
def two_batches(suggest, write):
    write("few.csv", "text,label\ngood food,pos\nbad wine,neg\n")
    write("raw.txt", "nice staff\ncold soup\n")
    for name in ("1.xlsx", "2.xlsx"):
        suggest("classification", "few.csv", "raw.txt", "size=1", output=name)


def test_two_commands_at_once_add_both_batches(two_batches, monkeypatch):
    """Each waits for the other just before it writes, which a command that holds the lock does in vain."""
    meeting, write_copy = threading.Barrier(2), accepting.write_copy

    def meet_and_write(*arguments):
        with suppress(threading.BrokenBarrierError):
            meeting.wait(0.5)
        return write_copy(*arguments)

    def run(name):
        request = accepting.Request(Path("few.csv"), Path("more.csv"), {})
        accepting.accept(read_batch(Path(name)), request, Ledger(Path("outputs")))

    monkeypatch.setattr(accepting, "write_copy", meet_and_write)
    threads = [threading.Thread(target=run, args=[name]) for name in ("1.xlsx", "2.xlsx")]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert len(Path("more.csv").read_text().splitlines()) == 5


def test_an_output_that_changes_meanwhile_is_not_replaced(two_batches, accept, monkeypatch, write):
    write_copy = accepting.write_copy
    monkeypatch.setattr(accepting, "write_copy", lambda *given: write("more.csv", "theirs") and write_copy(*given))
    assert "changed meanwhile" in accept("more.csv", batch="1.xlsx")["error"]["message"]
    assert Path("more.csv").read_text() == "theirs"


def test_overwrite_replaces_any_file_but_an_input(two_batches, accept, deeplo, write):
    write("notes.csv", "mine\n")
    write("empty.csv", "")
    assert accept("notes.csv", batch="1.xlsx")["error"]["key"] == "overwrite"
    assert (
        accept("notes.csv", "overwrite=true", batch="1.xlsx")["added"] == accept("empty.csv", batch="1.xlsx")["added"]
    )
    for name in ("few.csv", "1.xlsx"):
        assert accept(name, "overwrite=true", batch="1.xlsx")["error"]["key"] == "output"
    write("raw.csv", "text\nhot tea\n")
    again = ("suggest", "task=classification", "dataset.train=few.csv", "dataset.unlabelled=raw.csv", "--json")
    assert deeplo(*again, "output=2.xlsx").json["error"]["key"] == "overwrite"
    assert deeplo(*again, "output=raw.csv", "overwrite=true").json["error"]["key"] == "output"
    assert deeplo(*again, "output=2.xlsx", "overwrite=true").json["counts"] == {"examples": 1}


@pytest.mark.parametrize("key", ["dataset.label_column", "dataset.text_column"])
@pytest.mark.parametrize("train", ["few.csv", "more.csv"])
def test_a_misspelt_column_is_an_error(two_batches, accept, deeplo, key, train):
    accept("more.csv", batch="1.xlsx")
    keys = (f"dataset.train={train}", f"{key}=lable")
    assert accept("all.csv", *keys, batch="2.xlsx")["error"]["key"] == key
    ran = deeplo("suggest", "task=classification", "dataset.unlabelled=raw.txt", "output=3.xlsx", *keys, "--json")
    assert ran.json["error"]["key"] == key
