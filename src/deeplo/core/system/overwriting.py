"""Which existing files a command may replace."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.system.files import cache_folder, content_hash, hash_of, replacing


def require_writable(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse what not even `overwrite=true` replaces: the command's own inputs, and anything but a writable file."""
    if not output.exists():
        return
    if not output.is_file():
        what = "a folder" if output.is_dir() else "a pipe or device"
        raise InputError(f"This is {what}. Name a file as output.", output, key="output")
    if any(path.exists() and output.samefile(path) for path in inputs):
        message = "The output would overwrite the input, and inputs are never rewritten. Give it another name."
        raise InputError(message, output, key="output")
    if not os.access(output, os.W_OK):
        raise InputError("This file is read-only. Give the output another name.", output, key="output")


def holds_no_work(output: Path) -> bool:
    """Whether the file is missing, is empty, or is still exactly as `predict` wrote it."""
    if not output.exists() or output.stat().st_size == 0:
        return True
    with suppress(OSError):
        return _record_of(output).read_bytes() == content_hash(output).encode()
    return False


def note_prediction(output: Path) -> None:
    """Remember the file's hash. Where the cache cannot be written, a later command asks for `overwrite=true`."""
    with suppress(OSError), replacing(_record_of(output)) as scratch:
        scratch.write_bytes(content_hash(output).encode())


def work_in_the_way(output: Path) -> InputError:
    message = "This file exists, and may hold work of yours. Name a new one, or replace it with overwrite=true."
    return InputError(message, output, key="overwrite")


def _record_of(output: Path) -> Path:
    return cache_folder() / "predictions" / hash_of(str(output.resolve()))
