"""The hashed features of every possible arc in a sentence (McDonald et al. 2005).

Direction is measured against the side on which the treebank usually has the head of that tag. So what is learnt from
a language with prepositions also holds for one with postpositions. A saved parser's weights belong to these hashes.
"""

import functools
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deeplo.core.labels.treebank import base_of, features_in, heads_of, relations_of
from deeplo.models.parsing.sentences import Sentence
from deeplo.models.parsing.universal_rules import EDGE, ROOT, TAG_COUNT, tag_number

HASH_BITS = 18
FEATURE_BUCKETS = 512
DISTANCES = 17
ORDER_RELATIONS = ("nsubj", "obj", "obl", "nmod", "amod", "case", "det", "advcl", "acl", "aux", "mark", "advmod")

# `d.` is about the dependent, and `h.` about the head. `form` is a word's case or verb form, and `rank` says whether
# it is the first or last of its tag. `verbs`, `marks`, `rivals` and `peers` count the words in between that are verbs,
# punctuation, of the head's tag and of the dependent's.
_FOR_RELATIONS = (
    *("d.tag", "d.tag h.tag side", "d.tag h.tag distance", "d.tag d.form h.tag", "d.tag h.tag side marks agree"),
    *("d.tag h.tag d.before side", "d.tag h.tag d.after side", "d.word", "d.end h.tag", "d.tag h.tag d.marker"),
)
_TEMPLATES = (
    *_FOR_RELATIONS,
    *("distance", "d.tag distance", "h.tag distance", "d.tag h.tag", "h.tag side rivals", "d.tag side verbs marks"),
    *("d.tag h.tag side rivals", "d.tag h.tag side verbs", "d.tag h.tag side peers", "d.tag h.tag h.rank side"),
    *("d.tag d.rank h.tag side", "d.tag h.tag h.before side", "d.tag h.tag h.after side", "d.tag d.form distance"),
    *("d.tag d.form h.tag side rivals", "d.tag h.tag h.form side", "d.tag d.after h.before h.tag side"),
    *("d.tag d.before h.after h.tag side", "d.word h.tag side", "d.word distance", "h.word d.tag side"),
    *("d.end d.tag distance", "h.end h.tag d.tag side", "d.tag d.after distance", "d.tag d.before distance"),
)
RELATION_TEMPLATES = len(_FOR_RELATIONS)
_OF_WORDS = ("tag", "before", "after", "form", "rank", "word", "end", "marker")
_OF_PAIRS = ("side", "distance", "verbs", "marks", "rivals", "peers", "agree")
_DISTANCE_BOUNDS = (1, 2, 3, 4, 5, 7, 10, 15)
_VERB, _PUNCT, _ADP = map(tag_number, ("VERB", "PUNCT", "ADP"))

Numbers = NDArray[Any]


@functools.lru_cache(maxsize=1 << 16)
def hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _multipliers(names: Iterable[str]) -> Numbers:
    """Return [names, templates]: a large odd number where the template uses the name, and otherwise 0."""
    rows = [[(hashed(f"{own}/{name}") | 1) * (name in own.split()) for own in _TEMPLATES] for name in names]
    return np.array(rows, np.uint32)


_DEPENDENT, _HEAD = (_multipliers(f"{role}.{name}" for name in _OF_WORDS) for role in "dh")
_PAIR = _multipliers(_OF_PAIRS)
_OFFSETS = np.array([hashed(template) for template in _TEMPLATES], np.uint32)


def word_order(sentences: Iterable[Sentence]) -> list[float]:
    """Return how much heads lean to the right, from -1 to 1: for each tag, then for each of `ORDER_RELATIONS`."""
    sums, counts = np.zeros((2, TAG_COUNT + len(ORDER_RELATIONS)))
    for sentence in sentences:
        arcs = zip(sentence.layer("tag"), heads_of(tree := sentence.layer("tree")), relations_of(tree), strict=True)
        for position, (tag, head, relation) in enumerate(arcs, 1):
            if head:
                own = [TAG_COUNT + n for n, name in enumerate(ORDER_RELATIONS) if name == base_of(relation)]
                sums[[tag_number(tag), *own]] += 1 if head > position else -1
                counts[[tag_number(tag), *own]] += 1
    overall = sums[:TAG_COUNT].sum() / (counts[:TAG_COUNT].sum() + 1)
    return ((sums + overall) / (counts + 1)).tolist()


def arc_features(sentence: Sentence, order: Sequence[float]) -> tuple[Numbers, Numbers, Numbers]:
    """Return the tags [n + 1], the distances [n, n + 1] and the features [n, n + 1, templates]. Head 0 is the root."""
    words = _word_values(sentence)
    tags, forms, places = words[:, 0].astype(np.intp), words[:, _OF_WORDS.index("form")], np.arange(len(words))
    offsets = (places - places[1:, None]) * (places > 0)
    side = np.sign(offsets) * np.where(np.take(order, tags[1:]) < 0, -1, 1)[:, None]
    buckets = np.searchsorted(_DISTANCE_BOUNDS, abs(offsets), side="right")
    so_far = np.cumsum(tags[:, None] == np.arange(TAG_COUNT), axis=0)
    first, last = np.minimum(places, places[1:, None]), np.maximum(places, places[1:, None]) - 1
    between = [(so_far[last, tag] - so_far[first, tag]).clip(0, 2) for tag in (_VERB, _PUNCT, tags, tags[1:, None])]
    pairs = [side + 1, side * buckets + len(_DISTANCE_BOUNDS), *between, forms == forms[1:, None]]
    keys = (words[1:] @ _DEPENDENT + _OFFSETS)[:, None] + words @ _HEAD
    for values, multipliers in zip(pairs, _PAIR, strict=True):
        keys += (np.arange(DISTANCES, dtype=np.uint32)[:, None] * multipliers)[values.astype(np.intp)]
    features = (keys * np.uint32(0x9E3779B1) >> (32 - HASH_BITS)).astype(np.int32)
    return tags, np.sign(offsets) * buckets + len(_DISTANCE_BOUNDS), features


def _word_values(sentence: Sentence) -> Numbers:
    """Return [n + 1, `_OF_WORDS`], with the root first."""
    tags, words = [EDGE, *map(tag_number, sentence.layer("tag")), EDGE], ["", *map(str.lower, sentence.words), ""]
    first = {tag: n for n, tag in reversed(list(enumerate(tags)))}
    last = {tag: n for n, tag in enumerate(tags)}
    rows = [[ROOT, EDGE, EDGE, 0, 0, 0, 0, 0]]
    for n, bundle in enumerate(sentence.layer("feats"), 1):
        form = "|".join(each for each in features_in(bundle) if each.startswith(("Case=", "VerbForm=")))
        rank = (first[tags[n]] == n) + 2 * (last[tags[n]] == n) + 4 * (n == len(sentence.words))
        marker = next((words[near] for near in (n - 1, n + 1, max(n - 2, 0)) if tags[near] == _ADP), "")
        texts = map(hashed, (words[n], words[n][-2:], marker))
        rows.append([tags[n], tags[n - 1], tags[n + 1], hashed(form), rank, *texts])
    return np.array(rows, np.uint32)
