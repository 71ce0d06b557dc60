"""The features of `crf`. A saved model's weights belong to these names, so a change here needs a new model kind."""

import functools
import unicodedata
from itertools import groupby

from deeplo.core.examples import TOKEN_FEATURES, Example
from deeplo.core.vectors.table import Vectors

_SHAPES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "o", "Nd": "9", "Mn": "", "Mc": ""}
_LONGEST_SUFFIX = 5
_LONGEST_PREFIX = 3
_LONGEST_LENGTH = 8
_VECTOR_LENGTH = 4.0  # one penalty covers all weights, so this sets how much vectors count beside other features


def sentence_features(example: Example, vectors: Vectors | None) -> list[dict[str, float]]:
    """Return each word's features: its form, length, affixes, shape and vector, and some of its neighbours'."""
    words, features = example.input, []
    for position, word in enumerate(words):
        names = [*_own(word)]
        for offset in (-1, 1):
            inside = 0 <= position + offset < len(words)
            names += _as_neighbour(words[position + offset], offset) if inside else [f"{offset}:edge"]
        features.append(dict.fromkeys(names, 1.0))
    for own, given in zip(features, example.features.get(TOKEN_FEATURES, ()), strict=False):
        own.update((f"cue:{name}", strength) for name, strength in given.items())
    if vectors is not None:
        dimensions = [f"vector{dimension}" for dimension in range(vectors.dimension)]
        scaled = vectors.lookup(words) * (_VECTOR_LENGTH / vectors.typical_length)
        for own, vector in zip(features, scaled.tolist(), strict=True):
            own.update(zip(dimensions, vector, strict=True))
    return features


@functools.lru_cache(maxsize=1 << 14)
def _own(word: str) -> tuple[str, ...]:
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
def _as_neighbour(word: str, offset: int) -> tuple[str, ...]:
    lower = word.lower()
    return f"{offset}:word={lower}", f"{offset}:suffix2={lower[-2:]}", f"{offset}:shape={shape(word)}"


def shape(word: str) -> str:
    """Return a word's shape, in any script. For example, `Oslo` gives Xx and `1.5` gives 9P9."""
    categories = map(unicodedata.category, word)
    return "".join(symbol for symbol, _ in groupby(filter(None, (_SHAPES.get(c, c[0]) for c in categories))))
