"""Reading a dataset without training, for `deeplo.inspect` and for the command."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.api.arguments import Folders, command_words, compose_one, folders_of
from deeplo.config.build import instantiate, targets_of, typed
from deeplo.core.errors import InputError, Notice
from deeplo.core.events import Event
from deeplo.core.examples import MAIN, Corpus
from deeplo.core.learner import Context, Data, Target
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.dataset import Dataset
from deeplo.report.console import Messages
from deeplo.report.terminal.inspection import Inspection, inspect_data
from deeplo.report.terminal.reading import download
from deeplo.runner.fingerprint import installed_libraries_of
from deeplo.vectors.source import VectorSource


def inspect(*arguments: str, config_dirs: Folders = (), **keys: Any) -> dict[str, Any]:
    """Say what is read from a dataset and what looks wrong in it, as `deeplo inspect --json` does.

    Args:
        arguments: The command's words, such as `"dataset.train=few.tsv"`.
        config_dirs: Folders with your own datasets, like `--config-dir`.
        keys: The same keys as keywords. Nest dictionaries, or write `__` for a dot. A DataFrame can stand for a file.

    >>> import deeplo, pandas
    >>> frame = pandas.DataFrame({"text": ["so good", "awful", "lovely"], "label": ["pos", "neg", "pos"]})
    >>> deeplo.inspect(task="classification", dataset={"train": frame})["labels"]
    {'pos': 2, 'neg': 1}
    """
    with command_words(arguments, keys) as words:
        return inspection_of(words, folders_of(config_dirs)).as_json()


def inspection_of(words: Sequence[str], config_dirs: Sequence[Path]) -> Inspection:
    composed = compose_one(words, config_dirs)
    config = {key: typed(composed.config[key], key) for key in ("task", "dataset", "embeddings")}
    installed_libraries_of(targets_of(config))
    task, dataset, source = (instantiate(node, key) for key, node in config.items())
    dataset.require_fit_for(task)
    if source and (refusal := source.check(task, dataset.have(task))):
        raise InputError(f"embeddings={composed.choices['embeddings']} {refusal.reason}.")
    messages = Messages()
    download([(task, dataset)], messages)
    task = dataset.task_for(task)
    corpora = dataset.load(task)
    vectors = _vectors(source, task, dataset, corpora, messages) if source else None
    return inspect_data(task, dataset, corpora, vectors)


def _vectors(
    source: VectorSource, task: Task, dataset: Dataset, corpora: Mapping[str, Corpus], messages: Messages
) -> Vectors:
    def receive(event: Event) -> None:
        if isinstance(event, Notice):
            messages.warn(event)

    pool = corpora["unlabelled"].examples if "unlabelled" in corpora else ()
    loaded = (resource.load(dataset, task) for resource in dataset.given() if not resource.is_large)
    resources = {name: value for resource in loaded for name, value in resource.values.items()}
    data = Data({MAIN: Target(task, corpora["train"].examples)}, pool, resources)
    return source.vectors(data, Context(emit=receive))
