"""The same examples, as files, for deeplo and for what it is measured against."""

from pathlib import Path

from deeplo.datasets.dataset import Dataset
from deeplo.datasets.splits import draw
from deeplo.tasks import task_named


def written(dataset: Dataset, task_name: str, folder: Path, suffix: str) -> list[Path]:
    """The files of train, dev and test, within the dataset's limits."""
    task = task_named(task_name)
    trial = draw(dataset, dataset.load(task), task, seed=1).whole
    folder.mkdir()
    splits = {"train": trial.labelled, "dev": trial.scored["dev"], "test": trial.scored["test"]}
    for split, examples in splits.items():
        task.write(examples, folder / f"{split}{suffix}")
    return [folder / f"{split}{suffix}" for split in splits]
