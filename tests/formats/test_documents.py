"""Writing into a document changes the edited cells, and nothing else."""

import csv
import datetime
import io
import json
import random
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from deeplo.core.read_options import ReadOptions
from deeplo.formats.documents import Edit, column_document, table_document
from deeplo.formats.tables.table import read_table

PIECES = ["word", "ŋóob", "007", "-1,5", 'say "hi"', "a;b", "a,b", "a|b", "two\nlines", "it's", "1e3", ""]
DAY = datetime.datetime(2021, 3, 4)


def document(path):
    return table_document(read_table(path, ReadOptions()))


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_a_csv_comes_back_as_its_writer_would_write_it_with_the_answers(write, tmp_path, seed):
    rng = random.Random(seed)
    dialect = {
        "delimiter": rng.choice(",;|\t"),
        "lineterminator": rng.choice(["\n", "\r\n"]),
        "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    extension, mark = ".tsv" if dialect["delimiter"] == "\t" else ".csv", "\ufeff" * rng.randrange(2)
    body = [[f"ré{n}", *rng.choices(PIECES, k=2)] if n % 4 else [] for n in range(1, 12)]
    rows = [*[["A title"], []] * rng.randrange(2), ["id", "text", "note"], ["r0", 'a "b"', "c"], *body]
    source, output = write(f"in{extension}", mark + as_csv(rows, **dialect)), tmp_path / f"out{extension}"
    document(source).write(output, [])
    assert output.read_bytes() == source.read_bytes()

    lines = [row.line for row in document(source).table.rows() if len(row.cells) == 3]
    answers = rng.choices(PIECES[:-1], k=len(lines))
    document(source).write(output, [Edit(line, {3: answer}) for line, answer in zip(lines, answers, strict=True)])
    answered = [[*row, answers.pop(0)] if len(row) == 3 else row for row in rows]
    assert output.read_bytes().decode() == mark + as_csv(answered, **dialect)


def test_formulas_stay_text_and_a_last_line_gets_its_end_before_a_new_row(write, tmp_path):
    source = write("in.csv", 'text,n\r\n=1+1,-2\r\n"=A1,x",3\r\n\'=ok,4')
    document(source).write(tmp_path / "out.csv", [Edit(4, {0: "@new", 1: 0.5}, is_new=True)])
    assert (tmp_path / "out.csv").read_bytes() == b"text,n\r\n'=1+1,-2\r\n\"'=A1,x\",3\r\n'=ok,4\r\n'@new,0.5\r\n"
    assert [row.cells[0] for row in document(tmp_path / "out.csv").table.rows()][1:] == ["=1+1", "=A1,x", "=ok", "@new"]


@pytest.mark.parametrize("seed", range(10))
def test_json_keeps_every_field_and_its_type(write, tmp_path, seed):
    rng = random.Random(seed)
    values = [1, 1.5, "1", None, True, [1, {"a": "é"}], {"b": []}, *PIECES]
    objects = [{key: rng.choice(values) for key in rng.sample("abcd", 3)} for _ in range(8)]
    source = write("in.jsonl", "".join(json.dumps(each) + "\n" for each in objects))
    document(source).write(tmp_path / "out.jsonl", [Edit(0, {4: "label"}), *(Edit(n, {4: n}) for n in (2, 8))])
    expected = [each | ({"label": n} if n in (2, 8) else {}) for n, each in enumerate(objects, 1)]
    assert (tmp_path / "out.jsonl").read_text("utf-8").splitlines() == [
        json.dumps(e, ensure_ascii=False) for e in expected
    ]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_column_file_keeps_its_comments_and_has_no_quoting(write, tmp_path, separator):
    text = '# id = 1\n" X O\n=a Y O\n\n@b Z O\n'.replace(" X ", "|X|").replace(" Y ", "|Y|").replace(" Z ", "|Z|")
    source = write("in.conll", text.replace("|", separator))
    column_document(source, None).write(tmp_path / "out.conll", [Edit(3, {2: "B-A"})])
    assert (tmp_path / "out.conll").read_text() == text.replace("Y|O", "Y|B-A").replace("|", separator)


@pytest.fixture
def workbook(tmp_path):
    """With what only Excel writes: a stored result, and a formula that two cells share."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "My data"
    for row in [["text", "day", "n", "twice"], ["good", DAY, 0.25, "=C2*2"], ["bad", DAY, 3, "=C3*2"]]:
        sheet.append(row)
    sheet["A1"].font = sheet["D1"].font = Font(bold=True)
    sheet["C2"].number_format, sheet["A3"].comment = "0%", Comment("unsure", "coder")
    sheet.add_table(Table(displayName="Data", ref="A1:D3"))
    other = book.create_sheet("Sum")
    other["A1"], other["A3"] = "=SUM('My data'!C2:$C$3)&\"C3\"&A3", 1
    (chart := BarChart()).add_data(Reference(sheet, 3, 2, 3, 3))
    other.add_chart(chart)
    book.save(packed := io.BytesIO())
    with zipfile.ZipFile(packed) as old, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<v/>", b"<v></v>").replace(b"<v />", b"<v></v>")
            content = content.replace(b"<f>C2*2</f><v></v>", b'<f t="shared" si="0" ref="D2:D3">C2*2</f><v>0.5</v>')
            new.writestr(name, content.replace(b"<f>C3*2</f><v></v>", b'<f t="shared" si="0"/><v>6</v>'))
    return tmp_path / "in.xlsx"


def test_a_workbook_gains_columns_and_keeps_all_else(workbook, tmp_path):
    edits = [Edit(1, {4: "prediction"}), Edit(2, {4: "=1+1"}), Edit(3, {4: " a\x01 "})]
    document(workbook).write(output := tmp_path / "out.xlsx", edits)
    sheet = openpyxl.load_workbook(output, data_only=True)["My data"]
    assert [cell.value for cell in sheet[2]] == ["good", DAY, 0.25, 0.5, "=1+1"]
    assert (sheet["E2"].data_type, sheet["E2"].number_format, sheet["C2"].number_format) == ("s", "@", "0%")
    assert (sheet["E1"].font.b, sheet.tables["Data"].ref, sheet.tables["Data"].column_names[-1]) == (
        True,
        "A1:E3",
        "prediction",
    )
    assert list(document(output).table.rows())[2].cells[4] == " a\x01 "
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(output) as new:
        assert old.namelist() == new.namelist()
        assert all(old.read(name) == new.read(name) for name in ("xl/charts/chart1.xml", "xl/worksheets/sheet2.xml"))


def test_formulas_and_comments_follow_rows_that_move(workbook, tmp_path):
    edits = [Edit(2, {0: "between"}, is_new=True), Edit(3, {0: "after", 1: DAY}, is_new=True)]
    document(workbook).write(output := tmp_path / "out.xlsx", edits)
    book = openpyxl.load_workbook(output)
    assert list(book["My data"].values)[2:] == [
        ("between", *[None] * 3),
        ("bad", DAY, 3, "=C4*2"),
        ("after", DAY, None, None),
    ]
    assert book["Sum"]["A1"].value == "=SUM('My data'!C2:$C$4)&\"C3\"&A3"
    assert (book["My data"]["A4"].comment.text, book["My data"].tables["Data"].ref) == ("unsure", "A1:D5")


def test_replacing_a_shared_formula_leaves_the_other_cells_theirs(workbook, tmp_path):
    document(workbook).write(output := tmp_path / "out.xlsx", [Edit(2, {3: "pos"})])
    assert [cell.value for cell in openpyxl.load_workbook(output)["My data"]["D"]] == ["twice", "pos", "=C3*2"]


@pytest.mark.parametrize("seed", range(10))
def test_a_sheet_equals_a_list_of_rows_that_had_the_same_edits(tmp_path, seed):
    rng = random.Random(seed)
    values = [DAY, 7, 0.5, True, *PIECES[:-1]]
    rows = [rng.choices(values, k=3) for _ in range(8)]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(source := tmp_path / "in.xlsx")
    edits = [Edit(0, {0: "top"}, is_new=True)] * rng.randrange(2)
    expected = [["top", None, None, None]] * len(edits)
    for line, row in enumerate(rows, 1):
        edits.append(Edit(line, {3: (answer := rng.choice(values))}))
        expected.append([*row, answer])
        for _ in range(rng.randrange(3)):
            edits.append(Edit(line, {1: (new := rng.choice(values))}, is_new=True))
            expected.append([None, new, None, None])
    document(source).write(tmp_path / "out.xlsx", edits)
    assert list(map(list, openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)) == expected
