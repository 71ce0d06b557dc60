import json
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from deeplo import InputError, Prediction
from deeplo.core.images import image_of
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.core.text.tokens import joined, normalized, tokenized
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.splits import draw
from deeplo.tasks.translation.task import Translation

TASK = Translation()
PAIRS = [("एक लाल बस।", "A red bus."), ("दो, तीन कुत्ते", "Two, three dogs"), ("छोटी बिल्ली", "a small cat")]
WITH_PICTURES = "source\ttarget\timage\n" + "".join(f"{x}\t{y}\t{n}.png\n" for n, (x, y) in enumerate(PAIRS))


def pairs_of(corpus):
    return [(example.input, example.label) for example in corpus.examples]


def table(rows, delimiter="\t"):
    return "".join(delimiter.join(f'"{c}"' if delimiter in c else c for c in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("लड़कियाँ खेलती हैं।", ["लड़कियाँ", "खेलती", "हैं", "￭।"]),
        ("(the man's 3.5 t-shirts)", ["(￭", "the", "man", "￭'s", "3.5", "t", "￭-￭", "shirts", "￭)"]),
        ("猫が2匹", ["猫", "￭が￭", "2", "￭匹"]),
        ("தமிழ் می\u200cروم", ["தமிழ்", "می\u200cروم"]),
    ],
)
def test_tokens_keep_their_vowel_signs(text, tokens):
    assert tokenized(text) == tokens


@given(st.text() | st.text("a'.1 猫कि।-￭\u200d"))
def test_tokens_join_up_into_the_same_text(text):
    assert joined(tokenized(normalized(text))) == normalized(text)


def test_one_spelling_for_nuktas_joiners_and_the_danda():
    assert normalized("ल\u095cका  क्\u200dष\u00a0है |") == normalized("लड\u093cका क्ष है ।")
    assert normalized("a | b") == "a | b"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", table(PAIRS)),
        ("a.txt", table(PAIRS)),
        ("a.txt", table([("Source", "Translation"), *PAIRS], ";")),
        ("a.tsv", table([("target", "image", "source"), *((y, "1.png", x) for x, y in PAIRS)])),
    ],
    ids=range(4),
)
def test_reads_tables(write, name, content):
    assert pairs_of(TASK.read(write(name, content), ReadOptions(), "train")) == PAIRS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table([("hindi", "english"), *PAIRS], ",")),
        ("a.tsv", table([("id", "Hindi", "Yoruba"), *((str(n), *pair) for n, pair in enumerate(PAIRS))])),
        ("a.jsonl", "".join(json.dumps({"hindi": x, "en": y}) + "\n" for x, y in PAIRS)),
        (
            "a.csv",
            table([("My corpus",), ("By", "me"), ("note", "Hindi", "English"), *(("ok", *p) for p in PAIRS)], ","),
        ),
        ("a.tsv", table([("Hindi", "Aymara"), *PAIRS])),
        ("a.jsonl", "".join(json.dumps({"id": 1, "translation": {"hindi": x, "en": y}}) + "\n" for x, y in PAIRS)),
    ],
    ids=range(6),
)
def test_the_names_of_languages_give_no_direction(write, name, content):
    with pytest.raises(InputError) as raised:
        TASK.read(path := write(name, content), ReadOptions(), "train")
    assert raised.value.key == "dataset.text_column"
    assert pairs_of(TASK.read(path, ReadOptions(text_column="hindi"), "train")) == PAIRS


def test_a_pair_that_looks_like_a_header_is_kept(write):
    pairs = [("तस्वीर", "photo"), ("नमस्ते", "hi"), *PAIRS]
    assert pairs_of(TASK.read(write("a.tsv", table(pairs)), ReadOptions(), "train")) == pairs


def test_a_column_that_is_named_as_the_label_turns_a_table_round(write):
    path = write("a.tsv", table([("hindi", "english"), *PAIRS]))
    assert pairs_of(TASK.read(path, ReadOptions(label_column="hindi"), "train")) == [pair[::-1] for pair in PAIRS]


