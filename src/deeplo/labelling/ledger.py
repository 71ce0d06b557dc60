"""What `suggest` and `accept` remember between commands, under `OUT/batches`."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example
from deeplo.core.system.files import content_hash, hash_of, read_json, replacing, write_json
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents.view import Extras
from deeplo.store.formats import LEDGER_FORMAT, require_readable, restored

_PATHS = ("path", "original")


@dataclass(frozen=True)
class Labelled:
    """A labelled file: the user's `original` that it grew from, and the keys of the examples `accepted` since.

    `options` are the `dataset.*` keys that read it. They are None if it has the task's usual layout, not the user's.
    """

    task: str
    path: str
    sha256: str
    original: str
    original_sha256: str
    accepted: Sequence[str] = ()
    options: Mapping[str, Any] | None = None

    def is_related_to(self, other: "Labelled") -> bool:
        """The original may have been edited, or moved."""
        is_same = self.original == other.original or self.original_sha256 == other.original_sha256
        return self.task == other.task and is_same


class Ledger:
    """A text file for each batch, with its examples' keys; and a line of JSON for each file that was written.

    `extras/` keeps what else the pool had for each batch's examples, so that `accept` does not need the pool.
    Paths are absolute here, and stored relative to `out`, so that a project can be moved whole.
    """

    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / "batches"
        self._written = self.folder / "written.jsonl"

    def suggested(self, task: str) -> set[str]:
        return {key for path in self.folder.glob(f"*.{task}.txt") for key in path.read_text("utf-8").split()}

    def lock(self, command: str) -> BaseFileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f".{command}.lock")

    def extras(self, task: str) -> dict[str, Extras]:
        found: dict[str, Extras] = {}
        for path in sorted(self.folder.glob(f"extras/*.{task}.json"), key=lambda path: path.stat().st_mtime_ns):
            try:
                found |= {key: Extras.from_json(stored) for key, stored in read_json(path).items()}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError("This record of a batch's other columns is damaged. Delete it.", path) from None
        return found

    def note_batch(self, batch: Path, task: str, keys: list[str], extras: Mapping[str, Extras]) -> None:
        name = f"{batch.name[:50]}-{hash_of(keys)[:8]}.{task}"
        if extras:
            with replacing(self.folder / "extras" / f"{name}.json") as scratch:
                write_json(scratch, {key: each.as_json() for key, each in extras.items()})
        with replacing(self.folder / f"{name}.txt") as scratch:
            scratch.write_text("".join(f"{key}\n" for key in keys), "utf-8")

    def note_written(self, file: Labelled) -> None:
        paths = {name: relative_path(Path(getattr(file, name)), self.out.resolve()) for name in _PATHS}
        line = json.dumps({"format": LEDGER_FORMAT} | asdict(file) | paths)
        with replacing(self._written) as scratch:
            scratch.write_text("".join(f"{each}\n" for each in (*self._lines(), line)), "utf-8")

    def written(self, path: Path) -> Labelled | None:
        """Only if the file is still as `accept` left it, so that writing it again loses nothing of the user's."""
        same = (each for each in self._newest_first() if each.sha256 == content_hash(path))
        # While nothing has been added, the original may have the very same content.
        return next((each for each in same if each.accepted or each.path == str(path.resolve())), None)

    def describe(self, path: Path, task: str) -> Labelled:
        """Any labelled file: one that was written, maybe edited since, or else an original."""
        place, sha256 = str(path.resolve()), content_hash(path)
        found = self.written(path) or next((each for each in self._newest_first() if each.path == place), None)
        return replace(found or Labelled(task, place, sha256, place, sha256), path=place, sha256=sha256)

    def left_behind(self, train: Labelled, examples: Iterable[Example]) -> list[Notice]:
        """A warning if the examples lack some that were last accepted, since those are not suggested again."""
        last = next((each for each in self._newest_first() if each.is_related_to(train)), train)
        missing = set(last.accepted).difference(key_of(example.input) for example in examples)
        if last.path == train.path or not missing:
            return []
        message = f"This has examples from earlier batches ({len(missing):,}) that {train.path} lacks."
        return [Notice(f"{message} To build on them, give it as dataset.train.", last.path)]

    def _lines(self) -> list[str]:
        return self._written.read_text("utf-8").splitlines() if self._written.exists() else []

    def _newest_first(self) -> list[Labelled]:
        try:
            return [self._labelled(json.loads(line)) for line in reversed(self._lines())]
        except (ValueError, KeyError, TypeError):
            raise InputError("This record of accepted batches is damaged. Delete it.", self._written) from None

    def _labelled(self, record: dict[str, Any]) -> Labelled:
        require_readable(record, LEDGER_FORMAT, self._written)
        record |= {name: os.path.normpath(self.out.resolve() / record[name]) for name in _PATHS}
        return restored(Labelled, record)


def relative_path(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()
