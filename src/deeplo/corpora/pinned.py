"""Public corpora whose files a task reads as they are. Each is one YAML file in conf/dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.examples import Corpus
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, find_pin


@dataclass(frozen=True, kw_only=True)
class Origin:
    """These are the paths of a corpus's splits in a repository. They are pinned in `pins/TASK.tsv`."""

    task: str
    repository: str
    train: str
    dev: str | None = None
    test: str | None = None

    def pins(self) -> dict[str, Pin]:
        paths = {split: getattr(self, split) for split in SPLITS}
        return {split: find_pin(self.task, self.repository, path) for split, path in paths.items() if path}


@dataclass(frozen=True, kw_only=True)
class PinnedCorpus(Dataset):
    origin: Origin

    def tasks(self) -> Sequence[str]:
        return (self.origin.task,)

    def pins(self) -> Sequence[Pin]:
        return tuple(self.origin.pins().values())

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return {split: task.read(pin.fetch(), ReadOptions(), split) for split, pin in self.origin.pins().items()}
