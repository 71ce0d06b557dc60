"""Lists the options of each config group, and asks each one's `check` which tasks it works for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from deeplo.config.build import build, targets_of
from deeplo.config.compose import Configs
from deeplo.config.experiment import experiment_folders, load_experiment
from deeplo.config.overrides import Override, Value
from deeplo.core.errors import InputError
from deeplo.core.learner import Refusal, check_granting
from deeplo.core.system.libraries import extras_for
from deeplo.core.task import Task
from deeplo.runner.fingerprint import libraries_of


@dataclass(frozen=True)
class Option:
    """One option. It works for `tasks` if given what it `needs`; `refused` has the reason for each other task."""

    name: str
    description: str
    tasks: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    refused: Mapping[str, str] | None = None
    default_model: str | None = None
    models: Mapping[str, list[str]] | None = None  # for a strategy, the models that it works with, by task


def list_options(configs: Configs) -> dict[str, list[Option]]:
    lister, folders = _Lister(configs), configs.config_dirs
    return {
        "tasks": [lister.task(name) for name in configs.options("task")],
        "datasets": [lister.dataset(name) for name in configs.options("dataset")],
        "models": [lister.learner("model", name) for name in configs.options("model")],
        "strategies": [lister.strategy(name) for name in configs.options("strategy")],
        "experiments": [Option(name, load_experiment(name, folders).title) for name in experiment_folders(folders)],
        "embeddings": [lister.option("embeddings", name) for name in configs.options("embeddings")],
    }


class _Lister:
    def __init__(self, configs: Configs) -> None:
        self.configs = configs
        self.tasks: dict[str, Task] = {name: self._build("task", task=name) for name in configs.options("task")}

    def _build(self, key: str, **choices: str) -> Any:
        return build(self.configs.block(key, choices), key)

    def option(self, key: str, name: str) -> Option:
        try:
            extras = extras_for(libraries_of(targets_of(self.configs.block(key, {key: name}))))
        except InputError as error:  # a broken plug-in must not hide the other options
            return Option(name, error.message)
        return Option(name, self.configs.description(key, name), extras=extras)

    def task(self, name: str) -> Option:
        default = self.configs.compose([(Override("task", []), Value(name, name))]).choices["model"]
        return Option(name, self.configs.description("task", name), default_model=default)

    def dataset(self, name: str) -> Option:
        try:
            offered = self._build("dataset", dataset=name).tasks() or self.tasks
        except InputError as error:
            return Option(name, error.message)
        return replace(self.option("dataset", name), tasks=tuple(task for task in self.tasks if task in offered))

    def learner(self, key: str, name: str, **choices: str) -> Option:
        option = Option(name, self.configs.description(key, name)) if choices else self.option(key, name)
        try:
            learner = self._build(key, **{key: name}, **choices)
        except InputError as error:
            return replace(option, refused=dict.fromkeys(self.tasks, error.message))
        needs: set[str] = set()
        refused = {}
        for task_name, task in self.tasks.items():
            answer, granted = check_granting(learner, task)
            if isinstance(answer, Refusal):
                refused[task_name] = answer.reason
            else:
                needs |= granted
        fitting = tuple(task for task in self.tasks if task not in refused)
        return replace(option, tasks=fitting, needs=tuple(sorted(needs)), refused=refused)

    def strategy(self, name: str) -> Option:
        around = {model: self.learner("strategy", name, model=model) for model in self.configs.options("model")}
        models = {task: [model for model, option in around.items() if task in option.tasks] for task in self.tasks}
        needs = [set(option.needs) for option in around.values() if option.tasks]
        return replace(
            self.option("strategy", name),
            tasks=tuple(task for task in self.tasks if models[task]),
            needs=tuple(sorted(set.intersection(*needs))) if needs else (),
            models=models,
        )
