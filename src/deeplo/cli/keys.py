"""The keys of commands that compose no config."""

from collections.abc import Collection, Mapping
from dataclasses import fields

from deeplo.cli.command import Command
from deeplo.config.arguments import split_argument
from deeplo.config.build import build
from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.read_options import ReadOptions

READ_KEYS = {f"dataset.{field.name}": field.name for field in fields(ReadOptions)}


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
