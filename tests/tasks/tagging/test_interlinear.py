import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named
from manual_files import check_every_row, read_table

POS, NER = task_named("pos"), task_named("ner")
TEXT = """\
ko/d pata/n mirish/v ./x
su/p lolat/v ko/d dan/n ,/x ko/d tel/n
wa/i
"/x pata/n mirish/v "/x su/p
dan/n lolat/v ko/d pata/n ne/p ./x
ko/d tel/n nuk/v"""
SENTENCES = [tuple(zip(*(item.split("/") for item in line.split()), strict=True)) for line in TEXT.splitlines()]
WORDS = [words for words, _ in SENTENCES]
FORMATS = ["a.xlsx", "a.csv", "a.tsv"]


def sheet(tiers="wt", names=None, numbered=False, gaps=True, sentences=SENTENCES):
    """`tiers` has w for words, g for glosses, t for tags and f for a free translation."""
    rows = []
    for number, (words, tags) in enumerate(sentences, 1):
        glosses = [word[::-1].title() if word.isalpha() else "" for word in words]
        cells = {"w": words, "t": tags, "g": glosses, "f": [f"In English, no. {number}"]}
        for place, tier in enumerate(tiers):
            margin = [f"({number})" if place == 0 else ""] * numbered + ([names.split()[place]] if names else [])
            rows.append([*margin, *cells[tier]])
        rows += [[]] * gaps
    return rows


@pytest.fixture
def save(tmp_path):
    def save(rows, name="a.xlsx"):
        path = tmp_path / name
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([cell or None for cell in row])
            book.save(path)
        elif path.suffix == ".csv":
            with path.open("w", newline="") as file:
                csv.writer(file, delimiter=";").writerows(rows)
        else:
            path.write_text("".join("\t".join(row) + "\n" for row in rows))
        return path

    return save


def read(path, task=POS, **options):
    return [(example.input, example.label) for example in task.read(path, ReadOptions(**options), "train").examples]


def annotate(source, name):
    known = dict(SENTENCES)

    def predict(examples):
        return (
            Prediction(known[each.input], 0.5, tuple("dinpvx"), np.full((len(each.input), 6), 0.5)) for each in examples
        )

    POS.annotate(predict, source, output := source.with_name(name), ReadOptions())
    return output


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(
    ("tiers", "names"), [("wt", None), ("wtf", None), ("wgtf", r"\tx \ge \ps \ft"), ("fwt", "Deutsch Wolof Wortart")]
)
def test_words_over_tags(save, name, gaps, numbered, tiers, names):
    path = save([["Field notes, 2019"], *sheet(tiers, names, numbered, gaps)], name)
    keys = {"text_column": "Wolof"} if "Wolof" in str(names) else {}
    assert read(path, **keys) == SENTENCES
    assert [each.input for each in POS.read_unlabelled(path, ReadOptions(**keys), "pool").examples] == WORDS


def test_unfamiliar_tier_names_need_a_key_unless_the_tags_show_that_they_are_names(save):
    with pytest.raises(InputError) as caught:
        read(save(sheet("wt", "Wolof Wortart")))
    assert caught.value.key == "dataset.text_column"
    universal = [(words, tuple("NOUN" if tag == "n" else "X" for tag in tags)) for words, tags in SENTENCES]
    assert read(save(sheet("wt", "Wolof Wortart", sentences=universal))) == universal


def test_the_reading_is_stated(save):
    corpus = POS.read(save(sheet("wgt", "Words Gloss POS")), ReadOptions(), "train")
    assert (corpus.facts["layout"], corpus.notices) == ("interlinear, words in tier Words, labels in tier POS", ())


@pytest.mark.parametrize("names", [None, "Words POS"])
def test_each_tier_in_one_cell(save, names):
    sentences = [((" ".join(words),), (" ".join(tags),)) for words, tags in SENTENCES]
    assert read(save([["My notes"], [], *sheet(names=names, sentences=sentences)])) == SENTENCES


def test_a_header_that_counts_the_words(save):
    assert read(save([["Tier", *(f"Word {n}" for n in range(1, 8))], *sheet(names="text pos")])) == SENTENCES


def test_entities_in_sentences_of_one_length(save):
    sentences = [(("Awa", "dem", "na"), ("B-PER", "O", "O")), (("mu", "ci", "Dakar"), ("O", "O", "B-LOC"))]
    assert read(save(sheet("wgt", gaps=True, sentences=sentences)), NER) == sentences


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize(("names", "key"), [(None, 3), ("tx Glosse Wortart", "Wortart")])
def test_a_tier_in_doubt_is_asked_for(save, names, key, gaps):
    path = save(sheet("wgt", names, gaps=gaps))
    with pytest.raises(InputError, match=rf"interlinear.*'Ok Atap Hsirim.*label_column={key} for 'd n v x p'"):
        read(path)
    assert read(path, label_column=key) == read(path, label_column=3) == SENTENCES
    with pytest.raises(InputError, match="label_column=4 is no tier"):
        read(path, label_column=4)


