import csv
import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.header import Headers
from deeplo.formats.tables.layout import find_layout
from deeplo.formats.tables.table import TABLE_EXTENSIONS, read_table
from deeplo.formats.tables.table_output import table_output

SHEET = "xl/worksheets/sheet1.xml"


def cells(path, **options):
    return [row.cells for row in read_table(path, ReadOptions(**options)).rows()]


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return book


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    changed = change(parts[SHEET])
    assert changed != parts[SHEET]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts | {SHEET: changed}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"oh\tpos\nno\tneg\n', [['"oh', "pos"], ["no", "neg"]]),
        ('"Up"\tpos\nno\tneg\n', [['"Up"', "pos"], ["no", "neg"]]),
        ('"a, b"\tpos\nc, d\tneg\n', [['"a, b"', "pos"], ["c, d", "neg"]]),
        ('"\t"\nvnd\tund\n', [['"', '"'], ["vnd", "und"]]),
        ('"a\tb"\nvnd\tund\nſo\tso\n', [['"a', 'b"'], ["vnd", "und"], ["ſo", "so"]]),
        ('"say ""hi"""\tpos\n"a, b"\tneg\n', [['say "hi"', "pos"], ["a, b", "neg"]]),
        ('"two\nlines"\tpos\nno\tneg\n', [["two\nlines", "pos"], ["no", "neg"]]),
        ('"a\tb"\tpos\nno\tneg\n', [["a\tb", "pos"], ["no", "neg"]]),
        ('"a"\t"pos"\n"b"\t"neg"\n', [["a", "pos"], ["b", "neg"]]),
    ],
)
def test_quotation_marks_in_tsv_are_text_unless_a_spreadsheet_wrote_them(write, text, expected):
    assert cells(write("a.tsv", text)) == expected


@pytest.mark.parametrize(
    "text",
    ['"a, b",x\n"c; d, e",y\n', 'a, b;x\n"c; d, e";y\n', "a, b\tx\nc; d, e\ty\n", "a, b|x\nc; d, e|y\n"],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a"])
def test_the_delimiter_comes_from_the_content(write, name, text):
    assert cells(write(name, text)) == [["a, b", "x"], ["c; d, e", "y"]]


def test_spaces_after_a_quotation_mark_are_dropped_only_outside_a_cell(write):
    assert cells(write("a.csv", 'x,"a"  \ny,"""b"" \nc"\n')) == [["x", "a"], ["y", '"b" \nc']]


def test_rows_know_their_lines(write):
    rows = read_table(write("a.csv", 'sep=;\n"a\nb";x\n;\nc;y\n'), ReadOptions()).rows()
    assert list(rows) == [(1, []), (2, ["a\nb", "x"]), (4, []), (5, ["c", "y"])]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "x", "b": 1.0}\n\n{"b": true, "a": null}\n',
        '[\n {\n  "a": "x",\n  "b": 1.0\n },\n {"b": true}\n]',
        '```json\n// made by hand\n{"a": "x", "b": 1.0}\n{"b": true}\n```\n',
    ],
)
def test_json_values_stay_as_typed(write, text):
    assert cells(write("a.txt", text)) == [["a", "b"], ["x", "1.0"], ["", "true"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'a,x\n"b,y\nc,z\n', ":2: A cell starts with a quotation mark"),
        ("a.jsonl", '{"a": 1}\n{"a": 2\n{"a": 3}\n', ":2: This is not valid JSON"),
        ("a.jsonl", '{"a": 1}\n"text"\n', ":2: Each line needs an object"),
        ("a.jsonl", '{"a": "\\ud83d"}\n', ":1: .*half of a character"),
        ("a.jsonl", '{"a": ' + "[" * 100_000, ":1: This is not valid JSON"),
        ("a.csv", "a," * (limits.TABLE_COLUMNS + 1), ":1: .*limit of 16,384 columns"),
        ("a.xlsx", "PK\x03\x04 and no more", "no .xlsx workbook"),
    ],
    ids=range(7),
)
def test_damage_is_reported_with_its_line(write, name, text, message):
    with pytest.raises(InputError, match=message):
        cells(write(name, text))