def test_aligned_files_skip_a_pair_with_a_blank_side_and_nothing_shifts(write):
    corpus = Dataset(train=(write("a.hi", "क\n\nग\n\n"), write("a.en", "k\r\nkh\r\ng"))).load(TASK)["train"]
    assert pairs_of(corpus) == [("क", "k"), ("ग", "g")]
    assert corpus.notices[0].line == 2


def test_files_that_do_not_line_up_are_refused(write):
    source, target = write("a.hi", "क\nख\nग\n"), write("a.en", "k\nkh\ng\ngh\n")
    with pytest.raises(InputError, match=r"4 lines, and .* has 3"):
        Dataset(train=(source, target)).load(TASK)
    with pytest.raises(InputError, match="SOURCE,TARGET"):
        Dataset(train=source).load(TASK)


@pytest.mark.parametrize("tokenizer", ["13a", "char"])
def test_scores_are_sacrebleus_under_any_weights(tokenizer):
    task = Translation(bleu_tokenizer=tokenizer)
    references = ["A man rides a red bike, fast.", "Two dogs play on the grass", "the cats sleep on a mat"]
    outputs = ["A man rides a bike, fast.", "Two dogs play on grass", ""]
    gold = [task.example("", "x", text) for text in references]
    records = Records(task.records(gold, [Prediction(text, 1.0) for text in outputs], gold[:1]))
    for weights, rows in (None, [0, 1, 2]), (np.array([2.0, 1, 0]), [0, 0, 1]):
        sides = [outputs[n] for n in rows], [[references[n] for n in rows]]
        scores, metric = task.score(records, weights), sacrebleu.BLEU(tokenize=tokenizer)
        assert scores["bleu"] == pytest.approx(metric.corpus_score(*sides).score)
        assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(*sides).score)
        assert task.signatures()["bleu"] == str(metric.get_signature())
    assert task.score(records)["unseen_bleu"] == pytest.approx(metric.corpus_score(outputs[1:], [references[1:]]).score)


def test_meteor_matches_stems():
    (record,) = TASK.records([TASK.example("", "x", "dogs running home")], [Prediction("dog runs home", 1.0)])
    assert record.get("meteor", record.get("meteor_exact_stem")) == pytest.approx(1 - 0.5 / 27)


@pytest.fixture
def pictures(tmp_path):
    (tmp_path / "pictures").mkdir()
    for number in range(3):
        PIL.Image.effect_noise((40, 40), 50).save(tmp_path / "pictures" / f"{number}.png")
    return tmp_path / "pictures"


@pytest.mark.parametrize("fault", ["missing", "cut off", "no picture"])
def test_a_bad_picture_is_named_before_any_run(deeplo, write, pictures, fault):
    bad = pictures / "1.png"
    bad.write_bytes(bad.read_bytes()[:200] if fault == "cut off" else b"<html>")
    if fault == "missing":
        bad.unlink()
    path = write("a.tsv", WITH_PICTURES)
    ran = deeplo("task=translation", f"dataset.train={path}", f"dataset.images={pictures}", "model=img_d", "--json")
    assert (ran.status, ran.json["error"]["line"]) == (2, 3)
    assert "1.png" in ran.json["error"]["message"]


@pytest.mark.parametrize(
    ("array", "problem"),
    [(np.ones((2, 5)), "has 2 rows, and .* has 3"), (np.ones(3), "shape"), (np.full((3, 1), np.nan), "Row 1 holds")],
    ids=["short", "flat", "nan"],
)
def test_a_bad_array_is_named(write, tmp_path, array, problem):
    np.save(tmp_path / "fc7.npy", array)
    with pytest.raises(InputError, match=problem) as error:
        Dataset(train=write("a.tsv", table(PAIRS)), images=tmp_path / "fc7.npy").load(TASK)
    assert error.value.file.endswith("fc7.npy")


