"""Checks on a file's set of labels."""

from collections.abc import Mapping
from pathlib import Path

from deeplo.data.errors import Notice, quoted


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