def test_glosses_alone_are_not_taken_for_tags(save):
    words = [["ko", *(f"w{n}{letter}" for letter in "abcde"[: 2 + n % 3])] for n in range(30)]
    for rows in (sheet("wg", "tx ge"), sheet(sentences=[(each, [w.upper() for w in each[::-1]]) for each in words])):
        with pytest.raises(InputError, match="Say which tier"):
            read(save(rows))


@pytest.mark.parametrize(
    ("line", "cells", "message"),
    [
        (2, ["d", "n", "v", "x", "x"], ":2: 'x' in column 5 has no word"),
        (6, ["a", "b", "c", "d"], ":4: This sentence has 3 tiers"),
    ],
)
def test_a_slip_is_named(save, line, cells, message):
    rows = sheet()
    rows[line - 1] = cells
    with pytest.raises(InputError, match=message):
        read(save(rows))


@pytest.mark.parametrize("tags", [["p", "v", "", "n", "x", "d", "n"], []])
def test_a_sentence_that_lacks_tags_is_unlabelled(save, tags):
    rows = sheet()
    rows[4] = tags
    corpus = POS.read(save(rows), ReadOptions(), "train")
    assert ([each.input for each in corpus.unlabelled], len(corpus.examples)) == ([WORDS[1]], len(WORDS) - 1)


def test_the_format_settles_what_the_content_does_not(save):
    path = save(sheet(sentences=SENTENCES[:1]))
    with pytest.raises(InputError, match=r"dataset\.format=interlinear"):
        read(path)
    assert read(path, format="interlinear") == read(path, format="interlinear:Sheet") == SENTENCES[:1]
    pool = POS.read_unlabelled(save(sheet()), ReadOptions(format="columns"), "pool")
    assert pool.examples[0].input == ("ko", "d")


@pytest.mark.parametrize(
    "rows",
    [
        [["ko", "DET"], ["pata", "NOUN"], [], ["su", "PRON"], ["nuk", "VERB"]],
        [["ko", "ko", "DET", "?"], ["pata", "pata", "NOUN", "?"], [], ["su", "su", "PRON"], ["nuk", "nuk", "VERB"]],
        [
            ["Ref", "Word", "POS"],
            ["Text 1", "ko", "DET"],
            ["Text 1", "pata", "NOUN"],
            ["Text 2", "su", "PRON"],
            ["Text 2", "nuk", "VERB"],
        ],
        [["1", "ko", "DET"], ["", "pata", "NOUN"], ["2", "su", "PRON"], ["", "nuk", "VERB"]],
    ],
)
def test_short_sentences_with_a_token_in_each_row_are_not_interlinear(save, rows):
    path = save(rows)
    assert read(path) == [(("ko", "pata"), ("DET", "NOUN")), (("su", "nuk"), ("PRON", "VERB"))]
    keys = {"text_column": 1} if "?" in rows[0] else {}  # ragged rows without labels need it
    assert POS.read_unlabelled(path, ReadOptions(**keys), "pool").examples[0].input[:2] == ("ko", "pata")


def test_numbered_words_under_a_wider_header_are_not_interlinear(save):
    rows = [[str(n + 101), str(m), w, w] for n, words in enumerate(WORDS * 2) for m, w in enumerate(words, 1)]
    path = save([["Sentence", "Word no.", "Wolof", "Gloss", "POS", "Notes"], *rows])
    assert [each.input for each in POS.read_unlabelled(path, ReadOptions(), "pool").examples] == WORDS * 2


def test_numbered_words_with_stray_notes_are_not_interlinear(save):
    words = [[str(n), word, *["check"] * (n % 3)] for each in WORDS for n, word in enumerate(each, 1)]
    pool = POS.read_unlabelled(save(words), ReadOptions(), "pool")
    assert [word for each in pool.examples for word in each.input] == [row[1] for row in words]


def test_named_tiers_may_have_an_empty_row_between_them(save):
    rows = sheet(names="tx ps")
    assert read(save([*rows[:4], [], *rows[4:]])) == SENTENCES


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("rows", [sheet("w"), sheet("wf", numbered=True), sheet("wgf", "tx ge ft", numbered=True)])
def test_predictions_go_beneath_the_words_and_can_be_trained_on(save, rows, name):
    assert read(annotate(save(rows, name), f"out-{name}")) == SENTENCES


