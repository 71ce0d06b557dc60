"""The run store. A run is built in `work/` and appears under `runs/` by one rename, so it is whole or absent."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from deeplo.core.errors import FULL_DISK, InputError
from deeplo.core.system.files import read_json
from deeplo.core.system.windows import long_path, rename
from deeplo.store.formats import RUN_FORMAT, require_readable

Result = dict[str, Any]

# What a run's folder holds.
RESULT = "result.json"
CONFIG = "config.yaml"
LOG = "run.log"
SCORED = "{split}.jsonl.gz"
BOOTSTRAP = "bootstrap.json"
DIAGNOSTICS = "diagnostics.json"
MODEL = "model"
EXPORTS = f"{MODEL}/exports"

_LONGEST_PATH_INSIDE = 140


def working_seconds(result: Result) -> float:
    """Return how long the run would take on an idle machine: on a CPU, no longer than the processor worked for it."""
    seconds: float = result["seconds"]
    return min(seconds, result.get("cpu_seconds", seconds)) if result.get("device", "cpu") == "cpu" else seconds


class Store:
    def __init__(self, root: Path) -> None:
        self.root = long_path(root, room=_LONGEST_PATH_INSIDE)
        self.runs = self.root / "runs"
        self.work = self.root / "work"

    def create(self) -> None:
        try:
            for folder in (self.runs, self.work, self.root / "studies"):
                folder.mkdir(parents=True, exist_ok=True)
                (probe := folder / f".{secrets.token_hex(6)}").touch()
                probe.unlink()
        except OSError as error:
            if error.errno in FULL_DISK:
                raise InputError.from_system(error) from None
            message = f"Cannot write here: {error.strerror}. Set out= to a folder of yours."
            raise InputError(message, self.root) from None

    def new_study(self, topic: str) -> Path:
        folder = self.root / "studies" / f"{time.strftime('%Y%m%d-%H%M%S')}-{topic}-{secrets.token_hex(3)}"
        folder.mkdir()
        return folder

    def keys_by_id(self) -> dict[str, list[str]]:
        """Group the keys of finished runs by run id. An id has a key for each version of the code that ran it."""
        keys: dict[str, list[str]] = {}
        for run in self.runs.iterdir() if self.runs.is_dir() else ():
            if "." not in run.name:
                keys.setdefault(run.name.partition("-")[0], []).append(run.name)
        return keys

    def finished(self, key: str, with_model: bool = False) -> Result | None:
        """Return the run's result with its `path`, or None if it is not done or lacks a model that is asked for."""
        if with_model and not (self.runs / key / MODEL).is_dir():
            return None
        return _read_result(self.runs / key)

    def reusable(self, key: str, stored: Sequence[str], any_code: bool, with_model: bool) -> Result | None:
        """Return the finished run `key`. With `any_code`, fall back on the latest of its id's `stored` keys."""
        keys = [name for name in stored if any_code or name == key]
        keys.sort(key=lambda name: (name != key, -(self.runs / name).stat().st_mtime))
        found = next(filter(None, (self.finished(name, with_model) for name in keys)), None)
        return found and found | {"cached": True}

    def abandoned_log(self, key: str) -> str:
        """Return what a run had logged when its process died. The next claim deletes that log."""
        for log in self.work.glob(f"{key}.*.run/{LOG}"):
            with suppress(OSError):
                return log.read_text("utf-8", "replace")
        return ""

    @contextmanager
    def claim(self, key: str, wait: bool) -> Iterator[Path | None]:
        """Yield an empty folder to build the run in, or None if another process has the run and `wait` is false.

        The claim is a lock that the operating system releases however its holder dies.
        """
        lock = filelock.FileLock(self.work / f"{key}.lock")
        try:
            lock.acquire(timeout=-1 if wait else 0)
        except filelock.Timeout:
            yield None
            return
        folder = self.work / f"{key}.{secrets.token_hex(4)}.run"
        try:
            for abandoned in self.work.glob(f"{key}.*.run"):
                shutil.rmtree(abandoned, ignore_errors=True)
            folder.mkdir()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
            if (self.runs / key).is_dir():  # whoever else holds this file will find the run done, and do nothing
                with suppress(OSError):
                    Path(lock.lock_file).unlink()

    def publish(self, key: str, folder: Path) -> Result:
        """Make a claimed run final, and return its result. One that was finished before only gains its model."""
        _flush(folder)
        final = self.runs / key
        if self.finished(key) is None:
            if final.exists():
                rename(final, self.runs / f"{key}.damaged-{secrets.token_hex(3)}")
            rename(folder, final)
        elif (folder / MODEL).is_dir() and not (final / MODEL).exists():
            rename(folder / MODEL, final / MODEL)
        shutil.rmtree(self._failed(key), ignore_errors=True)
        return read_json(final / RESULT) | {"path": str(final)}

    def publish_failure(self, key: str, folder: Path) -> Result:
        """Keep a failed run's log until it is tried again."""
        shutil.rmtree(self._failed(key), ignore_errors=True)
        rename(folder, self._failed(key))
        return read_json(self._failed(key) / RESULT) | {"path": str(self._failed(key))}

    def _failed(self, key: str) -> Path:
        return self.runs / f"{key}.failed"


def _read_result(folder: Path) -> Result | None:
    """Return the result in a run's folder, or None if it is absent or damaged."""
    try:
        result = read_json(folder / RESULT)
        require_readable(result, RUN_FORMAT, folder / RESULT)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    return result | {"path": str(folder)} if "status" in result else None


def _flush(folder: Path) -> None:
    """Write the files to disk, so that a power cut cannot leave a published run with empty ones."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("ab") as file:
            os.fsync(file.fileno())
