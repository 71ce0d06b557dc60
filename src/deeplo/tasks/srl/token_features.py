"""The predicate, as evidence about each token, for models that weigh named features."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

_DISTANCES = (1, 2, 3, 4, 6, 9, 14)


@dataclass(frozen=True)
class PredicateFeatures:
    """Makes each token's features when they are read, since a corpus has millions and networks need none."""

    words: Sequence[str]
    predicate: int

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Mapping[str, float]]:
        words = ["", *(word.lower() for word in self.words), ""]
        at = self.predicate + 1
        before, verb, after = words[at - 1 : at + 2]
        for position in range(1, len(words) - 1):
            if position == at:
                yield {"predicate": 1.0}
                continue
            side, word = "left" if position < at else "right", words[position]
            place = f"{side}{bisect_left(_DISTANCES, abs(position - at))}"
            names = (
                place,
                f"{place}:word={word}",
                f"{place}:predicate ending={verb[-2:]}",
                f"{side}:word={word}",
                f"{side}:previous={words[position - 1]}",
                f"{side}:next={words[position + 1]}",
                f"{side}:predicate={verb}",
                f"{side}:before predicate={before}",
                f"{side}:after predicate={after}",
            )
            yield dict.fromkeys(names, 1.0)
