"""The format numbers of stored records. A new field needs no new number, because readers ignore unknown fields."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, cast

from deeplo.core.errors import InputError

RUN_FORMAT = 1  # written in `result.json`; it covers every file of the run's folder except `model/`
STUDY_FORMAT = 1
LEDGER_FORMAT = 1  # of `batches/written.jsonl`, which release 0.1 wrote
PROJECT_FORMAT = 1  # the `user_version` of `project.sqlite`

T = TypeVar("T")


def require_readable(record: Mapping[str, Any], newest: int, path: Path) -> None:
    """Refuse a record from a later release. One without a number raises `KeyError` or `TypeError`, as damaged."""
    if record["format"] > newest:
        raise InputError(f"This has format {record['format']}, from a later deeplo. Upgrade deeplo.", path)


def restored(kind: type[T], record: Mapping[str, Any]) -> T:
    """Build a dataclass from a stored record, ignoring unknown fields."""
    return kind(**{field.name: record[field.name] for field in fields(cast(Any, kind)) if field.name in record})
