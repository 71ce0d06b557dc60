"""Getting a plan's data ready, so that a bad file stops a command before any run starts."""

from collections.abc import Iterator, Mapping, Sequence

from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin
from deeplo.runner.job import Components, Job


def sources(jobs: Sequence[Job]) -> list[tuple[Task, Dataset]]:
    """List the distinct pairs of a task and a dataset that the jobs read."""
    setups = dict.fromkeys(job.setup for job in jobs)
    components = (Components.of(setup.config) for setup in setups)
    return list(dict.fromkeys((each.task, each.dataset.source()) for each in components))


def pins_of(found: Sequence[tuple[Task, Dataset]]) -> list[Pin]:
    return list(dict.fromkeys(pin for _, dataset in found for pin in dataset.all_pins()))


def read_ahead(found: Sequence[tuple[Task, Dataset]]) -> Iterator[tuple[Task, Dataset, Mapping[str, Corpus]]]:
    """Read the user's own files. Named datasets are known to be sound, so one is read only if it is all there is."""
    for task, dataset in found:
        if dataset.files() or any(each.files() for each in dataset.given()) or len(found) == 1:
            yield task, dataset, dataset.load(task)
