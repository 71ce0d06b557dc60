import csv
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.tasks.classification.task import Classification
from deeplo.tasks.labels import class_key

TASK = Classification()
PAIRS = [("cheap, good café", "pos"), ("far too slow", "neg"), ("a lovely day", "pos"), ("never again", "neg")]


def read(path, **options):
    return TASK.read(path, ReadOptions(**options), "train")


def pairs_in(path, **options):
    return [(example.input, example.label) for example in read(path, **options).examples]


def lines(template, head=""):
    rows = (template.format(text=text, label=label, n=n) for n, (text, label) in enumerate(PAIRS))
    return head + "\n".join(rows) + "\n"


def by_length(examples):
    return (Prediction("long" if len(example.input) > 2 else "short", 0.75) for example in examples)


def annotate(source, name, **options):
    TASK.annotate(by_length, source, output := source.with_name(name), ReadOptions(**options))
    return output


@pytest.mark.parametrize(
    "content",
    [
        lines("{text}\t{label}"),
        lines("{label}\t{text}"),
        lines('"{text}",{label}', "text,label\n"),
        lines('{label}, "{text}"', "LABEL, Text\n"),
        lines("{text};{label} \n;", "Reviews of 2020;\n\nText;LABEL\n"),
        lines("{text};{label}", "Exported;2020-01-02\ntext;label\n"),
        lines("{text};{label};;", "text;label;;\n"),
        lines("{text};{label}\ntext;label", "text;label\n"),
        lines("{text};{label}", "Satz;Urteil\n"),
        lines("{text};{label}", "review;stars\n"),
        lines("{n};{text};{label}", ";text;label\n"),
        lines("{n};{label};{text}"),
        lines("{n};{label};{text}", "Nr;Urteil;Satz\n"),
        lines('{{"id": {n}, "label": "{label}", "text": "{text}"}}'),
        lines('{{"Urteil": "{label}", "Satz": "{text}"}}'),
        lines("{text}\t{label}", "text\tlabel\n").replace("\n", "\r\n").encode("utf-16"),
        lines("{text};{label}", "text;label\n").encode("utf-8-sig"),
        lines("{text};{label}").encode("utf-16"),
        unicodedata.normalize("NFD", lines("{text}\t{label}")),
    ],
    ids=range(19),
)
def test_files_as_people_save_them(write, content):
    assert pairs_in(write("a.csv", content)) == PAIRS


def test_a_workbook_with_a_title_a_margin_and_the_label_first(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Reviews"], [], [None, "LABEL", "Text"], *([None, label, text] for text, label in PAIRS)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert pairs_in(tmp_path / "a.xlsx") == PAIRS
    assert [example.line for example in read(tmp_path / "a.xlsx").examples] == [4, 5, 6, 7]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("null,NA\nnan,None\n", [("null", "NA"), ("nan", "None")]),
        ("text,label\nnull,NA\nnan,None\n", [("null", "NA"), ("nan", "None")]),
        ("a,01\nb,1\n", [("a", "01"), ("b", "1")]),
        ('"oh\tpos\nno\tneg\n', [('"oh', "pos"), ("no", "neg")]),
        ('"cheap, good",pos\n"two\nlines",neg\n', [("cheap, good", "pos"), ("two\nlines", "neg")]),
        ("positive\tok\nnegative\tmeh\n", [("ok", "positive"), ("meh", "negative")]),
        ("ſo\u0085ſo\t1\n#1\t0\n", [("ſo\u0085ſo", "1"), ("#1", "0")]),
        ("好吃\tpraise\n难吃\tblame\n很好\tpraise\n", [("好吃", "praise"), ("难吃", "blame"), ("很好", "praise")]),
        ("text\tpos\nmore text\tpos\n", [("text", "pos"), ("more text", "pos")]),
    ],
)
def test_cells_are_strings_as_typed(write, text, expected):
    assert pairs_in(write("a.txt", text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pos\tgood\nneg bad\n", ":2: .*lacks a column"),
        ("good\tpos\nbad\n", ":2: .*lacks a column"),
        ("bad\ngood\tpos\nfine\tpos\n", ":1: .*lacks a column"),
        ("text,label\n,neg\ngood,pos\n", ":2: This row has no text"),
        ("text,label\nbad,\ngood,\n", "No row has a label"),
        ("good,pos\ncheap, good,pos\nbad,neg\n", ":2: This row has 3 columns"),
        ("a good day,x,p\na bad day,y,q\nno day,x,q\n", "dataset.label_column=2 for 'x'; dataset.label_column=3"),
        ("id,label\n1,pos\n2,neg\n", "No column holds text"),
        ("day,label\n2020-01-02,pos\n2020-01-03,neg\n", "No column holds text"),
        ("no,text\n1,a b\n2,c d\n3,e f\n", "no column of labels"),
        ("Awful,odd\na b,x\nc d,x\ne f,y\ng h,y\n", ":1: .*dataset.header"),
        ("one text\nanother text\n", "no column of labels"),
        ('{"text": "a", "label": "x"}\n{"text": "b", "label": ["x", "y"]}\n', ":2: .*several labels"),
        ("text,label\n", "no example"),
        ("", "no example"),
    ],
)
def test_what_cannot_be_read_is_an_error_with_its_place(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("a.csv", text))


