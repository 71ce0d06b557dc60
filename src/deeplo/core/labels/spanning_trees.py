"""Finding the best dependency tree, given a score for each arc.

`scores` has shape [words, words + 1]: row d - 1 scores the heads of word d, and column 0 is the root.
"""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Heads = NDArray[np.intp]


def best_tree(scores: Scores) -> list[int]:
    """Return each word's head in the best tree that has exactly one word under the root. Scores must be finite.

    Every arc from the root pays a penalty larger than any other difference, so the best tree has only one.
    """
    size = len(scores) + 1
    square = np.full((size, size), -np.inf)
    square[1:] = scores
    square[1:, 0] -= 1 + np.ptp(scores, axis=1).sum()
    np.fill_diagonal(square, -np.inf)
    return _chu_liu_edmonds(square)[1:].tolist()


def _chu_liu_edmonds(scores: Scores) -> Heads:
    """Contract cycles of best heads until none is left, and then open them again (Chu and Liu 1965; Edmonds 1967)."""
    contractions = []
    while len(cycle := np.array(first_cycle((heads := scores.argmax(axis=1)).tolist()))):
        others = np.setdiff1d(np.arange(len(scores)), cycle)
        as_head = scores[np.ix_(others, cycle)]
        as_dependent = scores[np.ix_(cycle, others)] - scores[cycle, heads[cycle]][:, None]
        contractions.append((cycle, others, heads, as_head.argmax(axis=1), as_dependent.argmax(axis=0)))
        scores = np.pad(scores[np.ix_(others, others)], (0, 1), constant_values=-np.inf)
        scores[:-1, -1], scores[-1, :-1] = as_head.max(axis=1), as_dependent.max(axis=0)
    for members, others, opened, best_head, best_entry in reversed(contractions):
        is_under_cycle = heads[:-1] == len(others)
        opened[others] = np.where(is_under_cycle, members[best_head], others[heads[:-1] % len(others)])
        opened[members[best_entry[heads[-1]]]] = others[heads[-1]]
        heads = opened
    return heads


def first_cycle(heads: list[int]) -> list[int]:
    """Return the nodes of a cycle, or an empty list. `heads[0]`, which belongs to the root, is ignored."""
    reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        path, node = [], start
        while node and not reached_from[node]:
            reached_from[node] = start
            path.append(node)
            node = heads[node]
        if reached_from[node] == start:
            return path[path.index(node) :]
    return []


def best_projective_tree(scores: Scores) -> list[int]:
    """Return the heads of the best tree with one root and no crossing arcs (Eisner 1996).

    The charts are indexed by [head, distance], so that all spans of one width are filled at once.
    """
    size = len(scores)
    # `right` and `left` hold complete spans, also indexed `by_end`. The `arc` spans end in a dependent of the head.
    right, left, right_by_end, left_by_end, right_arc, left_arc = np.zeros((6, size, size))
    arc_split, right_split, left_split = np.zeros((3, size, size), np.intp)
    for width in range(1, size):
        starts, count = np.arange(size - width), size - width
        inner = right[:count, :width] + left[width:, :width][:, ::-1]
        arc_split[:count, width], best = inner.argmax(axis=1), inner.max(axis=1)
        right_arc[:count, width] = best + scores[starts + width, starts + 1]
        left_arc[width:, width] = best + scores[starts, starts + width + 1]
        spans = right_arc[:count, 1 : width + 1] + right_by_end[width:, :width][:, ::-1]
        right_split[:count, width] = spans.argmax(axis=1) + 1
        right[:count, width] = right_by_end[width:, width] = spans.max(axis=1)
        spans = left_arc[width:, 1 : width + 1] + left_by_end[:count, :width][:, ::-1]
        left_split[width:, width] = spans.argmax(axis=1) + 1
        left[width:, width] = left_by_end[:count, width] = spans.max(axis=1)
    words = np.arange(size)
    root = int((left[words, words] + right[words, size - 1 - words] + scores[:, 0]).argmax())
    heads, complete = [0] * size, [(root, 0), (root, size - 1)]
    while complete:
        head, end = complete.pop()
        if head != end:
            dependent = head + right_split[head, end - head] if end > head else head - left_split[head, head - end]
            heads[dependent] = int(head) + 1
            first, last = sorted((head, dependent))
            middle = first + arc_split[first, last - first]
            complete += [(dependent, end), (first, middle), (last, middle + 1)]
    return heads
