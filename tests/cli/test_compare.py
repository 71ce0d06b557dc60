import csv
import json
import random
import re
import shlex
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

import deeplo as package

PLUGINS = Path(__file__).parents[1] / "compare_plugins"
CLASSIFY = ("compare", "task=classification", "--config-dir", PLUGINS, "embeddings=none", "workers=1", "--json")
PLAIN = (*CLASSIFY, "strategy=supervised")
QUICK = (*PLAIN, "dataset.folds=3")


@pytest.fixture
def texts(write):
    def texts(name="train.tsv", count=300, shuffles=False):
        classes = ["ab"[number % 2] for number in range(count)]
        labels = random.Random(1).sample(classes, count) if shuffles else classes
        rng = random.Random(name)  # so that no text is a near-duplicate of another
        rows = (f"{classes[n]} {rng.getrandbits(64):x} {rng.getrandbits(64):x}\t{labels[n]}\n" for n in range(count))
        return write(name, "text\tlabel\n" + "".join(rows))

    return texts


def verdicts(ran):
    return {each["name"]: each["verdict"] for each in ran.json["comparisons"]}


def test_it_finds_what_helps_keeps_the_winner_and_goes_on_from_the_store(deeplo, texts, fits):
    files = (f"dataset.train={texts()}", f"dataset.test={texts('test.tsv')}", f"dataset.unlabelled={texts('raw.tsv')}")
    arguments = (*CLASSIFY, *files, "model=good,poor", "strategy=boost,harm,noisy_first")
    ran = deeplo(*arguments)
    assert ran.status == 0, ran.err
    found = verdicts(ran)
    assert found["good against guessing"] == found["good + boost against good"] == "helps"
    assert found["poor against good"] == found["good + harm against good"] == "hurts"
    assert "good + boost against guessing" not in found  # the default model has settled that
    assert "needs dataset.noisy" in ran.err
    assert ran.err.rstrip().splitlines()[-1].startswith("To use the model: deeplo predict run=")

    *folds, best = ran.runs
    assert best["path"] == ran.json["best"]
    assert (best["choices"]["model"], best["choices"]["strategy"]) == ("good", "boost")
    assert best["counts"]["train"] == {"examples": 300}
    assert ran.json["expected"]["low"] < best["metrics"]["test"]["macro_f1"] < ran.json["expected"]["high"]
    assert re.search(rf"\(yours\) +extrapolated +{ran.json['expected']['value']:.3f}", ran.err)
    assert all(run["metrics"].keys() == {"dev"} for run in folds)
    sizes = Counter(len(fit["train"]) for fit in fits())
    assert sizes.keys() == {60, 120, 240, 300}
    assert sizes[300] == 1

    (prediction,) = package.load(best["path"], [PLUGINS / "guessers.py"]).predict(["a new text"])
    assert prediction.confidence == pytest.approx(0.95, abs=0.025)  # the model itself says 0.99

    again = deeplo(*arguments)
    assert not fits()
    assert all(run["cached"] for run in again.runs)
    assert (again.json["best"], verdicts(again)) == (best["path"], found)

    page = Path(ran.json["report"])
    before = page.read_text()
    page.unlink()
    assert deeplo("report", f"study={page.parent}", "--json").json == ran.json
    assert page.read_text() == before
    assert "extrapolation" in before
    assert "(cross-validated, seed 1)" in before
    opening = before.partition("<details")[0]
    assert all(text in opening for text in ("The best choice is good with boost", "Adding harm", "precision"))
    assert "Holm" not in opening
    assert "Tsamardinos, I." in page.with_name("paper.tex").read_text()
    assert ran.err.count("seconds a fit") == 1  # a log gets lines, and the table only at the end

    hint = next(line for line in ran.err.splitlines() if line.startswith("To label more: deeplo "))
    assert deeplo(*shlex.split(hint)[4:], "size=5").status == 0
    assert [(fit["name"], len(fit["train"])) for fit in fits()] == [("good", 300)]

    moved = Path(shutil.move("outputs", "elsewhere"))
    rebuilt = deeplo("report", f"study={moved / 'studies' / page.parent.name}", "--json")
    assert rebuilt.json["best"] == str(moved.absolute() / "runs" / Path(best["path"]).name)
    assert Path(rebuilt.json["report"]).read_text() == before.replace("run=outputs/", "run=elsewhere/")


