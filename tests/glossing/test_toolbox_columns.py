"""Toolbox lines as the program and its users space them."""

import pytest

from deeplo.core.labels.glosses import Candidate, gloss_prediction
from deeplo.core.read_options import ReadOptions
from deeplo.tasks.glossing.task import Glossing
from manual_files import read_table

TASK = Glossing()


def toolbox(*lines):
    fields = (f"\\{marker} {line}\n" for marker, line in zip(("tx", "mb", "ge"), lines, strict=False))
    return "\\_sh v3.0  400  Text\n\\ref 1\n" + "".join(fields)


def guess(examples):
    for example in examples:
        given = zip(example.input, example.features["morphemes"], strict=True)
        yield gloss_prediction([[Candidate("new", forms or word, 0.9)] for word, forms in given])


def predicted(path, name):
    annotated = TASK.annotate(guess, path, path.with_name(name), ReadOptions())
    return path.with_name(name), annotated


@pytest.mark.parametrize(
    ("lines", "morphemes", "glosses"),
    [
        (("ŋoŋo pelatkum  so", "ŋoŋo pelat kum so", "eat    house dog go"), "ŋoŋo pelat-kum so", "eat house-dog go"),
        (("ŋoŋo pelatkum  so", "ŋoŋo pelat kum so", "eat  house dog go"), "ŋoŋo pelat-kum so", "eat house-dog go"),
        (("kumlar =mi so", "kum -lar =mi so", "dog -PL =Q go"), "kum-lar =mi so", "dog-PL =Q go"),
        (("kummi   so", "kum =mi so", "dog Q   go"), "kum=mi so", "dog=Q go"),
        (("kumlar nesoru", "kum -lar ne- soru", "dog NEG- run"), "kum-lar ne-soru", "dog NEG-run"),
    ],
    ids=["columns of bytes", "columns of letters", "a clitic as a word", "a bare gloss", "a gloss left out"],
)
def test_each_gloss_goes_to_its_own_morpheme(write, lines, morphemes, glosses):
    (record,) = TASK.open(write("a.txt", toolbox(*lines)), ReadOptions(), labelled=True).records
    assert (" ".join(record.morphemes), " ".join(record.glosses)) == (morphemes, glosses)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("ŋoŋo so",), ("ŋoŋo so", "ŋoŋo so", "new    new")),
        (("kummi   so", "kum =mi so", "dog Q"), ("kummi   so", "kum =mi so", "dog Q   new")),
        (("pelat     so", "pelat     so", "big house ***"), ("pelat     so", "pelat     so", "big house new")),
        (("kum so", "*** so", "*** go"), ("kum so", "kum so", "new go")),
    ],
    ids=["columns of bytes", "a bare gloss", "a gloss of two words", "a failed parse"],
)
def test_answers_stand_in_toolboxs_columns_beside_the_users_own_spelling(write, before, after):
    output, _ = predicted(write("a.txt", toolbox(*before)), "b.txt")
    assert output.read_text("utf-8") == toolbox(*after)


def test_guesses_never_stand_in_for_the_glosses_of_a_misaligned_record(write):
    path = write("a.txt", "\\t kum so pelat\n\\g dog go\n\n\\t so\n")
    assert predicted(path, "b.tex")[0].read_text().count("\\guess{new}") == 1
    output, annotated = predicted(path, "b.csv")
    assert ["new" in row for row in read_table(output)[1:]] == [False, False, False, True]
    assert [notice.line for notice in annotated.notices] == [2, 1]
