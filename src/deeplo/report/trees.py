"""Lays out a few predicted dependency trees, which the report draws against the gold ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from deeplo.core.labels.treebank import BLANK, Tree, heads_of, relations_of

_TREES = 3
_IDEAL_LENGTH = 9
_LETTER = 8  # pixels, like all the sizes below
_NARROWEST_WORD = 70
_LEVEL = 24


@dataclass(frozen=True)
class Arc:
    """`level` is its height in pixels: above the words if it is positive, and otherwise below them."""

    head_x: int
    word_x: int
    level: int
    relation: str
    is_wrong: bool


@dataclass(frozen=True)
class Drawing:
    """`words` has each word's centre, text and predicted tag. The drawing reaches from `top` to `bottom`."""

    words: Sequence[tuple[int, str, str]]
    arcs: Sequence[Arc]
    width: int
    top: int
    bottom: int


def drawings(examples: Sequence[Mapping[str, Any]]) -> list[Drawing]:
    """Draw the scored examples that are nearest to a readable length, whether their trees are right or not."""
    with_trees = (each for each in examples if "tree" in each.get("layers", ()) and "tree" in each["gold"])
    return [*map(_drawing, sorted(with_trees, key=lambda each: abs(len(each["input"]) - _IDEAL_LENGTH))[:_TREES])]


def _drawing(example: Mapping[str, Any]) -> Drawing:
    words, predicted, gold = example["input"], example["prediction"]["tree"], example["gold"]["tree"]
    widths = [max(_LETTER * (len(word) + 2), _NARROWEST_WORD) for word in words]
    centres = [end - width // 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    is_wrong = [not is_right for is_right in Tree().matches(predicted, gold)]
    missed = [arc if wrong else BLANK for arc, wrong in zip(gold, is_wrong, strict=True)]
    arcs = [*_arcs(predicted, centres, is_wrong, 1), *_arcs(missed, centres, [False] * len(words), -1)]
    levels = [0, *(arc.level for arc in arcs)]
    tags = example["prediction"].get("upos", [""] * len(words))
    return Drawing([*zip(centres, words, tags, strict=True)], arcs, sum(widths), max(levels), min(levels))


def _arcs(tree: Sequence[str], centres: Sequence[int], is_wrong: Sequence[bool], side: int) -> list[Arc]:
    """Put each arc one level beyond the shorter ones that it overlaps. The root's is a straight line past them all."""
    spans = {word: sorted((word, head - 1)) for word, head in enumerate(heads_of(tree)) if head}
    reached, arcs, relations = [0] * len(centres), [], relations_of(tree)
    for word in sorted(spans, key=lambda word: spans[word][1] - spans[word][0]):
        first, last = spans[word]
        reached[first:last] = [level := max(reached[first:last]) + 1] * (last - first)
        head_x = centres[last] - _LETTER if word == first else centres[first] + _LETTER
        arcs.append(Arc(head_x, centres[word], side * level * _LEVEL, relations[word], is_wrong[word]))
    for word in (word for word, head in enumerate(heads_of(tree)) if head == 0):
        level = side * (max(reached) + 1) * _LEVEL
        arcs.append(Arc(centres[word], centres[word], level, relations[word], is_wrong[word]))
    return arcs