def test_the_winner_meets_the_trivial_baseline_where_the_default_model_does_not_beat_it(deeplo, texts):
    ran = deeplo(*QUICK, f"dataset.train={texts()}", "model=poor,good")
    assert list(verdicts(ran).items())[-1] == ("good against guessing", "helps")
    assert verdicts(ran)["poor against guessing"] == "cannot tell"
    assert ran.json["beats_trivial"] is True
    assert "the winner having been chosen" in ran.err


def test_if_the_refit_fails_the_next_best_is_kept_but_never_a_trivial_one(deeplo, texts, write):
    write("mine/model/huge.yaml", "_target_: guessers.Guesser\nname: huge\naccuracy: 1\ntrouble: overflows\n")
    arguments = (*QUICK, "--config-dir", "mine", f"dataset.train={texts(count=100)}")
    ran = deeplo(*arguments, "model=huge,good")
    assert ran.status == 1
    assert (ran.runs[-1]["choices"]["model"], ran.runs[-1]["path"]) == ("good", ran.json["best"])
    assert ran.json["expected"]["value"] < 0.97
    assert "huge failed in its refit: MemoryError" in ran.err
    assert "failed in the refit on all labels: huge." in ran.err
    assert "The best choice is good" in ran.err

    alone = deeplo(*arguments, "model=huge")
    assert (alone.status, alone.json["best"]) == (1, None)
    assert "The best choice is huge" in alone.err
    assert "No model was kept" in alone.err


def test_an_ensemble_wins_where_errors_are_independent_and_python_gets_a_frame(texts, tmp_path):
    frame = package.compare(
        "embeddings=none",
        task="classification",
        dataset={"train": texts(), "test": texts("test.tsv"), "folds": 3},
        model=["good", "other", "third"],
        strategy="supervised",
        workers=2,
        out=tmp_path / "store",
        config_dirs=[PLUGINS],
    )
    assert frame.loc[0, ["candidate", "model", "state"]].tolist() == ["ensemble of 3", "ensemble", "winner"]
    assert set(frame["model"]) == {"ensemble", "good", "other", "third", "majority"}
    result = json.loads((Path(frame.attrs["best"]) / "result.json").read_text())
    assert sorted(each["model"] for each in result["members"]) == ["good", "other", "third"]
    assert result["metrics"]["test"]["accuracy"] > 0.8  # each has 0.75, and a vote of three 0.84
    paper = Path(frame.attrs["report"]).with_name("paper.md").read_text("utf-8")
    assert sorted(re.search(r"ensemble of 3 combines (.*?)\.", paper)[1].split("; ")) == ["good", "other", "third"]
    assert len(package.load(frame.attrs["best"], [PLUGINS / "guessers.py"]).predict(["a", "b"])) == 2


def test_with_shuffled_labels_nothing_beats_the_trivial_baseline(deeplo, texts):
    """In macro F1 any guess that names both classes beats `majority`."""
    ran = deeplo(*QUICK, f"dataset.train={texts(shuffles=True)}", "model=good")
    assert "Nothing beats the trivial baseline" in ran.err
    assert set(verdicts(ran).values()) == {"cannot tell"}
    assert ran.json["best"]


def test_a_tie_with_the_lookup_is_no_sign_of_bad_labels(deeplo, write):
    rng = random.Random(0)
    words = ("".join(f"w{(n := rng.randrange(6))}\tT{n}\n" for _ in range(8)) + "\n" for _ in range(40))
    keys = ("task=pos", f"dataset.train={write('train.tsv', ''.join(words))}", "dataset.folds=3", "model=hmm")
    ran = deeplo("compare", *keys, "strategy=supervised", "embeddings=none", "workers=1", "--json")
    assert verdicts(ran) == {"hmm against majority": "cannot tell"}
    assert "Nothing beats" not in ran.err


@pytest.mark.parametrize("count", [2, 12])
def test_too_few_examples_still_give_a_model(deeplo, texts, count):
    ran = deeplo(*PLAIN, f"dataset.train={texts(count=count)}", "model=good", "model.accuracy=1")
    assert f"{count} examples are too few" in ran.err
    assert set(verdicts(ran).values()) == {"cannot tell"}
    assert package.load(ran.json["best"], [PLUGINS / "guessers.py"]).predict(["b"])[0].label == "b"


