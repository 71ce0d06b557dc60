"""What the user can say about a file, where guessing is not enough."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Tokenize = Literal["auto", "spaces", "punctuation"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The `dataset.*` keys of the same names. Columns are given by header name, or by number from 1."""

    encoding: str | None = None
    format: str | None = None
    text_column: int | str | None = None
    label_column: int | str | None = None
    tokenize: Tokenize = "auto"
    feedback: str | tuple[str, ...] | None = None
    images: Path | None = None

    @property
    def feedback_columns(self) -> tuple[str, ...]:
        return (self.feedback,) if isinstance(self.feedback, str) else self.feedback or ()