def test_each_file_has_its_own_array_whose_rows_follow_its_lines(write, tmp_path):
    files = {"train": (write("a.hi", "क\n\nग"), write("a.en", "k\nkh\ng")), "dev": write("dev.tsv", table(PAIRS))}
    (tmp_path / "fc7").mkdir()
    for offset, role in enumerate(files):
        np.save(tmp_path / "fc7" / role, np.arange(3)[:, None] + 10 * offset)
    corpora = Dataset(**files, images=tmp_path / "fc7").load(TASK)
    assert [image_of(e).content[0] for role in files for e in corpora[role].examples] == [0, 2, 10, 11, 12]
    np.save(tmp_path / "fc7" / "dev", np.ones((3, 2)))
    with pytest.raises(InputError, match=r"train.npy has 1, dev.npy has 2"):
        Dataset(**files, images=tmp_path / "fc7").load(TASK)
    with pytest.raises(InputError, match=r"train.npy and dev.npy"):
        Dataset(**files, images=tmp_path / "fc7" / "train.npy").load(TASK)


def test_what_is_scored_is_taken_out_of_other_pairs_and_the_target_text(write):
    dataset = Dataset(
        train=write("train.tsv", table(PAIRS[:1])),
        test=write("test.tsv", table(PAIRS[2:])),
        parallel=write("general.tsv", table(PAIRS[1:])),
        synthetic=write("made.tsv", table([("बिल्ली छोटा", "a small cat"), ("बस", "a bus")])),
        target_text=write("text.txt", "a small cat\na big cat\n"),
    )
    resources = draw(dataset, dataset.load(TASK), TASK, 1).resources
    assert {role: [e.input for e in each] for role, each in resources.items()} == {
        "parallel": [PAIRS[1][0]],
        "synthetic": ["बस"],
        "target text": ["a big cat"],
    }
    dataset = replace(dataset, train=None)
    drawn = draw(dataset, dataset.load(TASK), TASK, 1)
    assert [example.input for example in drawn.whole.labelled] == [PAIRS[1][0]]
    assert "1 examples of dataset.parallel" in drawn.notices[0].message


def shout(examples):
    return (Prediction(example.input.upper(), 1.0) for example in examples)


def test_predict_does_not_translate_the_column_that_held_the_labels(write, tmp_path):
    TASK.annotate(
        shout,
        write("new.tsv", "french\tenglish\nchat\tcat\n"),
        tmp_path / "out.txt",
        ReadOptions(label_column="french"),
    )
    assert (tmp_path / "out.txt").read_text() == "CAT\n"


def test_predict_keeps_blank_lines(write, tmp_path):
    TASK.annotate(shout, write("new.txt", "hi, you\n\nbye"), tmp_path / "out.txt", ReadOptions())
    assert (tmp_path / "out.txt").read_text() == "HI, YOU\n\nBYE\n"


@pytest.mark.parametrize(
    ("reference", "tokenizer"),
    [
        ("渡船在天亮之前离开了港口", "zh"),
        ("船は夜明け前に港を出た", "char"),
        ("เรือออกจากท่าก่อนรุ่งเช้า", "char"),
        ("the ferry", "char"),
        ("the ferry left 香港 before dawn", "13a"),
    ],
)
def test_the_tokenizer_suits_the_translations_so_that_a_perfect_one_scores_100(write, reference, tokenizer):
    dataset = Dataset(train=write("pairs.tsv", f"source\ttarget\ndie Fähre fuhr ab\t{reference}\n"))
    task = dataset.task_for(Translation())
    records = task.records(dataset.load(task)["train"].examples, [Prediction(reference, 1.0)])
    assert task.score(Records(records))["bleu"] == pytest.approx(100)
    assert f"tok:{tokenizer}|" in task.signatures()["bleu"]
    assert dataset.task_for(Translation(bleu_tokenizer="intl")).bleu_tokenizer == "intl"


def test_scores_are_against_the_references_as_given():
    reference, task = "the cafe\u0301 by the har\u00adbour was shut all day long", Translation()
    example = task.example("1", "das Café war zu", reference)
    scores = task.score(Records(task.records([example], [Prediction(example.label, 1.0)], [example])))
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu([example.label], [[reference]]).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf([example.label], [[reference]]).score)
    assert scores["bleu"] < 90
    assert scores["unseen_bleu"] is None
    assert not example.unlabelled().features


def test_a_group_column_keeps_pairs_together(write):
    path = write("a.csv", "doc_id,source,target\nx,one,eins\nx,two,zwei\ny,three,drei\n")
    examples = Translation().read(path, ReadOptions(), "train").examples
    assert [example.document for example in examples] == ["group:x", "group:x", "group:y"]