def test_spreadsheet_cells_are_read_as_typed(tmp_path):
    book = workbook(tmp_path / "a.xlsx", [[1, 1.0, 0.1 + 0.2, True, datetime.date(2020, 1, 2), "NA", "=1+1", 1]])
    book.active["H1"].number_format = "00"
    book.save(tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx") == [["1", "1", "0.3", "TRUE", "2020-01-02", "NA", "=1+1", "01"]]


def test_a_formula_gives_its_stored_result(tmp_path):
    workbook(path := tmp_path / "a.xlsx", [["a", "=1+1"]])
    rewrite(path, lambda xml: xml.replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>"))
    assert cells(path) == [["a", "2"]]


def test_a_sheet_of_notes_is_passed_over_and_named(tmp_path):
    book = workbook(path := tmp_path / "a.xlsx", [["About this file"]])
    book.create_sheet("Data").append(["a", "b"])
    book.save(path)
    assert cells(path) == [["a", "b"]]
    assert "dataset.format=xlsx:Sheet" in read_table(path, ReadOptions()).notices[0].message
    assert cells(path, format="xlsx:Sheet") == [["About this file"]]
    with pytest.raises(InputError, match="Did you mean Data"):
        cells(path, format="xlsx:Datas")


@pytest.mark.parametrize("declared", [b"A1:XFD1048576", b"A1"])
def test_the_size_that_a_sheet_declares_is_ignored(tmp_path, declared):
    workbook(path := tmp_path / "a.xlsx", [["a", "b"], ["c", "d"]])
    rewrite(path, lambda xml: xml.replace(b"A1:B2", declared))
    assert cells(path) == [["a", "b"], ["c", "d"]]


def test_a_workbook_that_expands_too_far_is_refused(tmp_path):
    workbook(path := tmp_path / "a.xlsx", [["a", "b"]])
    rewrite(path, lambda xml: xml + b" " * 20_000_000)
    with pytest.raises(InputError, match="unpacks to 20,0"):
        cells(path)


@pytest.mark.parametrize("far_cell", ["XFD3", "A2000"])
def test_far_off_cells_count_towards_the_limits(tmp_path, monkeypatch, far_cell):
    book = workbook(path := tmp_path / "a.xlsx", [["a", "b"]])
    book.active[far_cell] = "x"
    book.save(path)
    monkeypatch.setattr(limits, "SPREADSHEET_CELLS", 10_000)
    monkeypatch.setattr(limits, "SPREADSHEET_ROWS", 1000)
    with pytest.raises(InputError, match="over the limit"):
        cells(path)


TEXTS = st.text(st.sampled_from("ab ,;|\"'=-@_\n\\{é\u2028\x0b") | st.characters(categories=["L", "S"]), max_size=8)
CELLS = (TEXTS.map(str.strip) | st.sampled_from(["=1+1", "'=1", "_x000A_", "01", "null", "a\tb"])).filter(bool)


@pytest.mark.parametrize("extension", TABLE_EXTENSIONS)
@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=1, max_size=4))
@example(rows=[["a", "=1+1"], ['"', "'"]])
def test_writing_then_reading_is_the_identity(tmp_path, extension, rows):
    with table_output(path := tmp_path / f"a{extension}", ["text", "label"]) as write_row:
        for row in rows:
            write_row(row)
    assert cells(path) == [["text", "label"], *rows]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    row = ["=1+1", "@SUM(A1)", "-1", "-", "007"]
    for name in ("a.csv", "a.xlsx"):
        with table_output(tmp_path / name, list("abcde")) as write_row:
            write_row(row)
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1] == ["'=1+1", "'@SUM(A1)", *row[2:]]
    written = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in written] == [(text, "s") for text in row]


def test_a_text_too_long_for_a_cell_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="at most 32,767"), table_output(tmp_path / "a.xlsx", ["a"]) as write_row:
        write_row(["x" * 40_000])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["1,vnd,und\n2,ſo,so\n3,a,a\n", "Pairs\nNew,Old\nund,vnd\nso,ſo\na,a\n"])
def test_where_labels_are_no_classes_the_input_comes_first_unless_headers_say(write, text):
    table = read_table(write("a.csv", text), ReadOptions())
    pairs = find_layout(table, ReadOptions(), Headers(["old"], ["new"])).pairs()
    assert [pair[1:3] for pair in pairs] == [("vnd", "und"), ("ſo", "so"), ("a", "a")]
