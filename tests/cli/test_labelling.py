"""`suggest` and `accept`, with an annotator who edits the batch as people and spreadsheets do."""

import csv
import random
import shutil
from pathlib import Path

import openpyxl
import pytest

from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named

AWKWARD = ["=1+1", "007", "1-2", "TRUE", "=", "'5", "-ish", '"', "#", "ŋóob", "1e3", "'=x"]
SENTENCES = [["the", "dog", "runs"], ["a", "cat"], AWKWARD, ["birds", "sing", "songs", "."]]
SUGGEST = ("suggest", "task=pos", "dataset.train=few.tsv", "dataset.unlabelled=raw.txt", "dataset.tokenize=spaces")
FEW = "the\tDET\ncat\tNOUN\nruns\tVERB\n\nsome\tDET\ndogs\tNOUN\n7\t007\n\n"


@pytest.fixture(autouse=True)
def files(write):
    write("few.tsv", FEW)
    write("raw.txt", "".join(" ".join(words) + "\n" for words in [*SENTENCES, SENTENCES[0], ["the", "cat", "runs"]]))


def rows_of(path):
    if path.endswith(".xlsx"):
        header, *rows = openpyxl.load_workbook(path).active.values
    else:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
    return [dict(zip(header, row, strict=True)) for row in rows]


