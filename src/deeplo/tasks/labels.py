"""Checks on a file's set of labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from deeplo.data.errors import InputError, Notice, quoted

_ENOUGH_TO_RECUR = 30


def require_few_labels(count: int, limit: int, noun: str, path: Path) -> None:
    if count > limit:
        raise InputError(
            f"There are {count:,} different {noun}, and the limit is {limit:,}. "
            "If they come from the wrong column, name the right one with dataset.label_column.",
            path,
        )


def unlabelled_notice(lines: Sequence[int], path: Path) -> list[Notice]:
    """How many rows of a labelled file have no label, given their lines."""
    if not lines:
        return []
    count = "1 row has no label, and is" if len(lines) == 1 else f"{len(lines):,} rows have no label, and are"
    return [Notice(f"{count} read as unlabelled text.", path, lines[0])]


def case_clashes(first_lines: Mapping[str, int], path: Path) -> list[Notice]:
    """A notice for each label that differs from an earlier one only in case. `first_lines` is in file order."""
    earlier: dict[str, str] = {}
    return [
        Notice(
            f"The labels {quoted(other)} and {quoted(label)} differ only in case, and count as two. "
            "If they are one, spell them alike.",
            path,
            line,
        )
        for label, line in first_lines.items()
        if (other := earlier.setdefault(label.casefold(), label)) != label
    ]


def mostly_unique(labels: int, examples: int, path: Path) -> list[Notice]:
    """A notice if hardly any label recurs, as when the labels were taken from the wrong column."""
    if examples < _ENOUGH_TO_RECUR or 2 * labels <= examples:
        return []
    message = f"{examples:,} examples have {labels:,} different labels. Is dataset.label_column the right column?"
    return [Notice(message, path)]
