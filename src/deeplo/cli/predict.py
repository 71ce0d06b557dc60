"""`deeplo predict`: label a file with a kept model."""

import sys
from pathlib import Path

from deeplo.api.predictor import load
from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import READ_KEYS, listed, number_or_text, overwrites, plain_keys, read_options
from deeplo.config.build import typed
from deeplo.core.errors import amount, require

_HOW = ("output_format", "overwrite", "plugins", "k")
_ICONS = "dataset.icons"


def run(command: Command) -> Outcome:
    given = plain_keys(command, ("run", "input", "output", *_HOW, _ICONS, *READ_KEYS))
    require(given.keys() >= {"run", "input"}, "Say which model and which file: deeplo predict run=PATH input=FILE.")
    require("output" in given or not command.wants_json, "With --json, name a file for the predictions: output=FILE.")
    paths = {key: typed(given[key], key, Path) for key in ("run", "input", "output", _ICONS) if key in given}
    options = read_options(given)

    k = typed(number_or_text(given["k"]), "k", int) if "k" in given else None
    predictor = load(paths["run"], _plugins(given.get("plugins", ""), command), k=k, icons=paths.get(_ICONS))
    counts, notices = predictor.annotate(
        paths["input"], paths.get("output"), options, given.get("output_format"), overwrites(given)
    )
    notices = [*predictor.notices, *notices]
    for notice in notices:
        print(f"Warning: {notice}", file=sys.stderr)
    if "output" in paths:
        print(f"Wrote {amount(counts)} to {paths['output']}.", file=sys.stderr)
        if predictor.task.kind in ("classification", "multilabel"):
            print("Counting these predictions gives wrong shares. For shares, use `deeplo estimate`.", file=sys.stderr)
    return Outcome({"output": str(paths.get("output")), "counts": counts, "warnings": list(map(str, notices))})


def _plugins(names: str, command: Command) -> list[str | Path]:
    """Those named, and the Python files in each `--config-dir`."""
    found = (file for folder in command.config_dirs for file in sorted(folder.expanduser().glob("*.py")))
    return [*listed(names), *found]
