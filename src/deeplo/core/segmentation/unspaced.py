"""Finds word boundaries in scripts that are written without spaces."""

import random
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Self

from deeplo.core.segmentation.units import characters, fold

_LONGEST_WORD = 10
_LONGEST_NAME = 4
_TRAINING_CHARACTERS = 40_000
_FOLDS = 10
_EPOCHS = 4
_SCALE = 10  # weights are stored as whole tenths
_DEFAULT_WEIGHT = 2


@dataclass(frozen=True, eq=False)
class UnspacedWords:
    """An averaged perceptron that decides for each two characters whether a word ends between them.

    It cuts where default + sum of weights[feature] > 0. The features are the characters nearby, their scripts, and
    the known words that end at, start at or span the place.
    """

    lexicon: frozenset[str] = frozenset()
    weights: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def learn(cls, runs: Sequence[Sequence[str]]) -> Self:
        """Learn from unbroken runs of text, each given as its words."""
        counts = Counter(word for run in runs for word in run)
        # New text has unknown words. So each run is described with a lexicon from which its own fold is left out.
        examples: list[tuple[list[str], int, bool]] = []
        for number in range(_FOLDS):
            held_out = runs[number * len(runs) // _FOLDS : (number + 1) * len(runs) // _FOLDS]
            lexicon = counts - Counter(word for run in held_out for word in run)
            for run in held_out:
                if len(examples) >= _TRAINING_CHARACTERS * (number + 1) // _FOLDS:
                    break
                ends = set(accumulate(map(len, run)))
                examples += [
                    (features, default, at in ends) for at, features, default in _places("".join(run), lexicon)
                ]
        return cls(frozenset(counts), _train(examples))

    @cached_property
    def word_length(self) -> float:
        return sum(map(len, self.lexicon)) / len(self.lexicon) if self.lexicon else 2

    @cached_property
    def _by_character(self) -> bool:
        return bool(self.lexicon) and all(len(characters(word)) == 1 for word in self.lexicon)

    def cuts(self, run: str) -> list[int]:
        """Return the offsets in the run at which a new word starts."""
        if self._by_character:
            return list(accumulate(map(len, characters(run)[:-1])))
        composed = fold(run)
        if composed in self.lexicon or (not self.lexicon and len(composed) <= _LONGEST_NAME):
            return []
        weight = self.weights.get
        return [
            at
            for at, features, default in _places(run, self.lexicon)
            if default * _SCALE + sum([weight(feature, 0) for feature in features]) > 0
        ]


def _places(run: str, lexicon: Collection[str]) -> Iterator[tuple[int, list[str], int]]:
    """Yield each place between two characters as its offset, its features, and its score before any learning."""
    written = characters(run)
    letters = [unicodedata.normalize("NFC", letter) for letter in written]
    ending, starting, spanning = ([0] * (len(letters) + 1) for _ in range(3))
    for start in range(len(letters)):
        word = ""
        for end, letter in enumerate(letters[start : start + _LONGEST_WORD], start + 1):
            word += letter
            if word in lexicon:
                size = starting[start] = min(end - start, 4)
                ending[end] = max(ending[end], size)
                for inner in range(start + 1, end):
                    spanning[inner] = max(spanning[inner], size)
    padded = ["^", *letters, "$"]
    scripts = ["^", *(unicodedata.name(letter[0], "?")[:3] for letter in letters), "$"]
    for index, at in enumerate(accumulate(map(len, written[:-1])), 1):
        a, b, c, d = padded[index - 1 : index + 3]
        s, t, u, v = scripts[index - 1 : index + 3]
        ends, starts, spans = ending[index], starting[index], spanning[index]
        features = [
            *("bias", f"a{a}", f"b{b}", f"c{c}", f"d{d}", f"ab{a}{b}", f"bc{b}{c}", f"cd{c}{d}"),
            *(f"s{t}{u}", f"s{s}{t}{u}.", f"s.{t}{u}{v}", f"b{b}{u}", f"c{t}{c}"),
            *(
                f"<{ends}",
                f">{starts}",
                f"={spans}",
                f"<{ends}>{starts}={spans}",
                f"{t}{u}{ends > 0}{starts > 0}{spans > 0}",
            ),
        ]
        cut = not spans and (t != u or t == "CJK" or ends > 1 or starts > 1 or b.endswith(("\u0f0b", "\u200b")))
        yield at, features, _DEFAULT_WEIGHT if cut else -_DEFAULT_WEIGHT


def _train(examples: list[tuple[list[str], int, bool]]) -> dict[str, int]:
    """Train the perceptron. The mean of the weights over all steps is weights - lags / steps."""
    weights: dict[str, int] = {}
    lags: Counter[str] = Counter()
    weight, rng, step = weights.get, random.Random(0), 1
    for _ in range(_EPOCHS):
        rng.shuffle(examples)
        for features, default, cut in examples:
            sign = 1 if cut else -1
            if sign * (default + sum([weight(feature, 0) for feature in features])) <= 0:
                for feature in features:
                    weights[feature] = weight(feature, 0) + sign
                    lags[feature] += sign * step
            step += 1
    averaged = {feature: round(_SCALE * (value - lags[feature] / step)) for feature, value in weights.items()}
    return {feature: value for feature, value in averaged.items() if value}
