"""`deeplo inspect`: what was read, and what looks wrong."""

import sys
from collections.abc import Mapping

from deeplo.cli.command import Command, Outcome
from deeplo.config.build import instantiate, targets_of, typed
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError, Notice, require
from deeplo.core.events import Event
from deeplo.core.examples import MAIN, Corpus
from deeplo.core.learner import Context, Data, Target
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.dataset import Dataset
from deeplo.report.console import Messages, console_for
from deeplo.report.terminal.inspection import inspect_data, show_inspection
from deeplo.report.terminal.reading import download
from deeplo.runner.fingerprint import installed_libraries_of
from deeplo.runner.plan import compose_all, split_overrides
from deeplo.vectors.source import VectorSource


def run(command: Command) -> Outcome:
    require(not command.multirun, "inspect looks at one dataset at a time. Leave out -m.")
    configs = Configs(command.config_dirs)
    overrides, _ = split_overrides(command.arguments, False, configs)
    require(all(each.key != "experiment" for each in overrides), "inspect looks at one dataset. Leave out experiment=.")
    ((_, composed),) = compose_all(overrides, configs)
    configs.require_task(composed)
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
    inspection = inspect_data(task, dataset, corpora, vectors)
    show_inspection(inspection, console_for(sys.stdout))
    return Outcome(inspection.as_json())


def _vectors(
    source: VectorSource, task: Task, dataset: Dataset, corpora: Mapping[str, Corpus], messages: Messages
) -> Vectors:
    def receive(event: Event) -> None:
        if isinstance(event, Notice):
            messages.warn(event)

    pool = corpora["unlabelled"].examples if "unlabelled" in corpora else ()
    loaded = (each.load(dataset, task) for each in dataset.given() if not each.is_large)
    resources = {name: value for each in loaded for name, value in each.values.items()}
    data = Data({MAIN: Target(task, corpora["train"].examples)}, pool, resources)
    return source.vectors(data, Context(emit=receive))
