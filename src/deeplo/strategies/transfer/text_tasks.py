"""Auxiliary targets that need no labels, because they are made from text."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from deeplo.core.examples import Example
from deeplo.core.learner import Target
from deeplo.tasks import task_named

TextTask = Literal["autoencoding", "random_strings", "log_frequency"]

TASK_NAMES: dict[str, str] = {
    "autoencoding": "normalization",
    "random_strings": "normalization",
    "log_frequency": "pos",
}
_SHORTEST_STRING = 3
_LONGEST_STRING = 20


def autoencoding(words: Sequence[str]) -> Target:
    """Make a target that copies each word (Kann et al. 2018, section 3.2)."""
    return _copying("autoencoding", words)


def random_strings(words: Sequence[str], count: int, rng: random.Random) -> Target:
    """Make a target that copies random strings of 3 to 20 characters from the words' alphabet (section 3.1)."""
    alphabet = sorted(set("".join(words)))
    strings = ("".join(rng.choices(alphabet, k=rng.randint(_SHORTEST_STRING, _LONGEST_STRING))) for _ in range(count))
    return _copying("random_strings", list(strings))


def log_frequency(sentences: Sequence[Example]) -> Target:
    """Each word's tag is ⌊ln n⌋, where n is how often it occurs in these sentences (Plank et al. 2016)."""
    counts = Counter(word for sentence in sentences for word in sentence.input)
    examples = [
        Example(
            each.id, each.group, each.input, {"log_frequency": tuple(str(int(math.log(counts[w]))) for w in each.input)}
        )
        for each in sentences
    ]
    return Target(task_named(TASK_NAMES["log_frequency"]), examples)


def _copying(name: str, strings: Sequence[str]) -> Target:
    examples = [Example(f"{name}:{n}", f"{name}:{n}", string, {name: string}) for n, string in enumerate(strings)]
    return Target(task_named(TASK_NAMES[name]), examples)