def test_dev_joins_the_labels_unless_a_budget_limits_them(deeplo, texts):
    files = (f"dataset.train={texts(count=40)}", f"dataset.dev={texts('dev.tsv', 20)}", "model=good", "dataset.folds=2")
    assert deeplo(*PLAIN, *files).runs[-1]["counts"]["train"] == {"examples": 60}
    assert deeplo(*PLAIN, *files, "dataset.size=30").runs[-1]["counts"]["train"] == {"examples": 30}


@pytest.mark.parametrize(("trouble", "error"), [("raises", "a bug"), ("dies", "process died")])
def test_a_candidate_that_fails_does_not_stop_the_others(deeplo, texts, write, trouble, error):
    write("mine/model/broken.yaml", f"_target_: guessers.Guesser\nname: broken\ntrouble: {trouble}\n")
    ran = deeplo(*QUICK, "--config-dir", "mine", f"dataset.train={texts(count=40)}", "model=broken,good")
    assert ran.status == 1
    assert error in ran.err
    assert ran.runs[-1]["status"] == "done"


def test_ctrl_c_gives_the_answer_so_far_and_ends_the_workers(command, texts, write, tmp_path, fits):
    write("mine/model/stuck.yaml", "_target_: guessers.Guesser\nname: stuck\ntrouble: hangs\n")
    running = command(*PLAIN, "--config-dir", "mine", f"dataset.train={texts()}", "model=good,stuck", "budget=1h")
    log, deadline = tmp_path / "fits.jsonl", time.monotonic() + 120
    while not (log.exists() and "stuck" in log.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    running.send_signal(signal.SIGINT)
    ran = running.result()
    assert ran.status == 130, ran.err
    assert ran.runs[-1]["choices"]["model"] == "good"
    assert (Path(ran.json["best"]) / "model").is_dir()
    assert not any(Path(f"/proc/{fit['pid']}").exists() for fit in fits())


def test_the_shortest_budget_still_gives_the_default_model(deeplo):
    ran = deeplo("compare", "task=pos", "dataset=toy", "dataset.size=400", "budget=0.001s", "workers=1", "--json")
    assert ran.status == 0, ran.err
    assert ran.runs[-1]["choices"]["model"] == "crf"
    assert "was not reached" in ran.err
    with Path(ran.json["table"]).with_name("verdicts.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert float(row["difference"]) > 0
    assert row["standard_error"] == row["low"] == row["high"] == ""  # one fold gives no interval
    assert ran.json["beats_trivial"] is None
    assert "Nothing beats" not in ran.err
    (prediction,) = package.load(ran.json["best"]).predict(["one two"])
    assert len(prediction.token_confidences) == 2


@pytest.mark.parametrize(
    ("task", "model"), [("normalization", "lookup"), ("language_modelling", "ngram"), ("ner", "hmm")]
)
def test_other_tasks(deeplo, task, model):
    keys = (
        f"task={task}",
        "dataset=toy",
        "dataset.folds=3",
        f"model={model}",
        "strategy=supervised",
        "embeddings=none",
    )
    ran = deeplo("compare", *keys, "workers=1", "--json")
    assert ran.status == 0, ran.err
    assert ran.json["beats_trivial"] is not False
    assert (
        ran.json["expected"]["low"]
        < ran.runs[-1]["metrics"]["dev"][ran.runs[-1]["primary"]]
        < ran.json["expected"]["high"]
    )
    gain = ran.json["twice_the_labels"]
    assert gain is None if task == "language_modelling" else gain > 0


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("budget=soon", "no length of time"),
        ("budget=0", "no length of time"),
        ("model=crff", "Did you mean crf"),
        ("seed=1,2", "Give seed one value"),
        ("model.c3=1", "There is no key model.c3"),
        ("model.backoff=much", "model.backoff must be a number"),
        ("embeddings=file", "embeddings.path is needed"),
        ("model=tfidf", "is made for classification"),
        ("experiment=kann", "no use for experiment"),
    ],
)
def test_wrong_input(deeplo, argument, message):
    ran = deeplo("compare", "task=pos", "dataset=toy", argument, "--json")
    assert ran.status == 2
    assert message in ran.json["error"]["message"]
