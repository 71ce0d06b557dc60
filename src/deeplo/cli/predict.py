"""`deeplo predict`: label a file with a kept model."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import cast

from deeplo.api.predictor import Predictor, load
from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import READ_KEYS, listed, number_or_text, overwrites, plain_keys, read_options
from deeplo.config.build import typed
from deeplo.core.errors import amount, require, require_at_least
from deeplo.core.system.device import Device
from deeplo.core.task import Predict
from deeplo.formats.position import following
from deeplo.report.terminal.time_left import TimeLeft
from deeplo.runner.workers.predicting import ParallelPredictor

_HOW = ("output_format", "overwrite", "plugins", "k", "device", "workers")
_ICONS = "dataset.icons"


def run(command: Command) -> Outcome:
    given = plain_keys(command, ("run", "input", "output", *_HOW, _ICONS, *READ_KEYS))
    require(given.keys() >= {"run", "input"}, "Say which model and which file: deeplo predict run=PATH input=FILE.")
    require("output" in given or not command.wants_json, "With --json, name a file for the predictions: output=FILE.")
    paths = {key: typed(given[key], key, Path) for key in ("run", "input", "output", _ICONS) if key in given}
    options = read_options(given)

    k, workers = (typed(number_or_text(given[key]), key, int) if key in given else None for key in ("k", "workers"))
    require_at_least(1, workers=workers)
    plugins, device = _plugins(given.get("plugins", ""), command), cast(Device, given.get("device", "auto"))
    reload = partial(load, paths["run"], plugins, k=k, icons=paths.get(_ICONS), device=device)
    predictor = reload()
    # An encoder's large products keep all cores busy by themselves, and a process of its own would take 0.5 GB.
    is_threaded = workers is None and (device == "cuda" or "transformers" in sys.modules)
    with (
        ParallelPredictor(predictor.predict_examples, partial(_predict_of, reload), workers, is_threaded) as parallel,
        following(paths["input"]) as position,
        closing(TimeLeft(parallel, position)) as with_progress,
    ):
        predict = with_progress if "output" in paths or not sys.stdout.isatty() else parallel
        counts, notices = predictor.annotate(
            paths["input"], paths.get("output"), options, given.get("output_format"), overwrites(given), predict
        )
    notices = [*predictor.notices, *notices]
    for notice in notices:
        print(f"Warning: {notice}", file=sys.stderr)
    if "output" in paths:
        print(f"Wrote {amount(counts)} to {paths['output']}.", file=sys.stderr)
        if predictor.task.kind in ("classification", "multilabel"):
            print("Counting these predictions gives wrong shares. For shares, use `deeplo estimate`.", file=sys.stderr)
    return Outcome({"output": str(paths.get("output")), "counts": counts, "warnings": list(map(str, notices))})


def _predict_of(reload: Callable[[], Predictor]) -> Predict:
    return reload().predict_examples


def _plugins(names: str, command: Command) -> list[str | Path]:
    """Those named, and the Python files in each `--config-dir`."""
    found = (file for folder in command.config_dirs for file in sorted(folder.expanduser().glob("*.py")))
    return [*listed(names), *found]
