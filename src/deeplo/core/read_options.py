"""What the user can say about a file, where the file itself does not tell."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deeplo.core.errors import InputError, nearest_choices

Tokenize = Literal["auto", "spaces", "punctuation"]

GROUP_HEADERS = tuple(
    document + ending
    for ending in ("id", "", "name", "no", "nr", "num", "number", "nummer", "title")
    for document in ("document", "doc", "dokument", "documento", "sourcedocument", "sourcedoc")
)
"""A column with such a header is the group column, unless `dataset.group_column` names another or is false."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The `dataset.*` keys of the same names. Columns are given by header name, or by number from 1."""

    encoding: str | None = None
    format: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    header: bool | int | None = None
    text_column: int | str | None = None
    label_column: int | str | None = None
    group_column: int | str | Literal[False] | None = None
    exact_labels: bool = False
    tokenize: Tokenize = "auto"
    feedback: str | tuple[str, ...] | None = None
    images: Path | None = None

    @property
    def feedback_columns(self) -> tuple[str, ...]:
        return (self.feedback,) if isinstance(self.feedback, str) else self.feedback or ()

    def format_among(self, known: Collection[str], subject: str) -> str | None:
        """The given format without its sheet's name, which must be one that `subject` can be read from."""
        name = (self.format or "").partition(":")[0]
        if name and name not in known:
            raise InputError(f"dataset.format={name} is no format of {subject}. {nearest_choices(name, known)}")
        return name or None
