"""One command's runs, and the record from which its report can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.compare.answer import Answer
from deeplo.config.experiment import Experiment, load_experiment
from deeplo.core.errors import InputError
from deeplo.core.system.files import read_json, replacing, require_exists, write_json
from deeplo.store.formats import STUDY_FORMAT, require_readable
from deeplo.store.runs import Result, Store

RECORD = "study.json"
_COMMAND_KEYS = ("overrides", "axes", "cached")


@dataclass(frozen=True)
class Study:
    folder: Path
    command: Sequence[str]
    results: Sequence[Result]
    notes: Sequence[str]
    experiment: Experiment | None
    scale: str
    answer: Answer | None = None  # what `deeplo compare` found

    @property
    def best(self) -> Result | None:
        """The run in which a comparison refitted its winner."""
        name = self.answer and self.answer.best
        return next((result for result in self.results if Path(result["path"] or "").name == name), None)

    def save(self) -> None:
        """Write the study's record. It names runs by folder name, not by path, so the store can be moved."""
        record = {
            "format": STUDY_FORMAT,
            "command": list(self.command),
            "notes": list(self.notes),
            "experiment": self.experiment and self.experiment.folder.name,
            "scale": self.scale,
            "answer": self.answer and self.answer.as_json(),
            "runs": [_stored_run(result) for result in self.results],
        }
        with replacing(self.folder / RECORD) as scratch:
            write_json(scratch, record)

    @classmethod
    def load(cls, folder: Path, config_dirs: Sequence[Path]) -> "Study":
        require_exists(folder)
        folder = (folder if folder.is_dir() else folder.parent).resolve()
        try:
            record = read_json(folder / RECORD)
            require_readable(record, STUDY_FORMAT, folder / RECORD)
            results = [_result(stored, Store(folder.parent.parent)) for stored in record["runs"]]
            experiment = record["experiment"] and load_experiment(record["experiment"], config_dirs)
            answer = record.get("answer") and Answer.from_json(record["answer"])
            return cls(folder, record["command"], results, record["notes"], experiment, record["scale"], answer)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            message = f"This is not a study, or its {RECORD} is damaged. Give a folder under outputs/studies."
            raise InputError(message, folder) from None


def _stored_run(result: Result) -> dict[str, Any]:
    """Return what the record keeps of a run. An unfinished one is copied, as the store drops old failures."""
    kept = _COMMAND_KEYS if result["status"] == "done" else [key for key in result if key != "path"]
    return {"run": result["path"] and Path(result["path"]).name} | {key: result[key] for key in kept}


def _result(stored: dict[str, Any], store: Store) -> Result:
    name = stored.pop("run", None)
    if "status" in stored:
        return {"path": name and str(store.runs / name)} | stored
    if (result := store.finished(name)) is None:
        raise InputError("This run of the study is gone. Repeat the study's command.", store.runs / name)
    return result | stored
