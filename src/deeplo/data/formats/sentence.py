"""A sentence as a file spells it."""

from dataclasses import dataclass, field
from pathlib import Path

from deeplo.data import limits
from deeplo.data.errors import InputError


@dataclass
class Sentence:
    """`lines` has each word's line number. `tags` is empty if labels were not asked for."""

    words: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    document: int | None = None
    text: str | None = None
    """The line of running text that the words were split from."""
    conllu: list[str] | None = None
    """Its lines in a CoNLL-U file, comments included, to be written back unchanged."""


def require_sentence_length(tokens: int, path: Path | None, line: int | None) -> None:
    if tokens > limits.SENTENCE_TOKENS:
        raise InputError(
            f"This sentence is over the limit of {limits.SENTENCE_TOKENS:,} tokens. In a file of columns, put an "
            "empty line after each sentence; in running text, put each sentence on a line of its own.",
            path,
            line,
        )
