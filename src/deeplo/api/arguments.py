"""From Python keywords to a command's `key=value` words, and from those to one config."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.compare.request import GROUPS
from deeplo.config.build import build
from deeplo.config.compose import Composed, Configs
from deeplo.core.errors import require
from deeplo.core.learner import Learner
from deeplo.core.system.files import cache_folder, replacing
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
    return build(compose_one([*arguments, *words_of(keys)], folders_of(config_dirs)).config["strategy"], "strategy")


def compose_one(words: Sequence[str], config_dirs: Sequence[Path]) -> Composed:
    """Compose the config of a single run."""
    configs = Configs(config_dirs)
    overrides, _ = split_overrides(words, False, configs)
    message = "An experiment has many datasets and learners. Leave out experiment=."
    require(all(each.key != "experiment" for each in overrides), message, key="experiment")
    ((_, composed),) = compose_all(overrides, configs)
    configs.require_task(composed)
    return composed


def folders_of(given: Folders) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def words_of(keys: Mapping[str, Any], sweeps: bool = False, prefix: str = "") -> Iterator[str]:
    """Spell keywords as words. A list gives several values to try if it `sweeps`, or if it chooses in a group."""
    for name, value in keys.items():
        key = prefix + name.replace("__", ".")
        if isinstance(value, Mapping):
            yield from words_of(value, sweeps, f"{key}.")
        elif isinstance(value, list | tuple | range) and (sweeps or key in GROUPS):
            yield f"{key}={','.join(_text(item, key) for item in value)}"
        else:
            yield f"{key}={_text(value, key)}"


def _text(value: Any, key: str) -> str:
    if hasattr(value, "iloc"):
        return str(_stored_frame(value, key))
    if isinstance(value, list | tuple | range):
        return f"[{','.join(_text(item, key) for item in value)}]"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def _stored_frame(frame: Any, key: str) -> Path:
    """Write a DataFrame or Series into the cache, named by its content, so that workers read it like any file."""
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
    path = cache_folder() / "frames" / hashlib.sha256(content).hexdigest()[:16] / name
    if not path.is_file():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return path
