"""The keys of commands that compose no config."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from deeplo.cli.command import Command
from deeplo.config.arguments import split_argument
from deeplo.config.build import build, typed
from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import read_json
from deeplo.store.runs import RESULT, Result

GROUPS = ("model", "embeddings", "strategy")
READ_KEYS = {f"dataset.{field.name}": field.name for field in fields(ReadOptions)}
_SCORING_KEYS = {f"dataset.{name}" for name in ("size", "folds", "dev", "dev_size", "train_on_dev", "test")}


def with_keys_of_run(command: Command) -> Command:
    """Replace `run=PATH` by the keys that made that run, except those about scoring and those that the user gives.

    An ensemble stands for its best member. A model or strategy that the user names takes none of the run's keys.
    """
    given = {split_argument(argument)[1]: argument for argument in command.arguments}
    if "run" not in given:
        return command
    result = result_of_run(typed(split_argument(given.pop("run"))[2], "run", Path))
    words, choices = result["overrides"], result.get("members", [result["choices"]])[0]
    groups = {group: f"{group}={choices[group]}" for group in GROUPS if group in choices}
    taken = groups | {split_argument(word)[1]: word for word in words}
    kept = [word for key, word in taken.items() if not {key, key.partition(".")[0]} & {*given, *_SCORING_KEYS}]
    return replace(command, arguments=[*kept, *given.values()])


def result_of_run(folder: Path) -> Result:
    """Read a run's result. A file that its words name is also looked for in the folder that holds its store."""
    with suppress(OSError, ValueError, TypeError):
        if {"overrides", "choices"} <= set(result := read_json(folder / RESULT)):
            words = [_found_from((folder / "../../..").resolve(), word) for word in result["overrides"]]
            return {"axes": {}} | result | {"path": str(folder.absolute()), "overrides": words}
    raise InputError("This is not a run. Give a folder under outputs/runs.", folder, key="run")


def _found_from(home: Path, word: str) -> str:
    key, _, value = word.partition("=")
    is_there = Path(value).suffix and not os.path.exists(value) and os.path.exists(home / value)  # noqa: PTH110
    return f"{key}={home / value}" if is_there else word


def plain_keys(command: Command, known: Collection[str]) -> dict[str, str]:
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    for key in given:
        if key not in known:
            raise InputError(f"{command.name} has no key {key}. {nearest_choices(key, known)}")
    return given


def read_options(given: Mapping[str, str]) -> ReadOptions:
    reading = {name: _read_value(name, given[key]) for key, name in READ_KEYS.items() if key in given}
    return build(reading, "dataset", ReadOptions)


def _read_value(name: str, value: str) -> int | str:
    is_truth = name in ("header", "group_column", "exact_labels") and value.lower() in ("true", "false")
    return value.lower() == "true" if is_truth else number_or_text(value)


def overwrites(given: Mapping[str, str]) -> bool:
    value = given.get("overwrite", "false").lower()
    if value not in ("true", "false"):
        raise InputError(f"overwrite is true or false, not {given['overwrite']}.", key="overwrite")
    return value == "true"


def listed(value: str) -> list[str]:
    """The items of `a,b` or `[a, b]`."""
    return [name.strip() for name in value.strip("[]").split(",") if name.strip()]


def number_or_text(value: str) -> int | str:
    return int(value) if value.isascii() and value.isdecimal() else value
