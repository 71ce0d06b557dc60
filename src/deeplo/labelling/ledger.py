"""What `suggest`, `accept` and `label` remember between commands about batches and labelled files."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example
from deeplo.core.system.files import content_hash, hash_of, read_json, replacing
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents.view import Extras
from deeplo.store.draws import Draws
from deeplo.store.formats import LEDGER_FORMAT, require_readable, restored
from deeplo.store.project import Event

_PATHS = ("path", "original")


@dataclass(frozen=True)
class Labelled:
    """A labelled file: the user's `original` that it grew from, and the keys of the examples `accepted` since.

    `options` are the `dataset.*` keys that read it. They are None if it has the task's usual layout, not the user's.
    `through` is the id of the last event of the labelling page that the file includes.
    """

    task: str
    path: str
    sha256: str
    original: str
    original_sha256: str
    accepted: Sequence[str] = ()
    options: Mapping[str, Any] | None = None
    through: int = 0

    def is_related_to(self, other: "Labelled") -> bool:
        """The original may have been edited, or moved."""
        is_same = self.original == other.original or self.original_sha256 == other.original_sha256
        return self.task == other.task and is_same


class Ledger(Draws):
    """Reads and writes what the project `OUT/project.sqlite` knows of batches and of labelled files.

    A text file under `batches/` holds each batch's examples back from later ones, until the user deletes it. Release
    0.1 kept its other records there too, and they are still read. Paths are absolute here, and stored relative to
    `out`, so that a project can be moved whole.
    """

    def lock(self, command: str) -> BaseFileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f".{command}.lock")

    def extras(self, task: str) -> dict[str, Extras]:
        """Return what else the pool had for each suggested example, so that `accept` does not need the pool."""
        found: dict[str, Extras] = {}
        for path in sorted(self.folder.glob(f"extras/*.{task}.json"), key=lambda path: path.stat().st_mtime_ns):
            try:
                found |= {key: Extras.from_json(stored) for key, stored in read_json(path).items()}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError("This record of a batch's other columns is damaged. Delete it.", path) from None
        for batch in self._batches(task):
            found |= {key: Extras.from_json(stored) for key, stored in batch["extras"].items()}
        return found

    def note_batch(
        self,
        batch: Path,
        task: str,
        keys: list[str],
        extras: Mapping[str, Extras],
        at_random: Iterable[str] = (),
        labelled: Iterable[str] = (),
        texts: int | None = None,
    ) -> None:
        """Record a batch, which of its keys were drawn `at_random`, and which keys were `labelled` before it.

        `texts` is the number of different texts in the corpus, labelled or not.
        """
        stored = {key: each.as_json() for key, each in extras.items()}
        body = {"task": task, "name": batch.name, "keys": keys, "at_random": sorted(at_random), "extras": stored}
        before = {"labelled": sorted({*labelled} - self.times(task)[0].keys()), "texts": texts}
        self.project.append(Event("batch", body | before))
        with replacing(self.folder / f"{batch.name[:50]}-{hash_of(keys)[:8]}.{task}.txt") as scratch:
            scratch.write_text("".join(f"{key}\n" for key in keys), "utf-8")

    def note_written(self, file: Labelled) -> None:
        self.project.append(Event("written", self._stored(file)))

    def corpus_number(self, file: Labelled) -> int:
        """Return the number under which the answers about a file, and about all that grew from it, are stored."""
        original = Labelled(file.task, file.original, file.original_sha256, file.original, file.original_sha256)
        known = {event.id: (event.corpus, self._labelled(event.body)) for event in self.project.events(["corpus"])}
        related = [(number or own, each) for own, (number, each) in known.items() if each.is_related_to(original)]
        if any(self._stored(each) == self._stored(original) for _, each in related):
            return related[0][0]
        self.project.append(Event("corpus", self._stored(original), related[0][0] if related else None))
        return self.corpus_number(file)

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

    def _newest_first(self) -> list[Labelled]:
        files = [self._labelled(event.body) for event in self.project.events(["written"])]
        return [*self._of_first_release(), *files][::-1]

    def _of_first_release(self) -> list[Labelled]:
        path = self.folder / "written.jsonl"
        try:
            records = list(map(json.loads, path.read_text("utf-8").splitlines())) if path.exists() else []
            for record in records:
                require_readable(record, LEDGER_FORMAT, path)
            return list(map(self._labelled, records))
        except (ValueError, KeyError, TypeError):
            raise InputError("This record of accepted batches is damaged. Delete it.", path) from None

    def _stored(self, file: Labelled) -> dict[str, Any]:
        paths = {name: relative_path(Path(getattr(file, name)), self.out.resolve()) for name in _PATHS}
        return asdict(file) | paths | {"accepted": list(file.accepted)}

    def _labelled(self, record: Mapping[str, Any]) -> Labelled:
        paths = {name: os.path.normpath(self.out.resolve() / record[name]) for name in _PATHS}
        return restored(Labelled, {**record, **paths})


def relative_path(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()