def test_keys_settle_the_columns(write):
    path = write("a.csv", "Titel,Inhalt,Fach,Note\nx,a b,p,1\ny,c d,q,2\n")
    assert pairs_in(path, text_column="titel", label_column="Note") == [("x", "1"), ("y", "2")]
    assert pairs_in(path, text_column=2, label_column=3)[0] == ("Inhalt", "Fach")
    with pytest.raises(InputError, match="Did you mean note"):
        read(path, text_column="titel", label_column="Noten")


@pytest.mark.parametrize(
    ("text", "key", "settings"),
    [
        (lines("{text};{label}", "Wie war es?;Urteil der Gruppe\n"), "header", {"header": True}),
        (lines("{text};{label}", "an early one;pos\ntext;label\n"), "header", {"header": 2}),
        (lines("{label};a title of part no. {n};{text}"), "text_column", {"text_column": 3}),
        (lines("{text};said in room {n};{label}", "Review;Comment;Label\n"), "text_column", {"text_column": "review"}),
        (lines("food;{text};{label}", "Topic;Text;Sentiment\n"), "label_column", {"label_column": "sentiment"}),
        (lines("{text};{label};pos", "text;label;prediction\n"), "label_column", {"label_column": "label"}),
        (lines("{text};{label};pos", "text;Urteil;prediction\n"), "label_column", {"label_column": "Urteil"}),
        (lines("{text};{label};", "Satz;A;B\n").replace("g;", "g;odd", 1), "label_column", {"label_column": "A"}),
    ],
    ids=range(8),
)
def test_a_doubt_stops_with_the_key_that_settles_it(write, text, key, settings):
    with pytest.raises(InputError) as raised:
        read(path := write("a.csv", text))
    assert raised.value.key == f"dataset.{key}"
    assert pairs_in(path, **settings) == PAIRS


def test_labels_that_never_recur_are_from_the_wrong_column(write):
    with pytest.raises(InputError, match="40 different labels"):
        read(write("a.csv", "".join(f"text number {n}\tx{n}\n" for n in range(40))))


@pytest.mark.parametrize(
    "total", ["Total;4", "SUMME:;4", "Total rows;4 rows", "Total;4\nMean;2.5", "Total;=COUNTA(B2:B5)"]
)
def test_a_row_of_totals_is_no_example(write, total):
    path = write("a.csv", lines("{text};{label}", "text;label\n") + total)
    assert (pairs_in(path), read(path).unlabelled, read(path).notices[0].line) == (PAIRS, (), 6)


def test_the_word_total_can_be_a_text(write):
    assert pairs_in(write("a.csv", "text,label\ngood,1\nbad,0\nTotal,1\n"))[-1] == ("Total", "1")
    assert pairs_in(write("a.csv", "text,label\ngood,5\nfine,4\nTotal junk,1\n"))[-1] == ("Total junk", "1")


