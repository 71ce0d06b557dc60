"""Unreliable signals about a text's class, such as the category that a seller chose. They serve training only."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from deeplo.core.examples import Example, nfc

FEEDBACK = "feedback"
"""The feature that holds an example's cell of each feedback column. A missing cell is empty."""


def feedback_of(example: Example) -> tuple[str, ...]:
    return example.features.get(FEEDBACK, ())


def with_feedback(example: Example, cells: tuple[str, ...]) -> Example:
    return replace(example, features=_features(cells))


@functools.lru_cache(maxsize=1 << 14)
def _features(cells: tuple[str, ...]) -> Mapping[str, tuple[str, ...]]:
    """Shared among examples, of which a pool may have millions."""
    return {FEEDBACK: tuple(map(nfc, cells))}
