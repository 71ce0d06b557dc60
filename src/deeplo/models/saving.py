"""A model's folder: its own files, and `model.json`, which says what they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.data.errors import InputError
from deeplo.data.files import content_hash, read_json, write_json
from deeplo.data.learner import Model
from deeplo.models.kinds import class_of

FORMAT = 1
MANIFEST = "model.json"


@dataclass(frozen=True)
class SavedModel:
    """`label_column` is where the training file had its labels, if the user said."""

    model: Model
    task: str
    label_column: int | str | None = None

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.model.save(folder)
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        manifest = {
            "format": FORMAT,
            "kind": self.model.kind,
            "task": self.task,
            "label_column": self.label_column,
            "files": {path.relative_to(folder).as_posix(): content_hash(path) for path in files},
        }
        write_json(folder / MANIFEST, manifest, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "SavedModel":
        """Files are checked against their hashes first: some libraries crash on a damaged one."""
        manifest = _read_manifest(folder / MANIFEST)
        for name, digest in manifest["files"].items():
            path = folder / name
            if not path.is_file() or content_hash(path) != digest:
                raise InputError("This file of the model is missing or damaged. Copy the whole folder again.", path)
        return cls(class_of(manifest["kind"]).load(folder), manifest["task"], manifest.get("label_column"))


def _read_manifest(path: Path) -> Mapping[str, Any]:
    try:
        manifest = read_json(path)
        if manifest["format"] > FORMAT:
            raise InputError(f"The model has format {manifest['format']}, from a later deeplo. Upgrade deeplo.", path)
        if all(isinstance(manifest[key], kind) for key, kind in {"kind": str, "task": str, "files": dict}.items()):
            return manifest
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError("This is damaged, or does not describe a deeplo model. Copy the whole folder again.", path)
