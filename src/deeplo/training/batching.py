"""Batches of examples of similar length, so that little time goes on padding."""

import random
from collections.abc import Sequence

from deeplo.core.examples import Example

_LENGTH_NOISE = 0.3


def training_batches(examples: Sequence[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """Return one epoch's batches in random order. Noise in the sort by length makes them differ between epochs."""
    noisy = sorted(examples, key=lambda example: len(example.input) * rng.lognormvariate(0, _LENGTH_NOISE))
    count = -(-len(noisy) // size)
    batches = [noisy[n * len(noisy) // count : (n + 1) * len(noisy) // count] for n in range(count)]
    rng.shuffle(batches)
    return batches


def inference_batches(examples: Sequence[Example], padded_size: int) -> list[list[int]]:
    """Group the examples' indices into batches of at most `padded_size` positions. A longer example goes alone."""
    batches: list[list[int]] = []
    for position in sorted(range(len(examples)), key=lambda position: len(examples[position].input)):
        if not batches or (len(batches[-1]) + 1) * len(examples[position].input) > padded_size:
            batches.append([])
        batches[-1].append(position)
    return batches
