"""The picture that an example comes with."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Example

IMAGE = "image"
"""The feature that holds an example's `Image`."""


@dataclass(frozen=True)
class Image:
    """A picture's file, for a vision model to read, or a vector [features] that stands for it."""

    name: str
    content: Path | NDArray[np.floating] = field(compare=False, repr=False)


def image_of(example: Example) -> Image | None:
    return example.features.get(IMAGE)
