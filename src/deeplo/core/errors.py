"""Errors and notices about the user's input, worded so that the user can correct it."""

import difflib
import errno
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Notice:
    """A `message` for the user, with the `file` and `line` that it is about, if any.

    >>> print(Notice("Two rows have no label.", "train.csv", 7))
    train.csv:7: Two rows have no label.
    """

    message: str
    file: str | Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.file is None:
            return self.message
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.message}"


class InputError(Exception):
    """A file or a setting is wrong. The `message` says what to do next, and is shown without a traceback.

    `file` and `line` give the place. `key` is the setting that is wrong, or that would settle the matter.

    >>> error = InputError("Name the label column.", "train.csv", 1, key="dataset.label_column")
    >>> str(error), error.key
    ('train.csv:1: Name the label column.', 'dataset.label_column')
    """

    def __init__(
        self, message: str, file: str | Path | None = None, line: int | None = None, key: str | None = None
    ) -> None:
        super().__init__(message, file, line, key)
        self.key = key
        self.message = message
        self.file = None if file is None else str(file)
        self.line = line

    def __str__(self) -> str:
        return str(Notice(self.message, self.file, self.line))

    def as_json(self) -> dict[str, Any]:
        return {"message": self.message, "file": self.file, "line": self.line, "key": self.key}

    @classmethod
    def from_system(cls, error: OSError, place: Path | None = None) -> "InputError":
        """Turn an operating system error into a message that says what to do."""
        advice = "Check the path and its permissions."
        if isinstance(error, PermissionError) and sys.platform == "win32":
            advice = "If it is open in Excel or another program, close it there. Otherwise check its permissions."
        if error.errno in FULL_DISK:
            advice = "The disk is full. Free some space or write elsewhere, and repeat the command; "
            advice += "finished runs are kept."
        return cls(f"{error.strerror or error}. {advice}", error.filename or place)


class NoLabelsError(InputError):
    """A labelled file has no label yet. That stops training, but not labelling."""


def require(condition: object, message: str, key: str | None = None) -> None:
    if not condition:
        raise InputError(message, key=key)


def require_at_least(minimum: float, **settings: float | None) -> None:
    """Refuse any setting that is below `minimum` or is NaN. None passes."""
    for name, value in settings.items():
        require(value is None or value >= minimum, f"{name} must be at least {minimum}, not {value}.", key=name)


def require_positive(**settings: float | None) -> None:
    for name, value in settings.items():
        require(value is None or value > 0, f"{name} must be above 0.", key=name)


def require_fraction(**settings: float) -> None:
    for name, value in settings.items():
        require(0 <= value < 1, f"{name} must be at least 0 and below 1, not {value}.", key=name)


def nearest_choices(wrong: str, valid: Iterable[str]) -> str:
    """Return a sentence naming the valid choices closest to `wrong`, or all of them if none is close."""
    choices = sorted(set(valid))
    if close := difflib.get_close_matches(wrong.lower(), choices, n=3, cutoff=0.6):
        return f"Did you mean {' or '.join(close)}?"
    return f"Choose from: {', '.join(choices)}."


def quoted(text: str, longest: int = 40) -> str:
    """Quote the user's text for a message: shortened, and with invisible characters escaped."""
    return repr(text if len(text) <= longest else text[:longest] + "…")


def nothing_in(path: Path, what: str) -> InputError:
    return InputError(f"There is no {what} in this file. Check that it is the right one.", path)


def amount(counts: Mapping[str, int]) -> str:
    """Format counts, such as `31 sentences, 478 tokens` or `200 examples`."""
    nouns = {"examples": "sentence" if "tokens" in counts else "example", "predicates": "predicate", "tokens": "token"}
    shown = {unit: count for unit, count in counts.items() if unit != "examples" or "predicates" not in counts}
    return ", ".join(f"{count:,} {nouns[unit]}{'' if count == 1 else 's'}" for unit, count in shown.items())


class Interrupted(BaseException):
    """SIGINT or SIGTERM arrived."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status