def save(rows, path):
    """As another program would: only the cells survive."""
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.endswith(".csv"):
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            return csv.writer(file, delimiter=";").writerows(table)
    workbook = openpyxl.Workbook()
    for row in table:
        workbook.active.append(row)
    for cell in (cell for row in workbook.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    return workbook.save(path)


def checked(rows, **changes):
    return [row | {"checked": "x"} | changes for row in rows]


def labelled(path="more.tsv", task="pos"):
    return [(each.input, each.label) for each in task_named(task).read(Path(path), ReadOptions(), "train").examples]


@pytest.fixture
def batch(deeplo):
    ran = deeplo(*SUGGEST, "output=batch.xlsx")
    assert ran.status == 0, ran.err
    return rows_of("batch.xlsx")


@pytest.fixture
def accept(deeplo):
    def accept(rows, *arguments, name="back.xlsx"):
        save(rows, name)
        return deeplo("accept", f"input={name}", "output=more.tsv", "--json", *arguments)

    return accept


def test_a_sheet_has_text_cells_guesses_doubts_and_a_menu(batch):
    workbook = openpyxl.load_workbook("batch.xlsx")
    assert sorted(row["token"] for row in batch) == sorted(word for words in SENTENCES for word in words)
    assert {(cell.data_type, cell.number_format) for cell in (*workbook.active["B"], *workbook.active["C"])} == {
        ("s", "@")
    }
    by_token = {row["token"]: row for row in batch}
    assert (by_token["the"]["label"], by_token["the"]["doubtful"], by_token["ŋóob"]["doubtful"]) == ("DET", None, "?")
    (menu,) = workbook.active.data_validations.dataValidation
    assert (menu.formula1, str(menu.sqref)) == ("labels!$A$1:$A$4", f"C2:C{len(batch) + 1}")
    assert [cell.value for cell in workbook["labels"]["A"]] == ["007", "DET", "NOUN", "VERB"]


@pytest.mark.parametrize("back", ["back.xlsx", "back.csv"])
@pytest.mark.parametrize("sent", ["batch.xlsx", "batch.csv"])
def test_no_token_changes_through_sorting_and_either_format(deeplo, accept, sent, back):
    deeplo(*SUGGEST, f"output={sent}")
    rows = checked(rows_of(sent), label="'007" if sent.endswith(".csv") else "007")
    random.Random(0).shuffle(rows)
    assert accept(rows, name=back).json["added"] == {"examples": 4, "tokens": 21}
    assert labelled()[:2] == labelled("few.tsv")
    assert sorted(labelled()[2:]) == sorted((tuple(words), ("007",) * len(words)) for words in SENTENCES)
    assert Path("few.tsv").read_text() == FEW


def test_csv_hides_from_a_spreadsheet_what_it_would_convert(deeplo):
    deeplo(*SUGGEST, "output=batch.csv")
    assert Path("batch.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert {"'=1+1", "'007", "'1-2", "'TRUE", "'=", "'1e3", "dog"} <= {row["token"] for row in rows_of("batch.csv")}


def test_csv_that_was_opened_in_the_wrong_encoding(deeplo, write):
    deeplo(*SUGGEST, "output=batch.csv")
    save(checked(rows_of("batch.csv")), "back.csv")
    write("back.csv", (b"\xef\xbb\xbf" + Path("back.csv").read_bytes()).decode("cp1252", "ignore"))
    assert deeplo("accept", "input=back.csv", "output=more.tsv").status == 0
    assert tuple(AWKWARD) in dict(labelled())


def test_only_confirmed_sentences_are_taken_and_the_rest_can_follow(batch, accept):
    assert accept(batch).json["added"]["examples"] == 0
    other = {row["token"]: "VERB" if row["label"] == "NOUN" else "NOUN" for row in batch}
    edits = {
        "a": {"checked": "Yes "},
        "cat": {"label": other["cat"], "checked": "x"},
        "the": {"checked": "x"},
        "dog": {"checked": "x"},
    }
    half = [row | edits.get(row["token"], {}) for row in batch]
    first = accept(half).json
    assert (first["added"]["examples"], first["unfinished"]) == (1, 3)
    assert "'runs' is not checked" in first["warnings"][0]
    assert (labelled()[2][0], labelled()[2][1][1]) == (("a", "cat"), other["cat"])

    assert accept(checked(half)).json["added"]["examples"] == 3
    before = Path("more.tsv").read_bytes()
    assert accept(checked(half)).json["added"]["examples"] == 0
    assert Path("more.tsv").read_bytes() == before


def test_a_later_correction_replaces_what_was_accepted(batch, accept):
    accept(checked(batch, label="NOUN"))
    again = accept([row | {"label": "VERB"} if row["token"] == "a" else row for row in checked(batch, label="NOUN")])
    assert (again.json["corrected"], again.json["counts"]["examples"]) == (1, 6)
    assert again.json["warnings"][0].endswith("'a' was NOUN, and is now VERB.")
    unchecked = accept(batch).json
    assert (unchecked["unfinished"], "stay as they were: 4" in unchecked["warnings"][0]) == (0, True)
    assert (("a", "cat"), ("VERB", "NOUN")) in labelled()


def test_labels_that_slipped_are_not_taken_for_corrections(batch, accept):
    ran = accept([row | {"label": "VERB" if row["label"] == "NOUN" else "NOUN"} for row in batch]).json
    assert (ran["added"]["examples"], len(ran["warnings"])) == (0, 4)


def test_fixes_to_the_original_are_taken_over(batch, accept, write):
    accept(checked(batch))
    accepted = labelled()[2:]
    write("few.tsv", FEW.replace("some", "sum").replace("runs\tVERB", "runs\tNOUN") + "go\tVERB\n\n")
    accept(checked(batch[:1], checked=""))
    assert labelled() == [*labelled("few.tsv"), *accepted]


def test_another_projects_file_is_not_merged(deeplo, batch, accept, write):
    accept(checked(batch))
    write("other.tsv", "le\tDET\nchat\tNOUN\n\n")
    write("french.txt", "un chien\n")
    suggested = deeplo(*SUGGEST, "dataset.train=other.tsv", "dataset.unlabelled=french.txt", "output=french.xlsx")
    assert "output=other-more.tsv" in suggested.out
    assert "Name another file as output" in accept(checked(rows_of("french.xlsx"))).err


def test_nothing_accepted_is_left_behind_in_silence(deeplo, accept, write):
    deeplo(*SUGGEST, "size=3", "output=1.xlsx")
    accept(checked(rows_of("1.xlsx")))
    assert "from earlier batches (1)" in deeplo(*SUGGEST, "output=2.xlsx").err
    second = checked(rows_of("2.xlsx"))
    write("more.tsv", Path("more.tsv").read_text().replace("some", "sum"))
    assert "give dataset.train=more.tsv and a new name" in accept(second).err
    assert "from earlier batches (1)" in accept(second, "output=less.tsv").err
    ran = accept(second, "dataset.train=more.tsv", "output=all.tsv").json
    assert (ran["counts"]["examples"], ran["warnings"]) == (6, [])


def test_accept_works_from_another_folder(batch, accept, monkeypatch):
    accept(checked(row for row in batch if row["sentence"] == 1))
    Path("inbox").mkdir()
    monkeypatch.chdir("inbox")
    assert accept(checked(batch), "output=../more.tsv").json["counts"]["examples"] == 6


def test_it_says_which_keys_read_the_new_file(deeplo, accept):
    deeplo(*SUGGEST, "dataset.label_column=2", "output=batch.xlsx")
    rows = checked(rows_of("batch.xlsx"))
    assert "dataset.train=more.tsv dataset.label_column=2." in accept(rows).err
    assert "dataset.train=more.jsonl, without dataset.label_column" in accept(rows, "output=more.jsonl").err


def test_a_sentence_that_lost_a_row_is_left_out(batch, accept):
    ran = accept(checked(row for row in batch if row["token"] not in ("songs", "a", "cat")))
    assert sorted(words for words, _ in labelled()[2:]) == sorted([tuple(AWKWARD), ("the", "dog", "runs")])
    assert len(ran.json["warnings"]) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "nuon"}, "'nuon' is not one of the labels. Did you mean NOUN?"),
        ({"label": None}, "has no label"),
        ({"token": 7}, "'7' is not the text that was suggested"),
        ({"checked": "maybe"}, "'maybe' under checked is unclear"),
        ({"label": "nuon", "checked": ""}, "'nuon' is not one of the labels"),
    ],
    ids=["mistyped", "empty", "converted", "unclear", "mistyped and not checked"],
)
def test_every_wrong_row_is_named_and_nothing_is_written(batch, accept, change, message):
    ran = accept([row | change if number in (3, 8) else row for number, row in enumerate(checked(batch), 2)])
    assert (ran.status, ran.json["error"]["file"], ran.json["error"]["line"]) == (2, "back.xlsx", 3)
    assert message in ran.err
    assert "back.xlsx:8: " in ran.err
    assert not Path("more.tsv").exists()


