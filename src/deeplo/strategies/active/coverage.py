"""A batch that covers the model's uncertainties about the whole pool. SciPy is imported with this module."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from deeplo.core.examples import Example, parts
from deeplo.core.labels.scaling import Array
from deeplo.models.classification.tfidf_features import NgramWeights
from deeplo.strategies.active.questions import Question

_MOST_ITEMS = 3000
_NEIGHBOURS = 20
_SHARPNESS = 3  # so that many small uncertainties about a common word do not outweigh one real doubt


def covering_order(
    questions: Sequence[Question], uncertainties: Sequence[Array], labelled: Iterable[Example], size: int
) -> list[int]:
    """Weighted facility location: greedily, per unit of cost, maximise Σ_j u_j max_{i ∈ batch} k(i, j).

    The items i and j are the pool's distinct words in tagging, and otherwise its inputs; k is the cosine of their
    character n-grams. u_j = Σ uncertainty³ / (1 + n_j), over j's occurrences in the pool; n_j are labelled already.
    Once `size` is spent, the remaining questions follow in the order of their last known gains.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    items = [np.array([numbers[item] for item in parts(question.examples[0].input)]) for question in questions]
    weights = [question.copies * own**_SHARPNESS for question, own in zip(questions, uncertainties, strict=True)]
    known = Counter(item for example in labelled for item in parts(example.input))
    mass = np.bincount(np.concatenate(items), np.concatenate(weights)) / [1 + known[item] for item in numbers]
    similar = similarities(list(numbers), mass)
    covered = np.zeros(len(mass))

    def reach(number: int) -> tuple[np.ndarray, np.ndarray]:
        """The items that a question says something about, and how much."""
        rows = [slice(similar.indptr[item], similar.indptr[item + 1]) for item in items[number]]
        near, closeness = (np.concatenate([array[row] for row in rows]) for array in (similar.indices, similar.data))
        closest_first = np.argsort(-closeness)
        near, first = np.unique(near[closest_first], return_index=True)
        return near, closeness[closest_first[first]]

    reaches = [reach(number) for number in range(len(questions))]

    def entry(number: int) -> tuple[float, int]:
        near, closeness = reaches[number]
        return -float(mass[near] @ (closeness - covered[near]).clip(0)) / questions[number].cost, number

    # Gains only shrink, so a question whose fresh gain still leads is the best one (Minoux 1978).
    waiting, chosen = sorted(map(entry, range(len(questions)))), []
    while waiting and size > 0:
        fresh = entry(heapq.heappop(waiting)[1])
        if waiting and fresh > waiting[0]:
            heapq.heappush(waiting, fresh)
            continue
        chosen.append(number := fresh[1])
        near, closeness = reaches[number]
        covered[near] = np.maximum(covered[near], closeness)
        size -= questions[number].cost
    return chosen + [number for _, number in sorted(waiting)]


def similarities(texts: Sequence[str], mass: Array) -> sparse.csr_array:
    """[items, items], with 1 on the diagonal. Only the items of most mass have neighbours, which bounds the work."""
    kept = np.argsort(-mass, kind="stable")[:_MOST_ITEMS]
    _, vectors = NgramWeights.fit("characters", 4, [texts[item] for item in kept], 50_000)
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    nearest = np.argpartition(-cosines, min(_NEIGHBOURS, len(kept) - 1))[:, :_NEIGHBOURS]
    values = np.take_along_axis(cosines, nearest, axis=1)
    places = np.repeat(kept, nearest.shape[1]), kept[nearest].ravel()
    return sparse.csr_array((values.ravel(), places), shape=(len(texts),) * 2) + sparse.eye_array(len(texts))
