"""Text in the language of the labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.examples import nfc
from deeplo.core.needs import TARGET_SENTENCES, TARGET_TEXT
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Loaded, Resource
from deeplo.formats.text_file import TextFile


@dataclass(frozen=True, kw_only=True)
class TargetText(Resource):
    """The resource's value is the file's lines. Translation also reads them as `TARGET_SENTENCES`."""

    name = TARGET_TEXT
    advice = "text in the language of the labels: give dataset.target_text"

    target_text: Path | None = None

    def roles(self, dataset: Dataset, task: Task | None) -> Mapping[str, Path | None]:
        return {TARGET_SENTENCES: self.target_text if task and task.kind == "translation" else None}

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        lines = TextFile(self.target_text, dataset.encoding).lines() if self.target_text else ()
        return Loaded({TARGET_TEXT: tuple(nfc(line.strip()) for _, line in lines if line.strip())})
