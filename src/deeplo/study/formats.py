"""The format numbers of what the store keeps. A new field needs no new number: readers pass over unknown ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deeplo.data.errors import InputError

RUN_FORMAT = 1
"""It is written in `result.json`, and stands for every file of the run's folder but `model/`."""
STUDY_FORMAT = 1
LEDGER_FORMAT = 1


def require_readable(record: Mapping[str, Any], newest: int, path: Path) -> None:
    """A record without a number raises `KeyError` or `TypeError`, as other damage to it would."""
    if record["format"] > newest:
        raise InputError(f"This has format {record['format']}, from a later deeplo. Upgrade deeplo.", path)
