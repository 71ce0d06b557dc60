"""Distilled taggers against their teachers, as whole commands. The figures are in docs/distillation.md.

python benchmarks/slow/distillation.py [--split dev] [--only LANGUAGE ...] [KEY=VALUE ...]

A teacher is `pretrained` with `dataset.related=ud`, from the first 478 training tokens. The rest of the training file
is the raw text. Further keys go to `deeplo distil`. It takes about a quarter of an hour.
"""

import argparse
import gc
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import torch

import deeplo
from deeplo.core.sampling import take_budget
from deeplo.corpora.tagging.ud import Treebank
from deeplo.tasks import task_named

sys.path.append(str(Path(__file__).parents[1]))
from support.measuring import DEEPLO, Figures, timed

POS, LANGUAGES = task_named("pos"), ("estonian", "hungarian", "latvian", "turkish")
TEACHER = ("task=pos", "model=pretrained", "strategy=transfer", "dataset.related=ud")
TIMED_SENTENCES = {"teacher": 200, "student": None}


def run(*words: str) -> dict:
    return json.loads(timed(*DEEPLO, *words, "--json").output)["runs"][0]


def words_a_second(folder: str, sentences: list[tuple[str, ...]]) -> float:
    """Time a freshly loaded model on one thread, on text that it has not seen."""
    model = deeplo.load(folder, device="cpu")
    model.predict([["."]])
    gc.collect()
    gc.freeze()  # a pass over the teacher's libraries would take longer than the student's whole turn
    began = time.process_time()
    model.predict(sentences)
    return sum(map(len, sentences)) / (time.process_time() - began)


def distil(language: str, split: str, keys: list[str], folder: Path) -> tuple[float, float]:
    """Return the points that the student is behind, and how many times as fast it is."""
    corpora = Treebank(language=language).load(POS)
    labelled, rest = take_budget(corpora["train"].examples, POS, 478, None)
    POS.write(labelled, train := folder / f"{language}-train.conllu")
    POS.write(corpora[split].examples, test := folder / f"{language}-{split}.conllu")
    (raw := folder / f"{language}.txt").write_text("".join(f"{' '.join(each.input)}\n" for each in rest), "utf-8")
    data = f"dataset.train={train}", f"dataset.test={test}", f"dataset.related_without={language}", f"out={folder}"
    runs = {"teacher": run(*TEACHER, *data)}
    runs["student"] = run("distil", f"run={runs['teacher']['path']}", f"input={raw}", *keys)
    sentences = [example.input for example in corpora[split].examples]
    scores = {name: 100 * each["metrics"]["test"]["accuracy"] for name, each in runs.items()}
    speeds = {name: words_a_second(each["path"], sentences[: TIMED_SENTENCES[name]]) for name, each in runs.items()}
    shown = "; ".join(f"{name} {scores[name]:.1f}% at {speeds[name]:,.0f} words a second" for name in runs)
    print(f"{language}, {runs['student']['distilled']['raw']['tokens']:,} raw tokens: {shown}", flush=True)
    return scores["teacher"] - scores["student"], speeds["student"] / speeds["teacher"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", nargs="*")
    parser.add_argument("--split", default="test")
    parser.add_argument("--only", nargs="+", default=LANGUAGES)
    options, figures = parser.parse_args(), Figures()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [distil(language, options.split, options.keys, Path(scratch)) for language in options.only]
    figures.add("Points that a student is behind, on average", statistics.mean(gap for gap, _ in rows), most=4)
    figures.add("Times as fast as its teacher, at the least", min(times for _, times in rows), least=100)
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
