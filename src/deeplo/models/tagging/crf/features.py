"""The features of `crf`. A saved model's weights belong to these names, so a change here needs a new model kind."""

import functools
import unicodedata
from collections.abc import Sequence
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import TOKEN_FEATURES, Example
from deeplo.core.vectors.table import Vectors

NEIGHBOURS = (-1, 1)
_SHAPES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "o", "Nd": "9", "Mn": "", "Mc": ""}
_LONGEST_SUFFIX = 5
_LONGEST_PREFIX = 3
_LONGEST_LENGTH = 8
_VECTOR_LENGTH = 4.0  # one penalty covers all weights, so this sets how much vectors count beside other features


def sentence_features(example: Example, vectors: Vectors | None) -> list[dict[str, float]]:
    """Return each word's features: its form, length, affixes, shape and vector, and some of its neighbours'."""
    padded, features = [None, *example.input, None], []
    for position, (word, given) in enumerate(zip(example.input, cues(example), strict=True), 1):
        names = [*of_word(word)]
        for offset in NEIGHBOURS:
            names += of_neighbour(padded[position + offset], offset)
        features.append(dict.fromkeys(names, 1.0) | given)
    if vectors is not None:
        dimensions = vector_names(vectors)
        for own, vector in zip(features, scaled_vectors(example.input, vectors).tolist(), strict=True):
            own.update(zip(dimensions, vector, strict=True))
    return features


def cues(example: Example) -> list[dict[str, float]]:
    """Return the features that a task or a strategy has given each word."""
    given = islice(example.features.get(TOKEN_FEATURES, ()), len(example.input))
    named = [{f"cue:{name}": strength for name, strength in own.items()} for own in given]
    return named + [{}] * (len(example.input) - len(named))


def vector_names(vectors: Vectors) -> list[str]:
    return [f"vector{dimension}" for dimension in range(vectors.dimension)]


def scaled_vectors(words: Sequence[str], vectors: Vectors) -> NDArray[np.float32]:
    return vectors.lookup(words) * (_VECTOR_LENGTH / vectors.typical_length)


@functools.lru_cache(maxsize=1 << 14)
def of_word(word: str) -> tuple[str, ...]:
    lower = word.lower()
    return (
        "bias",
        f"word={lower}",
        f"length={min(len(word), _LONGEST_LENGTH)}",
        f"shape={shape(word)}",
        *(f"suffix{size}={lower[-size:]}" for size in range(1, _LONGEST_SUFFIX + 1)),
        *(f"prefix{size}={lower[:size]}" for size in range(1, _LONGEST_PREFIX + 1)),
    )


@functools.lru_cache(maxsize=1 << 15)
def of_neighbour(word: str | None, offset: int) -> tuple[str, ...]:
    """Return the features that a word gives the one `offset` before it. None is the edge of the sentence."""
    if word is None:
        return (f"{offset}:edge",)
    lower = word.lower()
    return f"{offset}:word={lower}", f"{offset}:suffix2={lower[-2:]}", f"{offset}:shape={shape(word)}"


@functools.lru_cache(maxsize=1 << 14)
def shape(word: str) -> str:
    """Return a word's shape, in any script. For example, `Oslo` gives Xx and `1.5` gives 9P9."""
    categories = map(unicodedata.category, word)
    return "".join(symbol for symbol, _ in groupby(filter(None, (_SHAPES.get(c, c[0]) for c in categories))))
