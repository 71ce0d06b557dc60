"""Numbers for words, characters and labels."""

from collections.abc import Iterable, Sequence

UNKNOWN = 0


def extended(known: Sequence[str], items: Iterable[str]) -> list[str]:
    """Append the new items to `known` in sorted order. Old items keep their numbers, so training can continue."""
    return [*known, *sorted(set(items).difference(known))]


class Vocabulary:
    """Numbers its items from 1; anything else is `UNKNOWN`."""

    def __init__(self, items: Sequence[str]) -> None:
        self._numbers = {item: number for number, item in enumerate(items, 1)}

    def __len__(self) -> int:
        return len(self._numbers) + 1

    def encode(self, items: Iterable[str]) -> list[int]:
        return [self._numbers.get(item, UNKNOWN) for item in items]
