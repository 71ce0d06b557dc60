"""A sentence as a file spells it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from deeplo.core import limits
from deeplo.core.errors import InputError, quoted

_PAIRS_SHOWN = 60


class Contraction(NamedTuple):
    """A written token that stands for `length` words, as `del` does for `de` and `el`."""

    form: str
    length: int


@dataclass
class Sentence:
    """Words with their line numbers. `tags` is empty if labels were not asked for, and a missing tag is ""."""

    words: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    document: int | None = None
    text: str | None = None  # the running text that the words were split from
    conllu: list[str] | None = None  # its lines in a CoNLL-U file, with comments, to be written back unchanged
    group: str = ""  # its value in the group column
    contractions: dict[int, Contraction] = field(default_factory=dict)  # by the position of the first word
    continues: bool = False  # whether it shares a line or cell of running text with the sentence before it

    def tokens(self) -> Iterator[tuple[str, int, int]]:
        """Give each written token, with the position of its first word and the position after its last."""
        return self._with_contractions() if self.contractions else zip(self.words, count(), count(1), strict=False)

    def _with_contractions(self) -> Iterator[tuple[str, int, int]]:
        start = 0
        while start < len(self.words):
            form, length = self.contractions.get(start, (self.words[start], 1))
            end = min(start + max(length, 1), len(self.words))
            yield form, start, end
            start = end


def miscounted(words: Sequence[str], tags: Sequence[str]) -> str:
    """Return a message that pairs the words with the tags, so that the user can see where they stop matching."""
    pairs = islice(zip_longest(words, tags), _PAIRS_SHOWN)
    shown = [
        f"{quoted(word) if word else '(no word)'} {quoted(tag)[1:-1] if tag else '(no tag)'}" for word, tag in pairs
    ]
    more = ["…"] * (max(len(words), len(tags)) > _PAIRS_SHOWN)
    return f"There are {len(words):,} words and {len(tags):,} tags: {', '.join(shown + more)}."


def require_sentence_length(tokens: int, path: Path | None, line: int | None) -> None:
    if tokens > limits.SENTENCE_TOKENS:
        raise InputError(
            f"This sentence is over the limit of {limits.SENTENCE_TOKENS:,} tokens. In a file of columns, put an "
            "empty line after each sentence; in running text, put each sentence on a line of its own.",
            path,
            line,
        )
