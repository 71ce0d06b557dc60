import csv
import gzip
import json
import random
from pathlib import Path

import pytest

from deeplo import load

PLUGIN = Path(__file__).parents[1] / "task_plugin"
NOTES = ("--config-dir", PLUGIN, "task=notes", "dataset.train=notes.jsonl", "dataset.near_duplicates=false", "--json")
FIRST = {"rain": ["weather"], "goal": ["sport"], "well": [], "so": [], "now": []}
SECOND = {"bread": ["food"], "vote": ["politics"], "then": [], "too": [], "yet": []}


@pytest.fixture(autouse=True)
def notes(write):
    """The first word and the second each tell some topics, so only an ensemble of both models knows all."""
    rng, rows = random.Random(0), []
    for number in range(150):
        first, second, mood = rng.choice([*FIRST]), rng.choice([*SECOND]), rng.choice(["glad", "sad"])
        row = {"text": f"{first} {second} {mood} {mood} n{number}", "topics": FIRST[first] + SECOND[second]}
        rows.append(row | {"mood": mood} if number % 3 else row)
    write("notes.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    write("raw.txt", "rain vote glad glad\nwell then sad sad\n")


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_each_layer_is_scored_where_the_gold_has_it(deeplo):
    (run,) = deeplo(*NOTES, "dataset.folds=2").runs
    scored = read_lines(gzip.decompress(next(Path(run["path"]).glob("*dev*.gz")).read_bytes()))
    matched = sum(len({*row["gold"]["topics"]} & {*row["prediction"]["topics"]}) for row in scored)
    total = sum(len(row[side]["topics"]) for row in scored for side in ("gold", "prediction"))
    moods = [row["gold"]["mood"] == row["prediction"]["mood"] for row in scored if "mood" in row["gold"]]
    assert (len(scored), len(moods)) == (150, 100)
    assert run["metrics"]["dev"] == pytest.approx({"topics_f1": 2 * matched / total, "mood_accuracy": sum(moods) / 100})
    labels = run["labels"]["dev"]
    assert labels["mood/glad"]["support"] + labels["mood/sad"]["support"] == 100
    assert labels["topics/weather"]["recall"] == 1 > labels["topics/food"]["recall"]


def test_an_ensemble_wins_a_comparison_and_predicts_in_another_process(deeplo, command):
    keys = ("model=even_words,odd_words", "strategy=supervised", "embeddings=none", "pretrained=false", "workers=1")
    ran = deeplo("compare", *NOTES, *keys)
    best = ran.runs[-1]
    assert (len(best["members"]), best["path"]) == (2, ran.json["best"])
    assert best["metrics"]["dev"]["topics_f1"] > 0.9
    assert "Confusions in mood" in Path(ran.json["report"]).read_text("utf-8")
    (prediction,) = load(best["path"]).predict(["goal bread sad sad"])
    assert prediction.label == {"topics": {"sport", "food"}, "mood": "sad"}
    assert prediction.confidence == pytest.approx(
        prediction.layers["topics"].confidence * prediction.layers["mood"].confidence
    )

    predict = ("predict", f"run={best['path']}", "input=raw.txt", "output=out.jsonl", "--json")
    assert command(*predict).result().json["error"]["key"] == "plugins"
    assert command(*predict, f"plugins={PLUGIN / 'notes.py'}").result().status == 0
    answers = [(row["topics"], row["mood"]) for row in read_lines(Path("out.jsonl").read_text())]
    assert answers == [(["politics", "weather"], "glad"), ([], "sad")]


def test_a_batch_has_a_column_for_each_layer(deeplo):
    assert deeplo("suggest", *NOTES, "dataset.unlabelled=raw.txt", "size=2", "output=batch.csv").status == 0
    header, *rows = csv.reader(Path("batch.csv").read_text("utf-8-sig").splitlines())
    assert header[:4] == ["text", "label: topics", "label: mood", "checked"]
    rain, well = sorted(rows)
    assert well[1:3] == ["none", "sad"]

    def accept(topics):
        rain[1:4], well[2:4] = [topics, "glad", "x"], ["", "x"]
        with Path("batch.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, well, rain])
        return deeplo("accept", "input=batch.csv", "output=more.jsonl", "--json")

    assert accept("weather; politcs").json["error"]["line"] == 3
    assert accept("weather; politics").json["added"] == {"examples": 2}
    assert read_lines(Path("more.jsonl").read_text())[-2:] == [
        {"text": "well then sad sad", "topics": []},
        {"text": "rain vote glad glad", "topics": ["politics", "weather"], "mood": "glad"},
    ]


def test_a_tasks_file_may_have_another_name_than_the_task(deeplo, write):
    write("mine/task/my_tags.yaml", "# @package _global_\ntask:\n  _target_: deeplo.tasks.tagging.pos.PartsOfSpeech\n")
    ran = deeplo("--config-dir", "mine", "task=my_tags", "dataset=toy", "model=majority", "--json")
    assert (ran.status, ran.runs[0]["choices"]["task"]) == (0, "pos")


@pytest.mark.parametrize(("base", "key"), [("Task", "_target_"), ("Addition", "plugins")])
def test_a_task_that_is_incomplete_or_not_registered_is_refused_before_training(deeplo, write, base, key):
    imports = "from deeplo import Task\nfrom deeplo.tasks.classification.addition import Addition\n"
    write(f"mine/from_{base}.py", f"{imports}class Sums({base}):\n    name = 'sums'\n")
    write("mine/task/sums.yaml", f"_target_: from_{base}.Sums\n")
    write("sums.csv", "text,label\n0.5;1,0.5\n")
    ran = deeplo("--config-dir", "mine", "task=sums", "dataset.train=sums.csv", "model=rnn", "dry_run=true", "--json")
    assert ran.json["error"]["key"] == key
