"""What a user's own table holds, and how it was saved, carries over to the predictions."""

import codecs

import numpy as np
import openpyxl
import pytest

from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named

POS = task_named("pos")
WORDS = "Satz;Wolof;Gloss;POS\n101;ko;the;\n;pata;dog;;ask Awa\n;;;\n102;007;-ish;\n"


def annotate(source, name, task=POS):
    def predict(examples):
        for each in examples:
            if task.kind == "tagging":
                yield Prediction(("X",) * len(each.input), 0.5, ("X",), np.full((len(each.input), 1), 0.25))
            else:
                yield Prediction("für", 0.25)

    task.annotate(predict, source, output := source.with_name(name), ReadOptions())
    return output


def read(path, task=POS, **options):
    return task.read(path, ReadOptions(**options), "train")


def test_a_table_of_words_keeps_its_rows_and_columns(write):
    assert list(openpyxl.load_workbook(annotate(write("in.csv", WORDS), "out.xlsx")).active.values) == [
        ("Satz", "Wolof", "Gloss", "POS", "column 5", "prediction", "confidence"),
        (101, "ko", "the", None, None, "X", 0.25),
        (None, "pata", "dog", None, "ask Awa", "X", 0.25),
        (None,) * 7,
        (102, "007", "-ish", None, None, "X", 0.25),
    ]


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.tsv"])
def test_such_a_table_can_be_trained_on(write, name):
    examples = read(annotate(write("in.csv", WORDS), name)).examples
    assert [(each.input, each.label) for each in examples] == [(("ko", "pata"), ("X", "X")), (("007",), ("X",))]


def test_a_column_file_stays_one(write):
    source = write("in.tsv", "ko\tDET\npata\tNOUN\n\nsu\tPRON\n")
    assert annotate(source, "out.tsv").read_text() == "ko\tX\npata\tX\n\nsu\tX\n\n"
    assert annotate(source, "out.csv").read_text().startswith("token,column 2,prediction,confidence\nko,DET,X,0.25\n")


def test_a_sentences_other_cells_go_with_its_first_token(write):
    output = annotate(write("in.csv", "No,Sentence,English\n101,ko pata,the dog\n\n103,su nuk,he ran\n"), "out.csv")
    assert output.read_text().splitlines() == [
        "sentence,token,prediction,confidence,No,English",
        *("1,ko,X,0.25,101,the dog", "1,pata,X,0.25,,", "3,su,X,0.25,103,he ran", "3,nuk,X,0.25,,"),
    ]
    assert [each.input for each in read(output).examples] == [("ko", "pata"), ("su", "nuk")]


@pytest.mark.parametrize("task", ["pos", "normalization", "classification", "translation"])
@pytest.mark.parametrize(
    ("text", "encoding", "has_mark", "ending"),
    [
        ("id,input\n1,über\n", "utf-8", False, ",0.25"),
        ("id,input\n1,unter\n", "utf-8", False, ",0.25"),
        ("id,input\n1,über\n", "utf-8-sig", True, ",0.25"),
        ("id|input\n1|über\n", "utf-8", False, "|0.25"),
        ("id;input\n1;über\n", "utf-8", False, ";0,25"),
        ("id;input\n1;unter\n", "cp1252", True, ";0,25"),
    ],
)
def test_a_csv_is_written_as_its_input_was_saved(write, task, text, encoding, has_mark, ending):
    source = write("in.csv", text, encoding)
    written = annotate(source, "out.csv", task_named(task)).read_bytes()
    assert written.startswith(codecs.BOM_UTF8) == has_mark
    assert ending in written.decode("utf-8-sig").splitlines()[1]
    assert not annotate(source, "out.tsv", task_named(task)).read_bytes().startswith(codecs.BOM_UTF8)


PAIRS = "ist;ist\ndiesem;disem\nund;vnd\nsein;seyn\nkraut;krautt\n"


def test_pairs_under_unfamiliar_names_need_their_direction(write):
    path, task = write("a.csv", f"Normalform;Alter Beleg\n{PAIRS}"), task_named("normalization")
    with pytest.raises(InputError) as raised:
        read(path, task)
    assert (raised.value.key, raised.value.line) == ("dataset.text_column", 1)
    turned = read(path, task, text_column="Alter Beleg")
    assert ((turned.examples[1].input, turned.examples[1].label), turned.notices) == (("disem", "diesem"), ())
    assert read(path, task, header=False).examples[0].input == "Normalform"


@pytest.mark.parametrize(
    ("header", "word"), [("Modern;Beleg\n", "disem"), ("original;norm\n", "diesem"), ("", "diesem")]
)
def test_one_familiar_name_or_no_header_gives_the_direction(write, header, word):
    assert read(write("a.csv", header + PAIRS), task_named("normalization")).examples[1].input == word


@pytest.mark.parametrize(
    ("task", "text"),
    [
        *(("normalization", f"{header}\n{PAIRS}") for header in ("moderne;ancien", "A;B", "col1;col2")),
        ("normalization", f"Spelling today;Spelling 1650\n{PAIRS}"),
        *(
            ("translation", f"{head}\nbenn kër.;a house.\nñaari kër.;two houses.\n")
            for head in ("wol_Latn;eng_Latn", "In Wolof;In English")
        ),
        ("translation", "中文;英文\n一个房子;a house\n两只猫;two cats\n"),
    ],
    ids=range(7),
)
def test_a_first_row_that_stands_out_is_not_taken_for_a_pair(write, task, text):
    with pytest.raises(InputError) as raised:
        read(write("a.csv", text), task_named(task))
    assert raised.value.key == "dataset.text_column"


@pytest.mark.parametrize("header", ["Sentence;Tags", "Wolof;Wortarten"])
def test_punctuation_is_split_off_where_it_has_tags(write, header):
    corpus = read(write("a.csv", f"{header}\nko pata.;d n x\nsu, ko dan!;n x d n x\nko dan;d n\n"))
    assert [each.input for each in corpus.examples] == [
        ("ko", "pata", "."),
        ("su", ",", "ko", "dan", "!"),
        ("ko", "dan"),
    ]
    assert corpus.facts["split_at"] == "punctuation"


def test_a_full_stop_does_not_make_up_for_a_tag_too_many(write):
    with pytest.raises(
        InputError, match=r":4: .*3 tags: 'ko' d, 'dan\.' d, \(no word\) n\. Words are split at spaces\."
    ):
        read(write("a.csv", "Sentence;Tags\nko pata.;d n\nko tel.;d n\nko dan.;d d n\n"))


@pytest.mark.parametrize(
    ("task", "header"), [("pos", "token,pos"), ("classification", "text,label"), ("normalization", "word,norm")]
)
def test_predictions_beside_old_labels_need_a_choice(write, task, header):
    path = write("out.csv", f"{header},prediction,confidence\ndog,NOUN,VERB,0.5\nruns,VERB,VERB,0.5\n")
    with pytest.raises(InputError, match=f"column={header.split(',')[1]} .*column=prediction") as raised:
        read(path, task_named(task))
    assert raised.value.key == "dataset.label_column"
    for column, label in (("prediction", "VERB"), (2, "NOUN")):
        assert label in read(path, task_named(task), label_column=column).examples[0].label[:4]
