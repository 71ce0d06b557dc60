"""How many flipped labels `review` puts first, beside cleanlab on the same probabilities.

    python benchmarks/slow/review.py [DRAWS] [dev]

Each draw takes 500 texts of AG News and gives 50 of them another class. `dev` takes other texts, for making choices.
"""

import sys
from dataclasses import replace

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

from deeplo import Target
from deeplo.core.learner import seeded
from deeplo.corpora.classification.short_texts import AgNews
from deeplo.datasets.splits import folds_of
from deeplo.labelling.review import FOLDS, TFIDF_SETTINGS, suspects
from deeplo.models.classification.tfidf import Tfidf
from deeplo.runner.fitting import fit
from deeplo.tasks import task_named

TASK, LABELS, FLIPS, REVIEWED = task_named("classification"), 500, 50, 75
LEARNER = Tfidf(**TFIDF_SETTINGS)


def found(news, draw):
    rng, names = seeded(draw, "flips"), sorted(TASK.label_counts(news))
    rows = rng.sample(news, LABELS)
    rows[:FLIPS] = [replace(r, labels={"main": rng.choice([n for n in names if n != r.label])}) for r in rows[:FLIPS]]
    guesses = {}
    for part in folds_of(rows, TASK, FOLDS, draw):
        model = fit(TASK, LEARNER, Target(TASK, part.labelled), pool=[r.unlabelled() for r in rows], seed=draw).model
        guesses |= zip((row.id for row in part.scored["dev"]), model.predict(part.scored["dev"]), strict=True)
    predictions, numbers = [guesses[row.id] for row in rows], {row.id: number for number, row in enumerate(rows)}
    given = np.array([names.index(row.label) for row in rows]), np.array([each.probabilities for each in predictions])
    orders = {
        "deeplo": [numbers[suspect.example.id] for suspect in suspects(TASK, rows, predictions)],
        "cleanlab's ranking": np.argsort(get_label_quality_scores(*given)),
        "cleanlab's issues": find_label_issues(*given, return_indices_ranked_by="self_confidence", n_jobs=1),
    }
    return {name: int((np.array(order[:REVIEWED]) < FLIPS).sum()) for name, order in orders.items()}


if __name__ == "__main__":
    news = AgNews().built_in(TASK)["train"].examples
    draws = [found(news[3000:] if "dev" in sys.argv else news[:3000], n) for n in range(int([*sys.argv, 10][1]))]
    for name in draws[0]:
        counts = [draw[name] for draw in draws]
        print(f"{name}: {np.mean(counts) / FLIPS:.1%} of the flips are among the first {REVIEWED}; {counts} of {FLIPS}")
