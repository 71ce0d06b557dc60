"""Whether 300 labels that `suggest` chooses match 600 random ones, on BANKING77 with a pretrained encoder.

    python benchmarks/slow/batches.py FOLDER [RANDOM_SHARE …]

FOLDER is Datasets/BANKING77 of github.com/jianguoz/Few-Shot-Intent-Detection. The pool is its train_5, train_10 and
valid, and models are scored on its test split. The first batch has no labels to go by.
"""

import sys
from pathlib import Path

import numpy as np

from deeplo import Context, Target
from deeplo.core.learner import seeded
from deeplo.labelling.suggest import Request, choose
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.runner.fitting import fit
from deeplo.strategies.active.questions import open_questions
from deeplo.tasks import task_named

TASK, SEEDS, BATCHES, RANDOM_LABELS = task_named("classification"), range(1, 6), (150, 50, 50, 50), 600
LEARNER = Pretrained(encoder="sentence-transformers/all-mpnet-base-v2", surface_weight=0)


def read(folder, *splits):
    lines = (
        [(folder / split / name).read_text("utf-8").splitlines() for name in ("seq.in", "label")] for split in splits
    )
    return TASK.corpus(
        splits[0], {text: label for pair in lines for text, label in zip(*pair, strict=True)}.items()
    ).examples


def accuracy(model, test):
    return np.mean([guess.label == each.label for guess, each in zip(model.predict(test), test, strict=True)])


def after_batches(pool, random_share, seed):
    gold, labelled, model = {each.id: each for each in pool}, [], None
    embed, hidden = LEARNER.text_vectors(TASK, Context(seed)), [each.unlabelled() for each in pool]
    for number, size in enumerate(BATCHES):
        request, questions = (
            Request(output=Path(), size=size, random_share=random_share),
            open_questions(hidden, labelled, TASK),
        )
        batch, _ = choose(TASK, questions, model, labelled, embed, request, seeded(seed, f"batch {number}"))
        labelled += [gold[each.id] for each in batch]
        model = fit(TASK, LEARNER, Target(TASK, labelled), seed=seed).model
    return model


def report(name, models, test):
    scores = np.array([accuracy(model, test) for model in models])
    print(f"{name}: accuracy {scores.mean():.4f} ± {scores.std(ddof=1):.4f}; by seed {scores.round(4)}", flush=True)


if __name__ == "__main__":
    pool, test = read(Path(sys.argv[1]), "train_5", "train_10", "valid"), read(Path(sys.argv[1]), "test")
    print(f"The pool has {len(pool):,} texts, and the test set {len(test):,}.")
    drawn = (seeded(seed, "random").sample(pool, RANDOM_LABELS) for seed in SEEDS)
    report(f"{RANDOM_LABELS} at random", (fit(TASK, LEARNER, Target(TASK, some)).model for some in drawn), test)
    for share in map(float, sys.argv[2:] or ("0", "0.2")):
        report(f"{sum(BATCHES)} with random_share={share}", (after_batches(pool, share, seed) for seed in SEEDS), test)
