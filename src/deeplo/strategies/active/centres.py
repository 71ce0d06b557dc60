"""Choosing texts that stand for many others: those nearest to the centres of k-means clusters."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import as_string
from deeplo.core.labels.scaling import Array
from deeplo.core.learner import Context
from deeplo.core.task import Task
from deeplo.strategies.active.questions import Question

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
"""Turns texts into vectors of length 1, [texts, width]."""

_CANDIDATES_FOR_EACH = 6
_TOPICS = 100
_MOST_FOR_FULL_STEPS = 10_000


def encoder_of(learner: Any, task: Task, context: Context) -> Embed | None:
    """Return the pretrained encoder of whole texts under a learner's strategies, if there is one."""
    if hasattr(learner, "text_vectors"):
        return None if task.label_type.per_token else learner.text_vectors(task, context)
    inner = getattr(learner, "inner", None) or getattr(learner, "model", None)
    return inner and encoder_of(inner, task, context)


def first_order(questions: Sequence[Question], embed: Embed | None, size: int, rng: random.Random) -> list[int]:
    """Order the questions where there are no labels yet. Without an encoder, the vectors are LSA topics."""
    texts = [as_string(question.examples[0].input) for question in questions]
    count = size * len(questions) // sum(question.cost for question in questions)
    chosen = centres((embed or _topic_vectors)(texts), np.array([each.copies for each in questions], float), count, rng)
    return list(dict.fromkeys([*chosen, *rng.sample(range(len(texts)), len(texts))]))


def doubtful_centres(
    questions: Sequence[Question], doubt: Array, embed: Embed, size: int, rng: random.Random
) -> list[int]:
    """Cluster the most doubtful texts, weighted by their doubt, and take one of each cluster first (Zhdanov 2019)."""
    ranked = np.argsort(-doubt, kind="stable")
    near = ranked[: _CANDIDATES_FOR_EACH * size]
    vectors = embed([as_string(questions[number].examples[0].input) for number in near])
    return list(dict.fromkeys([*near[centres(vectors, doubt[near] + 1e-9, size, rng)].tolist(), *ranked.tolist()]))


def centres(vectors: NDArray[np.float32], weights: Array, count: int, rng: random.Random) -> list[int]:
    """Return the row nearest to each of `count` centres, the heaviest cluster first."""
    from sklearn.cluster import KMeans, MiniBatchKMeans

    distinct = np.unique(vectors, axis=0, return_index=True)[1]
    if not 0 < count < len(distinct):
        return distinct.tolist()[:count]
    method = KMeans if len(vectors) <= _MOST_FOR_FULL_STEPS else MiniBatchKMeans
    clusters = method(count, n_init=1, random_state=rng.getrandbits(31)).fit(vectors, sample_weight=weights)
    distances = np.linalg.norm(vectors - clusters.cluster_centers_[clusters.labels_], axis=1)
    nearest = {clusters.labels_[row]: row for row in np.argsort(-distances).tolist()}
    mass = np.bincount(clusters.labels_, weights)
    return [nearest[cluster] for cluster in sorted(nearest, key=lambda cluster: -mass[cluster])]


def _topic_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    from deeplo.models.classification.topics import topics_of

    topics = topics_of(texts, _TOPICS)
    blocks = (texts[start : start + _MOST_FOR_FULL_STEPS] for start in range(0, len(texts), _MOST_FOR_FULL_STEPS))
    vectors = np.concatenate([topics.ngram_vectors(block) @ topics.directions for block in blocks])
    return np.pad(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), ((0, 0), (0, 1)))
