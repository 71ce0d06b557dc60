"""What translation has beside its labelled pairs: other pairs, text in the target language, and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deeplo.data.examples import Example
from deeplo.data.formats.running_text import split_words
from deeplo.data.learner import Data
from deeplo.data.limits import WORD_CHARACTERS

PARALLEL = "parallel"
"""The resource that holds real pairs from another domain."""

SYNTHETIC = "synthetic"
"""The resource that holds pairs whose inputs a machine made up."""

MONOLINGUAL = "target text"
"""The resource that holds `dataset.target_text` as unlabelled examples, whose inputs are in the labels' language."""

IMAGES = "images"
"""What a dataset has if its examples come with pictures."""

IMAGE = "image"
"""The feature that holds an example's `Image`."""

SEEN = "seen"
"""The feature of a scored example whose label also stands in its dataset's text in the target language."""


@dataclass(frozen=True)
class Image:
    """A picture's file, for a vision model to read, or a vector [features] that stands for it."""

    name: str
    content: Path | NDArray[np.floating] = field(compare=False, repr=False)


def image_of(example: Example) -> Image | None:
    return example.features.get(IMAGE)


def target_examples(data: Data) -> Sequence[Example]:
    """The text in the labels' language, as inputs: its sentences, or where examples are words, each distinct word.

    A word recurs in any text, but sentences that were held out of train to stop on are left out.
    """
    task, texts = data.main.task, data.resources.get("target_text", ())
    if MONOLINGUAL in data.resources:
        held = {
            example.label for example in data.main.stop if data.main.may_train_on_stop and task.kind == "translation"
        }
        return [example for example in data.resources[MONOLINGUAL] if example.input not in held]
    if task.kind == "transduction":
        words = dict.fromkeys(word for line in texts for word in split_words(line, "punctuation"))
        texts = [word for word in words if len(word) <= WORD_CHARACTERS and any(map(str.isalpha, word))]
    return [task.example(f"text:{number}", text) for number, text in enumerate(texts, 1)]