def test_an_added_row_is_refused(batch, accept):
    rows = checked(batch)
    assert "back.xlsx:2: This row has no id" in accept([rows[0] | {list(rows[0])[-1]: ""}, *rows]).err


def test_a_new_label_must_be_named(batch, accept):
    assert accept(checked(batch, label="X"), "new_labels=[X, SYM]").status == 0
    assert labelled()[-1][1][0] == "X"


def test_nothing_is_suggested_twice_and_rounds_add_up(deeplo, accept):
    seen = []
    for size in (5, 4, 12):
        train = ["dataset.train=more.tsv"] if size == 12 else []
        assert deeplo(*SUGGEST, *train, f"size={size}", f"output={size}.xlsx").status == 0
        seen += [row["token"] for row in rows_of(f"{size}.xlsx")]
        if size != 5:  # the first batch stays out with its annotator
            accept(checked(rows_of(f"{size}.xlsx")))
    accept(checked(rows_of("5.xlsx")))
    assert len(seen) > 12
    assert all(seen.count(word) == 1 for word in seen)
    assert sorted(word for words, _ in labelled()[2:] for word in words) == sorted(seen)
    deeplo(*SUGGEST, "output=rest.xlsx")
    assert "suggested already" in deeplo(*SUGGEST, "output=none.xlsx").err


def test_neither_command_overwrites_anybodys_work(deeplo, batch, accept, write):
    assert "may hold work" in deeplo(*SUGGEST, "output=batch.xlsx").err
    accept(batch, "output=copy.tsv")
    assert Path("copy.tsv").read_text() == FEW
    assert "never rewritten" in accept(checked(batch), "output=few.tsv").err
    write("more.tsv", "my notes\n")
    assert "never rewritten" in accept(checked(batch)).err
    assert (Path("few.tsv").read_text(), Path("more.tsv").read_text()) == (FEW, "my notes\n")


def test_a_batch_finds_its_labelled_file_after_a_move(batch, accept):
    Path("inbox").mkdir()
    assert accept(checked(batch), name="inbox/back.xlsx").json["counts"]["examples"] == 6
    Path("moved").mkdir()
    shutil.move("few.tsv", "moved")
    assert accept(checked(batch), "output=second.tsv", name="moved/back.xlsx").json["counts"]["examples"] == 6
    assert "dataset.train=FILE" in accept(checked(batch), "output=third.tsv").err
    assert accept(checked(batch), "output=third.tsv", "dataset.train=moved/few.tsv").status == 0


def test_a_format_that_would_alter_a_token_is_refused(deeplo, accept, write):
    write("raw.jsonl", '{"tokens": ["New York", "sleeps"]}\n')
    deeplo(*SUGGEST, "dataset.unlabelled=raw.jsonl", "output=batch.xlsx")
    assert accept(checked(rows_of("batch.xlsx")), "output=more.txt").status == 2
    assert not Path("more.txt").exists()


def test_entities_in_conllu_are_confirmed_by_sentence(deeplo, write):
    write("few.tsv", "Ada\tB-PER\nsings\tO\n\nin\tO\nOslo\tB-LOC\n\n")
    deeplo(*SUGGEST, "task=ner", "model=majority", "output=batch.conllu")
    blocks = Path("batch.conllu").read_text().split("\n\n")
    (block,) = (block for block in blocks if "\tbirds\t" in block)
    write("back.conllu", block.replace("# checked = no", "# checked = yes").replace("NER=O", "NER=I-LOC", 2) + "\n")
    assert deeplo("accept", "input=batch.conllu", "output=more.tsv", "--json").json["added"]["examples"] == 0
    assert "Write B-LOC" in deeplo("accept", "input=back.conllu", "output=more.tsv").err
    write("back.conllu", Path("back.conllu").read_text().replace("I-LOC", "B-LOC", 1))
    deeplo("accept", "input=back.conllu", "output=more.tsv")
    assert labelled(task="ner")[2:] == [(("birds", "sing", "songs", "."), ("B-LOC", "I-LOC", "O", "O"))]


