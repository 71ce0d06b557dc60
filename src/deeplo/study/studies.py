"""One command's runs, and the record from which its report can be rebuilt."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from deeplo.data.errors import InputError
from deeplo.data.files import read_json, replacing, require_exists, write_json
from deeplo.study.compare.answer import Answer
from deeplo.study.experiment import Experiment, load_experiment
from deeplo.study.store import Result, Store

RECORD = "study.json"
_OF_THE_COMMAND = ("overrides", "axes", "cached")


@dataclass(frozen=True)
class Study:
    folder: Path
    command: Sequence[str]
    results: Sequence[Result]
    notes: Sequence[str]
    experiment: Experiment | None
    scale: str
    answer: Answer | None = None
    """What `deeplo compare` found."""

    @property
    def best(self) -> Result | None:
        """The run in which a comparison refitted its winner."""
        name = self.answer and self.answer.best
        return next((result for result in self.results if Path(result["path"] or "").name == name), None)

    def save(self) -> None:
        """Finished runs are named, not copied, and by a relative name, so the store can be moved."""
        record = {
            "format": 1,
            "command": list(self.command),
            "notes": list(self.notes),
            "experiment": self.experiment and self.experiment.folder.name,
            "scale": self.scale,
            "answer": self.answer and asdict(self.answer),
            "runs": [_entry(result) for result in self.results],
        }
        with replacing(self.folder / RECORD) as scratch:
            write_json(scratch, record)

    @classmethod
    def load(cls, folder: Path, config_dirs: Sequence[Path]) -> "Study":
        require_exists(folder)
        folder = (folder if folder.is_dir() else folder.parent).resolve()
        try:
            record = read_json(folder / RECORD)
            results = [_result(entry, Store(folder.parent.parent)) for entry in record["runs"]]
            experiment = record["experiment"] and load_experiment(record["experiment"], config_dirs)
            answer = record.get("answer") and Answer.from_json(record["answer"])
            return cls(folder, record["command"], results, record["notes"], experiment, record["scale"], answer)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise InputError("This is not a study. Give a folder under outputs/studies.", folder) from None


def _entry(result: Result) -> dict[str, Any]:
    if result["status"] != "done":
        return result
    return {"run": Path(result["path"]).name} | {key: result[key] for key in _OF_THE_COMMAND}


def _result(entry: dict[str, Any], store: Store) -> Result:
    if "run" not in entry:
        return entry
    if (result := store.finished(entry["run"])) is None:
        raise InputError("This run of the study is gone. Repeat the study's command.", store.runs / entry["run"])
    return result | {key: entry[key] for key in _OF_THE_COMMAND}