@pytest.mark.parametrize("reader", [TASK.read, TASK.read_unlabelled])
def test_a_misspelt_column_is_an_error(write, reader):
    path = write("a.csv", lines("{text};{label}", "text;verdict\n"))
    for key, name in (("label_column", "verdikt"), ("text_column", "txet")):
        with pytest.raises(InputError) as raised:
            reader(path, ReadOptions(**{key: name}), "train")
        assert raised.value.key == f"dataset.{key}"


def test_the_sheet_with_the_labels_is_read_and_two_such_sheets_are_an_error(tmp_path):
    book = openpyxl.Workbook()
    for row in [["text", "label"], *([f"text {n}"] for n in range(30))]:
        book.active.append(row)
    for title in ("Ana", "Bo"):
        sheet = book.create_sheet(title)
        for row in [("text", "label"), *PAIRS]:
            sheet.append(row)
        book.save(tmp_path / f"{title}.xlsx")
    assert pairs_in(tmp_path / "Ana.xlsx") == PAIRS
    with pytest.raises(InputError, match=r"xlsx:Ana or dataset\.format=xlsx:Bo"):
        read(tmp_path / "Bo.xlsx")
    assert pairs_in(tmp_path / "Bo.xlsx", format="xlsx:Bo") == PAIRS


@pytest.mark.parametrize(
    ("name", "blank"),
    [
        *(("a.jsonl", value) for value in ("NaN", "null", '""', "[]", '"#N/A"')),
        *(("a.csv", value) for value in ("", " ", "#N/A", "#REF!", "#WERT!", "#¡VALOR!", "#N/D", "#ЗНАЧ!", "Err:502")),
        *(("a.xlsx", value) for value in (None, "#N/A", "=VLOOKUP(A6,C:D,2,0)")),
    ],
)
def test_a_missing_label_makes_unlabelled_text(write, tmp_path, name, blank):
    if name == "a.xlsx":
        book = openpyxl.Workbook()
        for row in [("text", "label"), *PAIRS, ("not yet", blank)]:
            book.active.append(row)
        book.save(tmp_path / name)
    elif name == "a.csv":
        write(name, lines("{text};{label}", "text;label\n") + f"not yet;{blank}\n")
    else:
        write(name, lines('{{"text": "{text}", "label": "{label}"}}') + f'{{"text": "not yet", "label": {blank}}}')
    corpus = read(tmp_path / name)
    assert (pairs_in(tmp_path / name), [example.input for example in corpus.unlabelled]) == (PAIRS, ["not yet"])
    assert "1 row has no label" in corpus.notices[0].message


def test_the_limit_on_classes(write, monkeypatch):
    monkeypatch.setattr(limits, "DISTINCT_CLASSES", 1)
    with pytest.raises(InputError, match="2 different labels"):
        read(write("a.tsv", lines("{text}\t{label}")))


def test_plain_text_gives_a_line_for_each_line_in_the_inputs_spelling(write):
    source = write("in.txt", 'hi\n\n"cafe\u0301, then\n')
    assert annotate(source, "out.txt").read_text() == "short\n\nlong\n"
    rows = [json.loads(line) for line in annotate(source, "out.jsonl").read_text().splitlines()]
    assert [row["input"] for row in rows] == ["hi", "", '"cafe\u0301, then']
    assert rows[0] == {"input": "hi", "prediction": "short", "confidence": 0.75}


def test_tables_keep_their_other_columns(write):
    source = write("in.csv", "id;Text;prediction\n007;=1+1;old\n;;\n008;;x\n")
    expected = [["id", "Text", "prediction", "new_prediction", "confidence"], ["007", "'=1+1", "old", "long", "0,75"]]
    with annotate(source, "out.csv").open(newline="", encoding="utf-8-sig") as file:
        assert list(csv.reader(file, delimiter=";")) == [*expected, [""] * 5, ["008", "", "x", "", ""]]
    sheet = openpyxl.load_workbook(annotate(source, "out.xlsx")).active
    assert [cell.value for cell in sheet[2]] == ["007", "=1+1", "old", "long", 0.75]
    assert sheet["B2"].data_type == "s"


