"""Times our TF-IDF, sparse solver and AUC beside scikit-learn's. Run it with OMP_NUM_THREADS=1.

Its argument is a folder with `train.csv` and `test.csv`, each with a header and then a text and a class in each row,
such as `banking_data` of github.com/PolyAI-LDN/task-specific-datasets.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import average_precision_score, roc_auc_score

from deeplo.models.classification.linear import sklearn_penalty
from deeplo.models.classification.sparse_softmax import fit_by_adagrad
from deeplo.models.classification.tfidf_features import NgramWeights, side_by_side
from deeplo.tasks.classification.scores import _areas

STRENGTH = 0.01
EPOCHS = 15
REPEATS = 100


@contextmanager
def timing(name: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{name}: {time.process_time() - started:.3f} s", flush=True)


def main(folder: Path) -> None:
    (texts, labels), (test_texts, test_labels) = (
        pd.read_csv(folder / name).to_numpy().T for name in ("train.csv", "test.csv")
    )
    classes, answers = np.unique(labels, return_inverse=True)
    with timing("TF-IDF, ours"):
        fitted = NgramWeights.fit("words", 2, texts, 200_000), NgramWeights.fit("characters", 4, texts, 200_000)
    with timing("TF-IDF, scikit-learn"):
        for unit, longest in (("word", 2), ("char_wb", 4)):
            options = {"analyzer": unit, "ngram_range": (1, longest), "sublinear_tf": True, "dtype": np.float32}
            TfidfVectorizer(**options).fit_transform(texts)
    train = side_by_side([vectors for _, vectors in fitted])
    test = side_by_side([block.vectors(test_texts) for block, _ in fitted])

    with timing("AdaGrad, ours"):
        costs, rng = np.ones(len(classes), np.float32), np.random.default_rng(0)
        weights, bias = fit_by_adagrad(train, answers, costs, STRENGTH, EPOCHS, rng, lambda epoch: None)
    scores = test @ weights + bias
    print(f"  accuracy {np.mean(classes[scores.argmax(1)] == test_labels):.3f}")

    is_first, score = (test_labels == classes[0]).astype(float), scores[:, 0].astype(float)
    resampled = rng.poisson(1, len(score)).astype(float)
    with timing(f"AUC and average precision {REPEATS} times, ours"):
        for _ in range(REPEATS):
            _areas(is_first, score, resampled)
    with timing(f"AUC and average precision {REPEATS} times, scikit-learn"):
        for metric in (roc_auc_score, average_precision_score) * REPEATS:
            metric(is_first, score, sample_weight=resampled)

    rivals = {"SGD": SGDClassifier("log_loss", alpha=STRENGTH / len(texts), random_state=0)}
    rivals |= {name: LogisticRegression(solver=name, **sklearn_penalty(STRENGTH)) for name in ("lbfgs", "newton-cg")}
    for name, rival in rivals.items():
        with timing(f"{name}, scikit-learn"):
            rival.fit(train, labels)
        print(f"  accuracy {rival.score(test, test_labels):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
