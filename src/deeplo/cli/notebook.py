"""The Python functions that take a command's words."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deeplo.api.predictor import AnyPath
from deeplo.cli.compare import enter, run_comparison
from deeplo.compare.request import GROUPS
from deeplo.config.build import build
from deeplo.config.compose import Configs
from deeplo.core.errors import require
from deeplo.core.learner import Learner
from deeplo.report.comparison import ComparisonReport
from deeplo.report.console import Messages
from deeplo.report.files import write_comparison
from deeplo.runner.plan import compose_all, split_overrides

if TYPE_CHECKING:
    import pandas as pd


def compare(*arguments: str, config_dirs: AnyPath | Sequence[AnyPath] = (), **keys: Any) -> pd.DataFrame:
    """Takes the command's `key=value` words, or keywords: `compare(task="pos", dataset={"train": path}, budget="2m")`.

    Returns a row for each candidate, the winner first. Its `attrs` has `best`, the run to `deeplo.load`, and the
    other fields of the command's JSON but `runs` and `comparisons`.
    """
    import pandas as pd

    words, folders = [*arguments, *_words(keys)], _folders(config_dirs)
    space, clock = enter(words, folders)
    require(not space.command_options.dry_run, "dry_run is for the command line. Leave it out.")
    command = ["deeplo", "compare", *words, *(f"--config-dir={folder}" for folder in folders)]
    study, _ = run_comparison(space, clock, command)
    files = write_comparison(report := ComparisonReport(study))
    Messages().say("\n".join(report.summary()))
    frame = pd.DataFrame(report.candidate_rows())
    frame.attrs.update(report.json(), table=str(files.table), report=str(files.report))
    return frame


def build_learner(*arguments: str, config_dirs: AnyPath | Sequence[AnyPath] = (), **keys: Any) -> Learner:
    """The strategy that these keys choose, around its model: the task's default, unless one is named."""
    configs = Configs(_folders(config_dirs))
    overrides, _ = split_overrides([*arguments, *_words(keys)], False, configs)
    require(all(each.key != "experiment" for each in overrides), "An experiment has many learners. Leave it out.")
    ((_, composed),) = compose_all(overrides, configs)
    configs.require_task(composed)
    return build(composed.config["strategy"], "strategy")


def _folders(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _words(keys: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in keys.items():
        if isinstance(value, Mapping):
            yield from _words(value, f"{prefix}{name}.")
        elif isinstance(value, list | tuple):
            items = ",".join(map(_text, value))
            yield f"{name}={items}" if prefix + name in GROUPS else f"{prefix}{name}=[{items}]"
        else:
            yield f"{prefix}{name}={_text(value)}"


def _text(value: Any) -> str:
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
