"""Holds `deeplo compare` against held-back test data. Run it on an idle machine; it resumes.

    python benchmarks/slow/compare.py twelve OUT [key=value …]     choice, interval and forecast on twelve datasets
    python benchmarks/slow/compare.py tagging OUT [key=value …]    POS from the first 478 tokens of eight languages

The keys, such as budget=5m or pretrained=false, go to each comparison. Each starts with an empty cache of features.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import pandas as pd

from deeplo.config.compose import Configs
from deeplo.core.records import Records
from deeplo.core.system.files import cache_folder
from deeplo.datasets.splits import Partition
from deeplo.report.exports import markdown
from deeplo.report.studies import Study
from deeplo.report.tables import Table
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from deeplo.store.finished import FinishedRun

TWELVE = {
    "Irish": ("task=pos dataset=ud dataset.language=ga", 478),
    "Lithuanian": ("task=pos dataset=ud dataset.language=lt", 478),
    "Maltese": ("task=pos dataset=ud dataset.language=maltese", 478),
    "Hausa": ("task=ner dataset=hausa", 1000),
    "Yorùbá": ("task=ner dataset=yoruba", 1000),
    "WikiGold": ("task=ner dataset=wikigold", 1000),
    "Amazon": ("task=classification dataset=amazon", 300),
    "IMDB": ("task=classification dataset=imdb", 300),
    "BANKING77": ("task=classification dataset=banking77", 500),
    "Icelandic": ("task=normalization dataset=historical dataset.language=is", 500),
    "Slovene": ("task=normalization dataset=historical dataset.language=sl_b", 500),
    "Swedish": ("task=normalization dataset=historical dataset.language=sv", 500),
}
LANGUAGES = ("et", "hu", "ga", "la", "lv", "lt", "tr", "uk")
CONFIGS = Configs()


def run_of(keys: Sequence[str]) -> Run:
    return Run(make_plan(keys, False, CONFIGS).jobs[0], lambda progress: None)


def with_a_test_set(keys: list[str], folder: Path) -> list[str]:
    """The sentiment sets have none, so 400 of their 1,000 sentences are held back."""
    run = run_of(keys)
    if "test" in run.corpora:
        return keys
    examples = random.Random(0).sample(run.corpora["train"].examples, len(run.corpora["train"].examples))
    for split, part in (("test", examples[:400]), ("train", examples[400:])):
        run.task.write(part, folder / f"{split}.tsv")
    return [*keys, f"dataset.train={folder}/train.tsv", f"dataset.test={folder}/test.tsv"]


def compared(keys: Sequence[str], folder: Path) -> tuple[Study, float]:
    started = time.monotonic()
    with (folder / "screen.txt").open("w") as screen:
        command = [sys.executable, "-m", "deeplo", "compare", *keys, f"out={folder}", "--json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, stderr=screen, check=False).stdout
    return Study.load(Path(json.loads(output)["report"]), ()), time.monotonic() - started


class Truth:
    """Test scores of candidates that are fitted on all labels."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys, self.predictions = [*keys, "dataset.dev_size=0"], {}

    def score(self, members: Sequence[dict[str, str]], size: int) -> float:
        each = []
        for choices in members:
            keys = (*self.keys, f"dataset.size={size}", *(f"{group}={name}" for group, name in choices.items()))
            run = run_of(keys)
            test = run.corpora["test"].examples
            if keys not in self.predictions:
                model = run._fit_and_score(Partition(run.splits.whole.labelled, {}), None).model
                self.predictions[keys] = list(model.predict([example.unlabelled() for example in test]))
            each.append(self.predictions[keys])
        predicted = each[0] if len(each) == 1 else list(map(run.task.label_type.combine, zip(*each, strict=True)))
        return run.task.primary_score(Records(run.task.records(test, predicted)), None)


def on_a_dataset(name: str, folder: Path, given: Sequence[str]) -> dict:
    keys, size = TWELVE[name]
    keys = with_a_test_set(keys.split(), folder)
    study, seconds = compared([*keys, f"dataset.size={size}", *given], folder)
    answer, best, truth = study.answer, FinishedRun(study.best), Truth(keys)
    scores = {row.name: truth.score(row.choices, size) for row in answer.rows[1:] if row.folds}
    scores[answer.rows[0].name] = best.score()
    unscored = sum(not row.folds for row in answer.rows)
    if best.result["choices"]["task"] != "normalization" and "pretrained" not in scores:
        scores["pretrained"] = truth.score([{"model": "pretrained"}], size)  # a race that misses it is to blame
    expected, margin = answer.expected, 1.96 * float(best.bootstrap[0].std(ddof=1))
    row = {"dataset": name, "labels": size, "winner": " & ".join(answer.rows[0].members), "candidates": len(scores)}
    row |= {"expected": expected.value, "low": expected.low, "high": expected.high, "test": best.score()}
    row |= {"covers": expected.low - margin <= best.score() <= expected.high + margin, "best": max(scores.values())}
    row["default model"] = scores[run_of(keys).job.setup.choices["model"]]
    if answer.curve is not None:
        subject = next(each for each in answer.rows if each.name == answer.curve.name)
        gain = truth.score(subject.choices, 2 * size) - scores[subject.name]
        row |= {"forecast": answer.curve.gain, "gain": gain}
    return row | {"out of time": unscored, "seconds": round(seconds)}


def on_a_language(language: str, folder: Path, given: Sequence[str]) -> dict:
    keys = f"task=pos dataset=ud dataset.language={language} dataset.size=478 dataset.sample=first".split()
    study, seconds = compared([*keys, *given], folder)
    winner, score = " & ".join(study.answer.rows[0].members), FinishedRun(study.best).score()
    return {"language": language, "winner": winner, "test": score, "seconds": round(seconds)}


def main(part: str, out: str, *given: str) -> None:
    names, measure = {"twelve": (TWELVE, on_a_dataset), "tagging": (LANGUAGES, on_a_language)}[part]
    downloads, rows = cache_folder() / "downloads", []
    for name in names:
        folder = Path(out, " ".join([part, *given]).replace("=", "-"), name).absolute()
        if not (done := folder / "row.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            (cache := folder / "cache").mkdir(parents=True)
            (cache / "downloads").symlink_to(downloads)
            os.environ["DEEPLO_CACHE"] = str(cache)
            done.write_text(json.dumps(measure(name, folder, given)))
        rows.append(json.loads(done.read_text()))
        print(rows[-1], file=sys.stderr, flush=True)
    frame = pd.DataFrame(rows)
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in frame.to_numpy()]
    print(markdown(Table(list(frame.columns), cells, title=" ".join([part, *given]))))
    print(f"Mean test score: {frame['test'].mean():.3f}. Longest: {frame['seconds'].max()} s.")
    if part == "twelve":
        errors = (frame["forecast"] - frame["gain"]).dropna()
        print(f"Behind the best candidate by {(frame['best'] - frame['test']).mean():.4f} on average.")
        print(f"The interval covers the test score in {frame['covers'].sum()} of {len(frame)}.")
        print(f"The forecast errs by {fmean(errors.abs()):.3f} on average, with a bias of {fmean(errors):+.3f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