@pytest.mark.parametrize("text", ['text\n"yes, we can"\n"no, no"\n', "text\nyes, we can\nno, no\n"])
def test_a_single_column_is_not_split_at_its_commas(write, text):
    examples = TASK.read_unlabelled(write("in.csv", text), ReadOptions(), "pool").examples
    assert [example.input for example in examples] == ["yes, we can", "no, no"]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_predictions_can_be_trained_on(write, name):
    output = annotate(write("in.txt", 'hi\n-"so", yes\n'), name)
    assert pairs_in(output) == [("hi", "short"), ('-"so", yes', "long")]


def test_prediction_streams(write, capsys):
    def predict(examples):
        for number, _ in enumerate(examples):
            assert capsys.readouterr().out == ("x\n" if number else "")
            yield Prediction("x", 1.0)

    assert TASK.annotate(predict, write("in.txt", "a\nb\nc\n"), None, ReadOptions()).counts == {"examples": 3}


PIECES = [*'\t\n\r,;"{}[]: 1a', "text", "label", '"text"', "é", "sep=", "\ufeff"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
@given(content=st.binary(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_bytes_give_examples_or_an_input_error(write, name, content):
    for reader in (TASK.read, TASK.read_unlabelled):
        try:
            examples = reader(write(name, content), ReadOptions(), "train").examples
        except InputError:
            continue
        assert examples
        assert all(example.input and all(example.labels.values()) for example in examples)


ANSWERS = [(f"{text} in week {n}", label) for n in range(2) for text, label in PAIRS]


def survey(head, template):
    return head + "".join(template.format(text=t, label=label, n=n) + "\n" for n, (t, label) in enumerate(ANSWERS, 1))


@pytest.mark.parametrize(
    ("head", "template"),
    [
        ("Zeit;Erlebnis;Urteil\n", "2024/03/0{n} 9:00:00 AM GMT+1;{text};{label}"),
        ("Erlebnis;Urteil\n", "{text};{label}"),
        ("0;1\n", "{text};{label}"),
        ("Respondent;Question;Answer;Label\n", "{n};How was it?;{text};{label}"),
        ("ResponseId;Q1;Urteil\nResponse ID;How was it?;Urteil\n", "R_{n};{text};{label}"),
        ('ResponseId;Q1;Code\nResponse ID;Why?;Code\n"{""ImportId"":""a""}";b;c\n', "R_{n};{text};{label}"),
    ],
    ids=range(6),
)
def test_survey_exports(write, head, template):
    assert pairs_in(write("a.csv", survey(head, template))) == ANSWERS


def test_timestamps_are_not_the_texts_to_label(write):
    path = write("a.csv", "Zeit,Antwort\n2024-03-01 10:00:00,good\n2024-03-02 10:00:00,bad\n2024-03-03 10:00:00,ok\n")
    assert [example.input for example in TASK.read_unlabelled(path, ReadOptions(), "").examples] == [
        "good",
        "bad",
        "ok",
    ]


def test_a_web_page_named_as_a_workbook_is_refused(write):
    with pytest.raises(InputError, match="web page"):
        Classification().read(
            write("export.xls", "<table><tr><td>good, cheap</td></tr></table>"), ReadOptions(), "train"
        )


@pytest.mark.parametrize("text", ["good, cheap\nslow, dear\n", "good,cheap\nslow\nso,so\n"])
def test_sentences_with_commas_are_not_cut_into_columns(write, text):
    with pytest.raises(InputError) as raised:
        TASK.read_unlabelled(path := write("new.csv", text), ReadOptions(), "pool")
    assert raised.value.key == "dataset.format"
    assert [
        each.input for each in TASK.read_unlabelled(path, ReadOptions(format="text"), "").examples
    ] == text.splitlines()


@pytest.mark.parametrize(("first", "second"), [("1", "1.0"), ("-1", "-1.0"), ("neg", "\u200fneg")])
def test_spellings_that_programs_add_are_one_class(first, second):
    assert class_key(first) == class_key(second)
    assert len({class_key(label) for label in ("1", "01", "1.1", "1.10", "10", "1.0.0")}) == 6


def test_classes_on_several_lines_of_a_cell_are_several_labels(write):
    with pytest.raises(InputError) as error:
        read(write("a.csv", 'text,label\nso good,pos\nso bad,neg\nso so,"pos\nneg"\n'))
    assert (error.value.key, error.value.line) == ("dataset.exact_labels", 4)
