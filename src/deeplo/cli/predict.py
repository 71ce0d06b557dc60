"""`deeplo predict`: label a file with a kept model."""

import sys
from dataclasses import fields
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.data.errors import InputError, nearest_choices, require
from deeplo.data.formats.options import ReadOptions
from deeplo.predictor import load
from deeplo.report.tables import amount
from deeplo.study.arguments import split_argument
from deeplo.study.build import instantiate, typed

_READ_KEYS = {f"dataset.{field.name}": field.name for field in fields(ReadOptions)}
_KEYS = ("run", "input", "output", "plugins", *_READ_KEYS)


def run(command: Command) -> Outcome:
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    for key in given:
        if key not in _KEYS:
            raise InputError(f"predict has no key {key}. {nearest_choices(key, _KEYS)}")
    require(given.keys() >= {"run", "input"}, "Say which model and which file: deeplo predict run=PATH input=FILE.")
    require("output" in given or not command.wants_json, "With --json, name a file for the predictions: output=FILE.")
    paths = {key: typed(given[key], key, Path) for key in ("run", "input", "output") if key in given}
    reading = {name: _number_or_text(given[key]) for key, name in _READ_KEYS.items() if key in given}
    options = instantiate(typed(reading, "dataset", ReadOptions), "dataset")

    predictor = load(paths["run"], _plugins(given.get("plugins", ""), command))
    counts, notices = predictor.annotate(paths["input"], paths.get("output"), options)
    for notice in notices:
        print(f"Warning: {notice}", file=sys.stderr)
    if "output" in paths:
        print(f"Wrote {amount(counts)} to {paths['output']}.", file=sys.stderr)
    return Outcome({"output": str(paths.get("output")), "counts": counts, "warnings": list(map(str, notices))})


def _plugins(names: str, command: Command) -> list[str | Path]:
    """Those named, and the Python files in each `--config-dir`."""
    named = [name.strip() for name in names.strip("[]").split(",") if name.strip()]
    return [*named, *(file for folder in command.config_dirs for file in sorted(folder.expanduser().glob("*.py")))]


def _number_or_text(value: str) -> int | str:
    return int(value) if value.isascii() and value.isdecimal() else value
