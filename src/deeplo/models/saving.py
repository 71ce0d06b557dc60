"""Saving and loading a model's folder, which holds its files and the manifest `model.json`."""

from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError
from deeplo.core.labels.base import LabelType, restored_type
from deeplo.core.model import Model
from deeplo.core.system.files import content_hash, read_json, write_json
from deeplo.models.kinds import MODELS
from deeplo.tasks import task_named

FORMAT = 1
MANIFEST = "model.json"
CALIBRATION = "dev_calibration.json"  # what a run fitted on its dev predictions, for `deeplo.load` to apply
_LABEL_TYPE = "label_type.json"
# What people and their file managers leave in a folder, and no model is stored as.
_OTHER_FILES = (".*", "Thumbs.db", "desktop.ini", "*.txt", "*.md", "*.csv", "*.tsv", "*.xlsx", "*.conllu", "*.jsonl")


def save_model(model: Model, folder: Path, **facts: Any) -> None:
    """Save into a new folder, with `facts` in its manifest. A model that holds others saves them with this too."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    hashes = {path.relative_to(folder).as_posix(): content_hash(path) for path in files}
    write_json(folder / MANIFEST, {"format": FORMAT, "kind": model.kind, **facts, "files": hashes}, indent=2)


def load_model(folder: Path) -> Model:
    """Load a model after checking its files' hashes, since some libraries crash on a damaged file."""
    manifest = read_manifest(folder)
    for name, digest in manifest["files"].items():
        path = folder / name
        if not path.is_file() or content_hash(path) != digest:
            raise InputError("This file of the model is missing or damaged. Copy the whole folder again.", path)
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / MANIFEST):
        if path.relative_to(folder).as_posix() not in manifest["files"] and not any(map(path.match, _OTHER_FILES)):
            message = f"{MANIFEST} has no hash for this file, so it cannot be checked. Copy the whole folder again, "
            raise InputError(f"{message}or move the file out if it is your own.", path)
    try:
        return MODELS[manifest["kind"]].load(folder)
    except FileNotFoundError as error:
        message = "This file of the model is missing. Copy the whole folder again."
        raise InputError(message, error.filename or folder) from None


def save_label_type(label_type: LabelType, folder: Path) -> None:
    write_json(folder / _LABEL_TYPE, label_type.settings())


def load_label_type(folder: Path) -> LabelType:
    """Release 0.1 stored no label type. There it is that of the task, which the outermost manifest names."""
    if _LABEL_TYPE in (manifest := read_manifest(folder))["files"]:
        return restored_type(read_json(folder / _LABEL_TYPE))
    return task_named(manifest["task"]).label_type if "task" in manifest else load_label_type(folder.parent)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = read_json(path)
        if manifest["format"] > FORMAT:
            raise InputError(f"The model has format {manifest['format']}, from a later deeplo. Upgrade deeplo.", path)
        if isinstance(manifest["kind"], str) and isinstance(manifest["files"], dict):
            return manifest
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError("This is damaged, or does not describe a deeplo model. Copy the whole folder again.", path)
