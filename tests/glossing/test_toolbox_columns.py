"""Toolbox lines as the program and its users space them."""

import pytest
from lxml import etree

from deeplo.core.labels.glosses import Candidate, gloss_prediction
from deeplo.core.read_options import ReadOptions
from deeplo.tasks.glossing.consistency import inconsistencies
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


def guess_infix(examples):
    return (gloss_prediction([[Candidate("<AV>sleep-PL", "d<um>alik-an", 0.9)]]) for _ in examples)


@pytest.mark.parametrize(
    ("given", "forms", "glosses", "gloss"),
    [
        (False, "-um- dalik -an", "-AV- sleep -PL", "<AV>sleep-PL"),
        (True, "dalik -um- -an", "sleep -AV- -PL", "sleep<AV>-PL"),
        (True, "d<um>alik -an", "<AV>sleep -PL", "<AV>sleep-PL"),
    ],
)
def test_an_infix_is_read_inside_its_stem_and_written_as_the_file_lists_it(write, given, forms, glosses, gloss):
    path = write("a.txt", toolbox("dumalikan", *[forms] * given))
    TASK.annotate(guess_infix, path, output := path.with_name("b.txt"), ReadOptions())
    assert output.read_text() == toolbox("dumalikan", forms, glosses)
    (example,) = TASK.read(output, ReadOptions(), "train").examples
    assert TASK.label_type.to_rows(example.label) == [("d<um>alik-an", gloss)]

    TASK.write([example], flex := path.with_name("c.flextext"))
    assert etree.parse(flex).xpath("//morph[@type='infix']/item/text()") == ["-um-", "AV"]
    (example,) = TASK.read(flex, ReadOptions(), "train").examples
    assert TASK.label_type.to_rows(example.label) == [("d<um>alik-an", gloss)]


def test_a_clitic_is_glossed_consistently_whether_or_not_it_is_a_word(write):
    path = write("a.txt", "\\t kummi somi mi\n\\m kum=mi so=mi =mi\n\\g dog=Q go=Q =Q\n")
    examples = TASK.read(path, ReadOptions(), "train").examples
    (suspect,) = inconsistencies(examples, list(guess(examples)))
    assert not suspect.reason


@pytest.mark.parametrize(
    ("name", "shown"), [("b.tex", "\\glt `It's a dog.'\n"), ("b.html", "<p>‘It&#x27;s a dog.’</p>")]
)
def test_a_translation_is_quoted_once(write, name, shown):
    assert shown in predicted(write("a.txt", "\\t kum\n\\l ‘It's a dog.’\n"), name)[0].read_text("utf-8")


def test_latex_needs_no_font_encoding_for_a_straight_quotation_mark(write):
    assert r"\texttt{\char34}kum" in predicted(write("a.txt", '\\t "kum\n'), "b.tex")[0].read_text()
