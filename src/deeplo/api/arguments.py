"""Turns Python keywords into a command's `key=value` words, and those into one config."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deeplo.compare.request import GROUPS
from deeplo.config.build import build
from deeplo.config.compose import Composed, Configs
from deeplo.core.errors import require
from deeplo.core.learner import Learner
from deeplo.runner.plan import compose_all, split_overrides

Folders = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def build_learner(*arguments: str, config_dirs: Folders = (), **keys: Any) -> Learner:
    """Build the strategy that the keys choose, around its model. The model is the task's default unless one is named.

    Args:
        arguments: A command's words, such as `"model.c2=0.5"`.
        config_dirs: Folders with your own models and strategies, like `--config-dir`.
        keys: The same keys as keywords. Nest dictionaries, or write `__` for a dot.

    >>> import deeplo
    >>> deeplo.build_learner(task="pos", model="crf", model__c2=0.5).model.c2
    0.5
    """
    with command_words(arguments, keys) as words:
        return build(compose_one(words, folders_of(config_dirs)).config["strategy"], "strategy")


def compose_one(words: Sequence[str], config_dirs: Sequence[Path]) -> Composed:
    """Compose the config of a single run."""
    configs = Configs(config_dirs)
    overrides, _ = split_overrides(words, False, configs)
    message = "An experiment has many datasets and learners. Leave out experiment=."
    require(all(override.key != "experiment" for override in overrides), message, key="experiment")
    ((_, composed),) = compose_all(overrides, configs)
    configs.require_task(composed)
    return composed


def folders_of(given: Folders) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


@contextmanager
def command_words(arguments: Sequence[str], keys: Mapping[str, Any], sweeps: bool = False) -> Iterator[list[str]]:
    """Yield the arguments, followed by the keywords spelt as words.

    A list gives several values to try if it `sweeps`, or if it chooses in a group. A DataFrame becomes a file that
    worker processes can read. Only this user can open that file, and it is deleted when the block ends.
    """
    with tempfile.TemporaryDirectory(prefix="deeplo-") as folder:
        yield [*arguments, *_words(keys, sweeps, Path(folder))]


def _words(keys: Mapping[str, Any], sweeps: bool, folder: Path, prefix: str = "") -> Iterator[str]:
    for name, value in keys.items():
        key = prefix + name.replace("__", ".")
        if isinstance(value, Mapping):
            yield from _words(value, sweeps, folder, f"{key}.")
        elif _is_list(value, key) and (sweeps or key in GROUPS):
            yield f"{key}={','.join(_text(item, key, folder) for item in value)}"
        else:
            yield f"{key}={_text(value, key, folder)}"


def _is_list(value: Any, key: str) -> bool:
    """Say whether the value lists settings. Under `dataset`, a Series stands for a file instead."""
    if hasattr(value, "iloc"):
        return value.ndim == 1 and not key.startswith("dataset.")
    dimensions = getattr(value, "ndim", 0)
    require(dimensions < 2, f"{key} cannot be a matrix. Give a DataFrame with named columns.", key=key)
    return dimensions == 1 or isinstance(value, list | tuple | range)


def _text(value: Any, key: str, folder: Path) -> str:
    if _is_list(value, key):
        return f"[{','.join(_text(item, key, folder) for item in value)}]"
    if hasattr(value, "iloc"):
        return str(_frame_file(value, key, folder))
    if isinstance(value, str) and key.endswith("column") and "," in value:  # one header, not several to sweep
        return "'" + value.replace("'", "\\'") + "'"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def _frame_file(frame: Any, key: str, folder: Path) -> Path:
    """Write a DataFrame or Series into the folder. The path depends on the content, so frames do not collide."""
    frame = frame.to_frame("text" if frame.name is None else frame.name) if frame.ndim == 1 else frame
    require(frame.columns.is_unique, f"Two columns of the DataFrame for {key} have one name. Rename one.", key=key)
    if key.endswith("target_text"):  # which is plain text, and no table
        require(frame.shape[1] == 1, f"{key} is text alone. Give it one column of the DataFrame.", key=key)
        name, text = f"{key}.txt", "\n".join(frame.iloc[:, 0].dropna().astype(str))
    else:
        # One missing value makes pandas hold the labels 1 and 2 as 1.0 and 2.0, which convert_dtypes undoes.
        text = frame.convert_dtypes().to_json(orient="records", lines=True, date_format="iso", default_handler=str)
        name = f"{key}.jsonl"
    content = text.encode()
    path = folder / hashlib.sha256(content).hexdigest()[:16] / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path