def test_predictions_leave_the_users_rows_as_they_were(save):
    output = annotate(save(sheet("wgf", "tx ge ft", numbered=True)), "out.xlsx")
    assert [list(row[:6]) for row in list(openpyxl.load_workbook(output).active.values)[:5]] == [
        ["(1)", "tx", "ko", "pata", "mirish", "."],
        [None, "ge", "Ok", "Atap", "Hsirim", None],
        [None, "prediction", "d", "n", "v", "x"],
        [None, "confidence", 0.5, 0.5, 0.5, 0.5],
        [None, "ft", "In English, no. 1", None, None, None],
    ]


@pytest.mark.parametrize(
    ("task", "rows"),
    [
        ("pos", [["a", "X"], ["b", "X", "note"], ["c", "X"]]),
        ("pos", [["a"], ["b"]]),
        ("classification", [["one text"], ["another text"]]),
        ("normalization", [["vnd"], ["seyn"]]),
    ],
)
def test_no_error_about_a_workbook_advises_tabs(save, task, rows):
    with pytest.raises(InputError) as caught:
        read(save(rows), task_named(task))
    assert "tab" not in caught.value.message


def test_a_model_tags_the_tier_that_it_learnt_from(deeplo, save):
    rows = []
    for words, tags in SENTENCES:
        rows += [["tx", *(f"whole{word}" for word in words)], ["mb", *words], ["ps", *tags], []]
    (run,) = deeplo("task=pos", "model=hmm", f"dataset.train={save(rows)}", "dataset.text_column=mb", "--json").runs

    def predict(source):
        ran = deeplo("predict", f"run={run['path']}", f"input={source}", "output=out.jsonl", "--json")
        return [tuple(json.loads(line)["input"]) for line in Path("out.jsonl").read_text().splitlines()], ran.err

    inputs, said = predict(save([row for row in rows if row[:1] != ["ps"]], "new.xlsx"))
    assert (inputs, "Warning" in said) == (WORDS, False)
    other = ("predict", f"run={run['path']}", f"input={save(sheet('wg', 'tx ge'), 'other.xlsx')}", "output=other.jsonl")
    assert deeplo(*other, "--json").json["error"]["key"] == "dataset.text_column"
    assert deeplo(*other, "dataset.text_column=tx").status == 0


@pytest.mark.parametrize("name", FORMATS)
def test_rows_of_words_without_gaps_need_the_format(save, name):
    path = save(sheet("w", gaps=False), name)
    with pytest.raises(InputError) as caught:
        POS.read_unlabelled(path, ReadOptions(), "pool")
    assert caught.value.key in ("dataset.format", "dataset.delimiter")
    assert [
        each.input for each in POS.read_unlabelled(path, ReadOptions(format="interlinear"), "pool").examples
    ] == WORDS


@pytest.mark.parametrize("name", FORMATS)
def test_the_format_of_the_labelled_sheet_suits_a_pool_of_either_kind(deeplo, save, write, name):
    def tokens(path):
        keys = (f"dataset.train={train}", f"dataset.unlabelled={path}", "dataset.format=interlinear")
        return deeplo("inspect", "task=pos", *keys, "--json").json["counts"]["unlabelled"]["tokens"]

    unique = [([first + second for second in "aeiouyw"[:length]], ()) for length, first in enumerate("klmn", 4)]
    train, untagged = save(sheet(), "train.xlsx"), save(sheet("wgf", sentences=unique), name)
    raw = write("raw.txt", "".join(f"{' '.join(words)}\n" for words, _ in unique))
    assert tokens(untagged) == tokens(raw) == 4 + 5 + 6 + 7


def test_a_later_round_keeps_the_keys_that_the_pool_needs(deeplo, save):
    pool = [((*words, "new"), (*tags, "n")) for words, tags in SENTENCES]
    keys = ("suggest", "task=pos", "model=hmm", "size=8", "dataset.text_column=mb", "dataset.format=interlinear")
    keys += (f"dataset.unlabelled={save(sheet('gw', 'tx mb', sentences=pool), 'pool.xlsx')}",)
    deeplo(*keys, f"dataset.train={save(sheet('gwt', 'tx mb ps'))}", "output=1.csv")
    check_every_row("1.csv")
    deeplo("accept", "input=1.csv", "output=more.tsv")
    ran = deeplo(*keys, "dataset.train=more.tsv", "output=2.csv")
    assert ran.status == 0, ran.err
    assert {row[1] for row in read_table(Path("2.csv"))[1:]} <= {word for words, _ in pool for word in words}


def test_predictions_beside_earlier_tags_are_not_passed_over_in_silence(save):
    rows = sheet("wt", "tx ps")
    for source in (save(rows), save([*rows[:-2], []], "half.xlsx")):
        output = annotate(source, "out.xlsx")
        with pytest.raises(InputError, match="label_column=prediction"):
            read(output)
        assert read(output, label_column="prediction") == SENTENCES
        output.unlink()
