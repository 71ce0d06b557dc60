"""`deeplo list`: tasks, datasets, models and strategies, and what fits what.

The answer takes seconds to work out, so it is cached. This module imports little, to show the cached one at once.
"""

import importlib.resources
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from deeplo.cli.command import Command, Outcome
from deeplo.core.errors import require
from deeplo.core.system.files import cache_folder, hash_of, read_json, replacing, write_json
from deeplo.report.console import console_for, plain_table

_KEYS = {
    "tasks": "task",
    "datasets": "dataset",
    "models": "model",
    "strategies": "strategy",
    "embeddings": "embeddings",
    "experiments": "experiment",
}

Option = dict[str, Any]
"""The fields of a `listing.Option` that are not None."""


def run(command: Command) -> Outcome:
    require(not command.arguments, "deeplo list takes no keys. To see those of a choice: deeplo task=pos --cfg job.")
    groups, console = _options(command), console_for(sys.stdout)
    for group, options in groups.items():
        rows = [[option["name"], _description(option), _fit(option, groups["models"])] for option in options]
        last = {"tasks": "default model", "embeddings": "", "experiments": ""}.get(group, "works for")
        console.print()
        console.print(plain_table([f"{_KEYS[group]}=", "what it is", last], rows, text_columns=3))
    return Outcome(groups)


def _options(command: Command) -> dict[str, list[Option]]:
    """Your own configs and plug-ins may depend on any file, so a listing that has them is never cached."""
    path, state = cache_folder() / "listing.json", _state_of_installation()
    with suppress(OSError, ValueError, LookupError, TypeError):
        if not command.config_dirs and (cached := read_json(path))["state"] == state:
            return cached["groups"]

    from dataclasses import asdict

    from deeplo.config.compose import Configs
    from deeplo.core.system.plugins import has_plugins
    from deeplo.runner.listing import list_options

    groups = {
        group: [{key: value for key, value in asdict(option).items() if value is not None} for option in options]
        for group, options in list_options(Configs(command.config_dirs)).items()
    }
    if not (command.config_dirs or has_plugins()):
        with suppress(OSError), replacing(path) as scratch:
            write_json(scratch, {"state": state, "groups": groups})
    return groups


def _state_of_installation() -> str:
    """Hash the names of the installed packages, and the times of deeplo's own code and configs."""
    packages = sorted(file.name for folder in sys.path for file in Path(folder).glob("*-info"))
    roots = (str(importlib.resources.files(name)) for name in ("deeplo", "deeplo.conf", "deeplo.experiments"))
    files = (Path(folder, name) for root in roots for folder, _, names in os.walk(root) for name in names)
    return hash_of(
        [packages, {str(file): file.stat().st_mtime_ns for file in files if file.suffix in (".py", ".yaml")}]
    )


def _description(option: Option) -> str:
    return option["description"] + "".join(f" (extra: {extra})" for extra in option["extras"])


def _fit(option: Option, models: list[Option]) -> str:
    if "default_model" in option:
        return option["default_model"]
    parts = []
    for task in option["tasks"]:
        every = [model["name"] for model in models if task in model["tasks"]]
        own = option["models"][task] if "models" in option else every
        parts.append(task if own == every else f"{task} ({', '.join(own)})")
    return ", ".join(parts) + (f"; needs {', '.join(option['needs'])}" if option["needs"] else "")
