"""A text as the steps that `rnn` reads: symbols, or rows of numbers."""

import functools
from array import array

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Text


def steps_of(text: Text) -> tuple[str, ...]:
    return tuple(text.split() or [""]) if isinstance(text, str) else text


def numbers_of(text: Text) -> NDArray[np.float32] | None:
    """Parse a text as [steps, channels], or return None unless all steps have equally many finite numbers."""
    try:
        steps = list(map(_packed, steps_of(text)))
    except ValueError:
        return None
    numbers = np.frombuffer(bytearray().join(steps), np.float32)
    is_table = isinstance(text, str) and len(set(map(len, steps))) == 1
    return numbers.reshape(len(steps), -1) if is_table and np.isfinite(numbers).all() else None


@functools.lru_cache(maxsize=4096)
def _packed(step: str) -> bytes:
    """Parse one step's numbers. The result is cached, since parsing would take a tenth of each update."""
    return array("f", map(float, step.split(";"))).tobytes()
