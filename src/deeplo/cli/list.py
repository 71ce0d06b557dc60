"""`deeplo list`: tasks, datasets, models and strategies, and what fits what."""

import sys
from dataclasses import asdict

from deeplo.cli.command import Command, Outcome
from deeplo.config.compose import Configs
from deeplo.core.errors import require
from deeplo.report.console import console_for
from deeplo.report.tables import Table
from deeplo.runner.listing import Option, list_options

_KEYS = {
    "tasks": "task",
    "datasets": "dataset",
    "models": "model",
    "strategies": "strategy",
    "embeddings": "embeddings",
    "experiments": "experiment",
}


def run(command: Command) -> Outcome:
    require(not command.arguments, "deeplo list takes no keys. To see those of a choice: deeplo task=pos --cfg job.")
    groups = list_options(Configs(command.config_dirs))
    console = console_for(sys.stdout)
    for group, options in groups.items():
        rows = [[option.name, _description(option), _fit(option, groups["models"])] for option in options]
        last = {"tasks": "default model", "embeddings": "", "experiments": ""}.get(group, "works for")
        Table([f"{_KEYS[group]}=", "what it is", last], rows, text_columns=3).show(console)
    return Outcome({group: [_json(option) for option in options] for group, options in groups.items()})


def _description(option: Option) -> str:
    return option.description + "".join(f" (extra: {extra})" for extra in option.extras)


def _fit(option: Option, models: list[Option]) -> str:
    if option.default_model is not None:
        return option.default_model
    parts = []
    for task in option.tasks:
        every = [model.name for model in models if task in model.tasks]
        parts.append(
            task
            if option.models is None or option.models[task] == every
            else f"{task} ({', '.join(option.models[task])})"
        )
    return ", ".join(parts) + (f"; needs {', '.join(option.needs)}" if option.needs else "")


def _json(option: Option) -> dict[str, object]:
    return {name: value for name, value in asdict(option).items() if value is not None}