def test_texts(deeplo, accept, write):
    write("few.csv", "note,text,label\nx,good food,pos\ny,bad food,neg\n")
    write("raw.csv", 'text\n"=good, and\nso on"\nbad food\n007\n')
    deeplo("suggest", "task=classification", "dataset.train=few.csv", "dataset.unlabelled=raw.csv", "output=batch.csv")
    accept(checked(rows_of("batch.csv"), label="pos"))
    assert sorted(labelled(task="classification")[2:]) == [("007", "pos"), ("=good, and\nso on", "pos")]


def test_words_come_once_with_their_context_and_take_any_label(deeplo, accept, write):
    write("few.tsv", "vnd\tund\nvns\tuns\n")
    write("raw.txt", "vnd vnser haus\nvnser vns\n")
    deeplo(*SUGGEST, "task=normalization", "model=lookup", "output=batch.xlsx")
    rows = rows_of("batch.xlsx")
    assert sorted(list(row.values())[-2] for row in rows) == ["vnd [vnser] haus", "vnd vnser [haus]"]
    assert "letters were lost" in accept(checked(rows, label="h?us")).err
    accept([row | {"label": "unser", "checked": "x"} if row["word"] == "vnser" else row for row in rows])
    assert labelled(task="normalization") == [("vnd", "und"), ("vns", "uns"), ("vnser", "unser")]


def test_the_first_format_stays_readable(deeplo, write):
    origin = '{""format"": 1, ""task"": ""pos"", ""train"": [""few.tsv""], ""sha256"": """", ""options"": {}}'
    text = f'token,label,checked,"id; deeplo_batch = {origin}"\ncat,NOUN,x,k0123456789abcdef.1.1.77af77.000000\n'
    write("old.csv", text)
    deeplo("accept", "input=old.csv", "output=more.tsv")
    assert labelled()[2:] == [(("cat",), ("NOUN",))]
    write("new.csv", text.replace(": 1,", ": 2,"))
    assert "Another version" in deeplo("accept", "input=new.csv", "output=more.tsv").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*SUGGEST, "output=batch.docx"), "Use one of: .xlsx, .csv, .conllu"),
        ((*SUGGEST, "output=batch.xlsx", "size=1"), "Raise size"),
        ((*SUGGEST, "output=batch.xlsx", "size=0"), "size must be at least 1"),
        ((*SUGGEST, "output=batch.xlsx", "query=entropie"), "Did you mean entropy"),
        ((*SUGGEST, "output=batch.xlsx", "dataset.size=5"), "Drop dataset.size"),
        ((*SUGGEST[:3], "output=batch.xlsx", "task=srl"), "no batches for task=srl"),
        ((*SUGGEST, "output=batch.xlsx", "dry_run=true"), "no use for dry_run"),
        ((*SUGGEST, "output=batch.xlsx", "--cfg", "job"), "Leave out the flag, or the word suggest"),
        ((*SUGGEST[:3], "output=batch.xlsx"), "Give both of your files"),
        (("accept", "input=few.tsv", "output=more.tsv"), "no batch from `deeplo suggest`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_commands(deeplo, arguments, message):
    ran = deeplo(*arguments)
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_a_csv_is_saved_as_the_labelled_file_was(deeplo, write):
    write("few.csv", "word;tag\n" + FEW.replace("\t", ";").replace("cat", "Bär"), "utf-8-sig")
    assert deeplo(*(each.replace("few.tsv", "few.csv") for each in SUGGEST), "output=batch.xlsx").status == 0
    save(checked(rows_of("batch.xlsx")), "batch.xlsx")
    for _ in range(2):
        assert deeplo("accept", "input=batch.xlsx", "output=more.csv").status == 0
    assert Path("more.csv").read_text("utf-8").startswith("\ufeffword;tag\nthe;DET\nBär;NOUN\n")
    assert tuple(AWKWARD) in dict(labelled("more.csv"))


def test_a_csv_batch_has_the_delimiter_of_train(deeplo, write):
    write("few.csv", "token;tag\n" + FEW.replace("\t", ";"))
    deeplo(*SUGGEST, "dataset.train=few.csv", "output=batch.csv")
    text = Path("batch.csv").read_text("utf-8-sig")
    assert text.startswith("sentence;token;label;checked")
    header, *rows = csv.reader(text.splitlines(), delimiter=";")
    save(checked(dict(zip(header, row, strict=True)) for row in rows), "batch.csv")
    assert deeplo("accept", "input=batch.csv", "output=more.tsv", "--json").json["added"]["examples"] == len(SENTENCES)
