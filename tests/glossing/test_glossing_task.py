"""The metrics, and the commands on a collection that is glossed in part."""

import json
import random
import re

import pytest

from deeplo import Prediction
from deeplo.api.predictor import Predictor
from deeplo.core.labels.glosses import Candidate, Gloss, gloss_prediction, morphemes_of
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.toy_language import ToyLanguage, glossed
from deeplo.formats.glossing.files import write_records
from deeplo.models.glossing.word_glosses import WordGlosses
from deeplo.runner.fitting import fit
from deeplo.tasks.glossing.task import Glossing
from manual_files import read_table, write_table

TASK = Glossing()


def toy_records(count, seed=0):
    language = ToyLanguage(random.Random(seed))
    return [glossed(language.utterance()) for _ in range(count)]


def raw(record):
    return record._replace(morphemes=("",) * len(record.words), glosses=("",) * len(record.words))


def test_the_metrics_compare_whole_lines_by_position():
    rng = random.Random(0)
    lines = [[rng.choices(["a", "a-B", "a=B", "b-B-C", "-", "a-"], k=n) for _ in "pg"] for n in [1, 2, 3, 7] * 10]
    gold = [TASK.example("", ["w"] * len(true), true) for _, true in lines]
    scores = TASK.score(Records(TASK.records(gold, [Prediction(tuple(own), 1.0) for own, _ in lines])))
    for name, pattern in ("word_accuracy", " "), ("morpheme_accuracy", r"\s|-"):
        items = [[re.split(pattern, " ".join(line)) for line in pair] for pair in lines]
        right = sum(own[n : n + 1] == true[n : n + 1] for own, true in items for n in range(len(true)))
        assert scores[name] == pytest.approx(right / sum(len(true) for _, true in items))


def test_words_without_a_gloss_are_not_scored():
    records = TASK.records([TASK.example("", "a b c", ["", "B-X", "C"])], [Prediction(("A-A", "B-X", "D"), 1.0)])
    assert TASK.score(Records(records)) == {"word_accuracy": 1 / 2, "morpheme_accuracy": 2 / 3}


def test_stored_and_combined_labels_keep_their_morphemes():
    kind, label = TASK.label_type, (Gloss("dog-PL", "kum-lar"), Gloss("Q"))
    assert morphemes_of(kind.from_json(json.loads(json.dumps(kind.to_json(label))))) == ("kum-lar", "")
    members = [[Candidate("a", "x", 0.5), Candidate("b-C", "x-y", 0.4)], [Candidate("b-C", "x-y", 0.8)]]
    combined = kind.combine([gloss_prediction([member]) for member in members])
    assert (kind.to_rows(combined.label), combined.confidence) == ([("x-y", "b-C")], pytest.approx(0.6))


@pytest.mark.parametrize(
    ("is_left_raw", "segmented", "is_given"), [(1, None, 0), (1, True, 1), (0, None, 1), (0, False, 0)]
)
def test_held_out_sentences_are_posed_as_the_unglossed_ones_are(tmp_path, is_left_raw, segmented, is_given):
    records = toy_records(6)
    write_records([*records[:3], *map(raw, records[3:] * is_left_raw)], tmp_path / "a.txt")
    example = Dataset(train=tmp_path / "a.txt").load(Glossing(segmented))["train"].examples[0]
    assert any(example.features["morphemes"]) == is_given
    assert morphemes_of(example.label) == records[0].morphemes


@pytest.mark.parametrize("extension", [".txt", ".flextext", ".xlsx"])
def test_accept_writes_corrections_into_the_file_and_adds_the_pools_sentences(deeplo, tmp_path, extension):
    records, train, output = toy_records(6), tmp_path / f"a{extension}", tmp_path / f"b{extension}"
    write_records([records[0], raw(records[1]), *records[2:5]], train)
    write_records([raw(records[5])], tmp_path / "pool.txt")
    keys = "task=glossing", "model=word_glosses", f"dataset.train={train}", "dataset.unlabelled=pool.txt"
    assert deeplo("suggest", *keys, "size=100", "output=batch.xlsx").status == 0
    header, *rows = read_table(tmp_path / "batch.xlsx")
    right = {each.translation: zip(each.morphemes, each.glosses, strict=True) for each in records}
    for row in rows:
        row[2:5] = *next(right[row[6]]), "x"
    assert {row[6] for row in rows} == {records[1].translation, records[5].translation}

    write_table(tmp_path / "batch.xlsx", [header, [*rows[0][:3], "one-too-many-parts", *rows[0][4:]], *rows[1:]])
    assert deeplo("accept", "input=batch.xlsx", f"output={output}", "--json").json["error"]["line"] == 2
    write_table(tmp_path / "batch.xlsx", [header, *rows])
    ran = deeplo("accept", "input=batch.xlsx", f"output={output}", "--json")
    assert (ran.status, ran.json.get("warnings")) == (0, []), ran.err
    written = TASK.open(output, ReadOptions(), labelled=True).records
    assert [each[1:5] for each in written] == [each[1:5] for each in records]


def test_review_ranks_a_morphemes_odd_gloss_above_new_stems_and_says_where_the_usual_one_is(deeplo, tmp_path):
    records = toy_records(20)
    odd = max(n for n, record in enumerate(records) if "-PST" in " ".join(record.glosses))
    records[odd] = records[odd]._replace(glosses=tuple(each.replace("-PST", "-PAST") for each in records[odd].glosses))
    write_records(records, tmp_path / "a.txt")
    ran = deeplo("review", "task=glossing", "model=word_glosses", "dataset.train=a.txt", "size=30", "output=a.jsonl")
    assert ran.status == 0, ran.err
    first = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    assert (first["line"], first["label"]) == (5 * odd + 1, list(records[odd].glosses))
    assert re.match(r"'-ish' is glossed PAST here .* but PST elsewhere .* line \d+", first["reason"])


def test_a_kept_model_writes_into_the_tier_that_it_learnt_from(write):
    path = write("a.txt", "\\ori kum\n\\ge dog\n\\fra chien\n\n\\ori kum\n\\ge hound\n")
    train = TASK.read(path, ReadOptions(text_column="ori", label_column="fra"), "train").examples
    predictor = Predictor(TASK, fit(TASK, WordGlosses(), train).model, "ori", "fra")
    predictor.annotate(path, output := path.with_name("b.txt"), ReadOptions())
    assert output.read_text() == path.read_text().replace("\\ge hound", "\\fra chien\n\\ge hound")
    predictor.annotate(write("raw.txt", "\\t kum\n"), output := path.with_name("c.jsonl"), ReadOptions())
    assert json.loads(output.read_text())["prediction"] == ["chien"]
