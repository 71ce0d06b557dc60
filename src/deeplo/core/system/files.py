"""Hashing files, and writing them so that a crash leaves the old file or the new one, never a part."""

import functools
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.system.windows import long_path, rename


def cache_folder() -> Path:
    folder = os.environ.get("DEEPLO_CACHE") or platformdirs.user_cache_dir("deeplo")
    return long_path(Path(folder).expanduser(), room=160)


def require_exists(path: Path) -> None:
    if path.exists():
        return
    neighbours = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
    hint = nearest_choices(path.name, neighbours)
    raise InputError(f"There is no such file. {hint if hint.endswith('?') else 'Check the path.'}", path)


def require_file(path: Path) -> None:
    require_exists(path)
    if not path.is_file():
        raise InputError(f"This is {'a folder' if path.is_dir() else 'a pipe or device'}. Give a file.", path)


def content_hash(path: Path) -> str:
    """Return the SHA-256 of a file, or of the names and contents of a folder's files."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return hash_of({file.relative_to(path).as_posix(): content_hash(file) for file in files})
    require_file(path)
    status = path.stat()
    return _file_hash(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@functools.lru_cache(maxsize=4096)
def _file_hash(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block succeeds.

    A file that is replaced keeps its permissions. A symbolic link stays, and the file that it names is replaced.
    """
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if was_there := target.is_file():
            scratch.touch(0o600)  # the file may be private, so nobody else reads its new content meanwhile
        yield scratch
        if was_there and target.is_file():
            shutil.copymode(target, scratch)
        rename(scratch, target)
    except OSError as error:
        if error.filename is None or Path(error.filename) == scratch:
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    # A file name that is not UTF-8 reaches Python as lone surrogates; escaped, they are valid JSON.
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
