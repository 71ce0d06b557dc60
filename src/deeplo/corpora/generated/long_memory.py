"""Generated sequences that test a recurrent network's memory (Miceli Barone 2018, sections 3.1 and 3.2)."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from deeplo.core.errors import require_at_least
from deeplo.core.examples import Corpus, Text
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.tasks.tagging.copying import BLANK, RUN

_ALPHABET = "abcdefgh"
_GRAIN = 1000
_STEPS = np.array([[f"{n / _GRAIN:.3f};{mark} " for n in range(_GRAIN)] for mark in (0, 1)], dtype=bytes)


@dataclass(frozen=True, kw_only=True)
class Generated(Dataset, ABC):
    """Train has `sequences` examples, and dev and test a tenth as many each. Every seed gets the same ones."""

    sequences: int = 100_000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(10, sequences=self.sequences)

    @abstractmethod
    def generate(self, rng: np.random.Generator) -> tuple[Text, Text]:
        """Return an input and its label."""

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        corpora = {}
        for number, split in enumerate(SPLITS):
            rng, size = np.random.default_rng(number), self.sequences // (1 if split == "train" else 10)
            corpora[split] = task.corpus(split, (self.generate(rng) for _ in range(size)))
        return corpora


@dataclass(frozen=True, kw_only=True)
class CopyingSequences(Generated):
    """An input has `symbols` of eight kinds, `lag` - 1 blanks, a signal, and then time to repeat the symbols.

    The `variable` one is drawn from 1 up to its setting, and blanks fill the rest: the length as in Danihelka et al.
    2016, or the lag as in Henaff et al. 2016.
    """

    lag: int = 100
    symbols: int = 10
    variable: Literal["length", "lag"] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(1, lag=self.lag, symbols=self.symbols)

    def tasks(self) -> Sequence[str]:
        return ("copying",)

    def generate(self, rng: np.random.Generator) -> tuple[Text, Text]:
        length = rng.integers(self.symbols) + 1 if self.variable == "length" else self.symbols
        lag = int(rng.integers(self.lag)) + 1 if self.variable == "lag" else self.lag
        shown = "".join(_ALPHABET[n] for n in rng.integers(len(_ALPHABET), size=length))
        start, steps = self.symbols + lag, 2 * self.symbols + self.lag
        given, wanted = shown.ljust(start - 1, BLANK) + RUN, BLANK * start + shown
        return tuple(given.ljust(steps, BLANK)), tuple(wanted.ljust(steps, BLANK))


@dataclass(frozen=True, kw_only=True)
class AdditionSequences(Generated):
    """An input has `steps` numbers from 0 to 1, with one marked in each half. Guessing 1 has an error of 1/6."""

    steps: int = 750

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(2, steps=self.steps)

    def tasks(self) -> Sequence[str]:
        return ("addition",)

    def generate(self, rng: np.random.Generator) -> tuple[Text, Text]:
        numbers, marks = rng.integers(_GRAIN, size=self.steps), np.zeros(self.steps, int)
        marks[rng.integers([0, self.steps // 2], [self.steps // 2, self.steps])] = 1
        return _STEPS[marks, numbers].tobytes().decode(), f"{numbers @ marks / _GRAIN:.3f}"
