import csv
import io
import itertools
import random

import pytest

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.output import original_text
from deeplo.formats.tables.delimited import unquoted_lines
from deeplo.formats.tables.table import read_table
from deeplo.formats.text_file import TextFile

PIECES = ["word", "é", "7", " ", ", ", *",;|\t:\n", '"', "'", '"so"', "it's", "\\", "#"]


def cells(path, **options):
    return [row.cells for row in read_table(path, ReadOptions(**options)).rows()]


def written(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize(("delimiter", "quote"), list(itertools.product(",;\t|: ~", "\"'")))
def test_what_the_csv_module_writes_reads_back_equal(write, delimiter, quote):
    generator = random.Random(delimiter + quote)
    for quoting, ending, header in itertools.product(
        [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ["\n", "\r\n"], [["text", "label"], ["id", "Satz", "Urteil"]] * 2
    ):
        rows = [
            ["".join(generator.sample([*generator.choices(PIECES, k=5), "a"], 6)) for _ in header] for _ in range(12)
        ]
        text = written([header, *rows], delimiter=delimiter, quotechar=quote, quoting=quoting, lineterminator=ending)
        path = write(generator.choice(["a.csv", "a.tsv", "a.txt"]), text)
        rows = [list(map(original_text, row)) for row in rows]  # less an apostrophe that guards a formula
        assert cells(path, delimiter=delimiter, quote=quote) == [header, *rows]
        if delimiter in ",;\t|" or len(header) == 2:
            assert cells(path) == [header, *rows]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_cells_of_many_lines_are_one_row_each(write, delimiter):
    rows = [["body", "kind"], *(["a line; of, verse\n" * 700 + "end", f"k{n}"] for n in range(3))]
    assert cells(write("a.csv", written(rows, delimiter=delimiter))) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;\"Up\" is fun\nb;'one; two'\n", [["a", '"Up" is fun'], ["b", "one; two"]]),
        ('"Up" is fun,a\nplain,b\n', [['"Up" is fun', "a"], ["plain", "b"]]),
        ("'tis so,a\nthe boys' turn,b\n", [["'tis so", "a"], ["the boys' turn", "b"]]),
        ("'Up',a\nplain,b\n", [["'Up'", "a"], ["plain", "b"]]),
        ("good;0,5\nbad;1,5\n", [["good", "0,5"], ["bad", "1,5"]]),
    ],
)
def test_marks_that_only_one_reading_explains(write, text, expected):
    assert cells(write("a.csv", text)) == expected


@pytest.mark.parametrize(
    ("text", "key", "readings"),
    [
        ("a,b;c\nd,e;f\n", "delimiter", {"commas": ["a", "b;c"], ";": ["a,b", "c"]}),
        ('"oh\tpos\nno"\tneg\n', "quote", {"none": ['"oh', "pos"], "double": ["oh\tpos\nno", "neg"]}),
        ('"oh,pos\nno,neg\n', "quote", {"none": ['"oh', "pos"]}),
    ],
)
def test_where_readings_differ_a_key_settles_it(write, text, key, readings):
    with pytest.raises(InputError) as raised:
        cells(path := write("a.csv", text))
    assert raised.value.key == f"dataset.{key}"
    assert {setting: cells(path, **{key: setting})[0] for setting in readings} == readings


@pytest.mark.parametrize("key", ["delimiter", "quote"])
def test_an_unknown_setting_names_its_key(write, key):
    with pytest.raises(InputError) as raised:
        cells(write("a.csv", "a,b\n"), **{key: "wavy"})
    assert raised.value.key == f"dataset.{key}"


@pytest.mark.parametrize("text", ['"\tO\nno\tO\n"\tO', '""""""""""\tO\nno\tO'])
def test_quotation_marks_in_a_column_file_are_tokens(write, text):
    assert [line for _, line in unquoted_lines(TextFile(write("a.tsv", text)))] == text.split("\n")
