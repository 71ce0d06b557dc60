"""How often `estimate`'s intervals cover the true share, and how wide they are.

    python benchmarks/slow/shares.py [DRAWS] [dev]

Each draw labels 200 of 3,000 rows at random. The model is `tfidf` with the topics that `estimate` adds. Its features
do not depend on the labels, so they are computed once. `dev` takes other rows, for making choices.
"""

import sys
from collections import defaultdict

import numpy as np
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy import sparse

from deeplo import Context, Prediction, Target
from deeplo.core.learner import seeded
from deeplo.corpora.classification.short_texts import AgNews
from deeplo.datasets.downloads import catalogue
from deeplo.labelling.estimate import TFIDF_SETTINGS
from deeplo.labelling.randomness import difference_in_predictions, difference_in_texts
from deeplo.labelling.shares import cross_predictions, evidence_of, shares
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.classification.topics import TOPIC_WEIGHT, topics_of
from deeplo.tasks import task_named

ROWS, LABELS, Z = 3000, 200, 1.959964
GROUPS = {"large": 0.6, "medium": 0.3, "small": 0.1}
TASK = task_named("classification")


def corpora(is_dev):
    news = AgNews().built_in(TASK)["train"].examples
    yield "AG News", news[ROWS:] if is_dev else news[:ROWS]
    if not is_dev:
        texts, labels = (pin.lines() for pin in catalogue("optimism"))
        yield "TweetEval emotion", TASK.corpus("train", zip(texts, labels, strict=True)).examples[:ROWS]


def grouped(rows):
    """Put rows into groups at random, each of which has twice the usual odds for one label, so that they differ."""
    names, rng = sorted(TASK.label_counts(rows)), seeded(0, "groups")
    odds = {name: [size * (1 + (n == k)) for k, size in enumerate(GROUPS.values())] for n, name in enumerate(names)}
    return [rng.choices(list(GROUPS), odds[row.label])[0] for row in rows]


class InTheSpan:
    """The same logistic regression as `Tfidf(topics=…)`, solved in the span of its training rows, which is quick."""

    def __init__(self, gram, numbers, examples):
        self.gram, self.numbers = gram, numbers
        self.kept = [numbers[example.id] for example in examples]
        values, vectors = np.linalg.eigh(gram[np.ix_(self.kept, self.kept)])
        self.basis = vectors[:, values > 1e-5] / np.sqrt(values[values > 1e-5])
        self.classifier = Tfidf().classifier(self.features(examples), Target(TASK, examples), Context())

    def features(self, examples):
        return self.gram[np.ix_([self.numbers[example.id] for example in examples], self.kept)] @ self.basis

    def predict(self, examples):
        return self.classifier.predict(examples, lambda _: self.features(examples))


def gram_of(rows):
    topics = topics_of([row.input for row in rows], TFIDF_SETTINGS["topics"])
    vectors = topics.ngram_vectors([row.input for row in rows])
    is_common = np.bincount(vectors.indices, minlength=vectors.shape[1]) > len(rows) / 20
    dense = np.hstack([vectors[:, is_common].toarray(), TOPIC_WEIGHT * (vectors @ topics.directions)])
    rare = sparse.csr_array(vectors[:, ~is_common])
    return dense @ dense.T + (rare @ rare.T).toarray()


def against_ppi(evidence, found):
    """Give `ppi-python` the same λ. It estimates the mean of an endless population, so its variance is larger."""
    y, f, rest = evidence.labels[evidence.sampled], evidence.predictions[evidence.sampled], ~evidence.sampled
    weight = float(evidence.weights(is_shared=True)[0] * rest.mean())
    for column, share in enumerate(found.shares[: y.shape[1]]):
        arrays = y[:, column], f[:, column], evidence.predictions[rest, column]
        low, high = (float(bound[0]) for bound in ppi_mean_ci(*arrays, alpha=0.05, lam=weight))
        ours = np.hypot(share.high - share.low, 2 * Z * np.sqrt(share.value * (1 - share.value) / ROWS))
        yield abs(float(ppi_mean_pointestimate(*arrays, lam=weight)[0]) - share.value), ours / (high - low)


def measure(name, gold, draws):
    groups, gram, numbers = grouped(gold), gram_of(gold), {row.id: number for number, row in enumerate(gold)}
    truth = {(s.label, s.group): s.value for s in _exact(gold, groups).shares}
    hits, widths, oracle, counted, refused, differences = defaultdict(list), defaultdict(list), [], [], 0, []
    for draw in range(draws):
        sampled = np.isin(np.arange(ROWS), seeded(draw, "sample").sample(range(ROWS), LABELS))
        rows = [row if is_in else row.unlabelled() for row, is_in in zip(gold, sampled, strict=True)]
        predictions = cross_predictions(rows, sampled, lambda some: InTheSpan(gram, numbers, some), draw)
        found = shares(TASK, rows, predictions, sampled, groups)
        alone = shares(TASK, rows, predictions[:1] * ROWS, sampled, groups)
        for ours, plain in zip(found.shares, alone.shares, strict=True):
            size = found.sizes[ours.group]
            normal = 2 * Z * np.sqrt(plain.value * (1 - plain.value) / size.sampled)
            hits[ours.group, ours.label].append(ours.low <= truth[ours.label, ours.group] <= ours.high)
            widths[ours.group, ours.label].append((ours.high - ours.low, plain.high - plain.low, normal))
        differences += [d.low <= truth[d.label, d.group] - truth[d.label, d.other] <= d.high for d in found.differences]
        names, evidence = evidence_of(TASK, rows, predictions, sampled)
        oracle += against_ppi(evidence, found)
        counted.append([np.mean([p.label == label for p in predictions]) - truth[label, None] for label in names])
        refused += bool(
            difference_in_texts(rows, sampled, ~sampled, groups)
            or difference_in_predictions(names, evidence.predictions, sampled, ~sampled)
        )
    for group in found.sizes:
        covered = np.array([np.mean(hits[group, label]) for label in names])
        mean = np.array([np.mean(widths[group, label], axis=0) for label in names])
        ratios = mean[:, 0] / mean[:, 1]
        print(
            f"{name}, {group or 'all'} ({found.sizes[group].rows} rows): coverage {covered.mean():.3f}",
            f"(by label {covered.round(3)}); width {ratios.mean():.3f} of labels alone (most {ratios.max():.3f}),",
            f"{np.mean(mean[:, 0] / mean[:, 2]):.3f} of the normal interval's",
        )
    gaps, ratios = np.array(oracle).T
    print(f"  Differences: coverage {np.mean(differences):.3f}. Refused as not random: {refused} of {draws}.")
    print(f"  Counting predictions is off by {np.mean(counted, axis=0).round(3)} on average.")
    print(f"  ppi-python: estimates differ by at most {gaps.max():.1e}; width ratio {ratios.mean():.3f}.", flush=True)


def _exact(gold, groups):
    return shares(TASK, gold, [Prediction(row.label, 1.0) for row in gold], [False] * len(gold), groups)


if __name__ == "__main__":
    for name, gold in corpora("dev" in sys.argv):
        measure(name, gold, int(sys.argv[1]) if sys.argv[1:] else 200)
