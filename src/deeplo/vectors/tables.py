"""Rescaling and caching tables of word vectors."""

import functools
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from deeplo.core.errors import Notice
from deeplo.core.learner import Context
from deeplo.core.system.files import hash_of, read_json, write_json
from deeplo.core.system.windows import rename
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors, typical_length

TYPICAL_LENGTH = 5.0
"""The row length that all tables are scaled to, about GloVe's. Published ones range from 1 to over 50."""

_FORMAT = 1  # raise it when the same source would give another table

Converted = tuple[Vectors, Sequence[Notice]]


def rescale(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale a table to `TYPICAL_LENGTH` in place. One factor is used, so angles and length ratios are kept."""
    matrix *= TYPICAL_LENGTH / typical_length(matrix)
    return matrix


def converted_once(key: Any, convert: Callable[[], Converted], context: Context, file: Path | None = None) -> Vectors:
    """Return the cached table for `key`, calling `convert` only once. Warnings about `file` are repeated."""
    folder = context.cache / "vectors" / hash_of([_FORMAT, key])[:32]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _publish(*convert(), folder)
    for message, line in read_json(folder / "notices.json"):
        context.emit(Notice(message, file, line))
    return _loaded(folder)


def _publish(vectors: Vectors, notices: Sequence[Notice], folder: Path) -> None:
    scratch = folder.with_suffix(".part")
    shutil.rmtree(scratch, ignore_errors=True)  # a killed process may have left one
    try:
        vectors.save(scratch)
        write_json(scratch / "notices.json", [[notice.message, notice.line] for notice in notices])
        rename(scratch, folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@functools.lru_cache(maxsize=3)
def _loaded(folder: Path) -> Vectors:
    return load_vectors(folder)
