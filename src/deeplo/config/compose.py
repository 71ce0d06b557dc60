"""Composing configs. Hydra composes each set of group choices once; plain values are then applied in microseconds."""

import copy
import importlib.resources
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from deeplo.config.config_files import ConfigFiles, Tree, hydra_errors
from deeplo.config.overrides import Override, Value
from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.system.plugins import plugin_config_folders

Setting = tuple[Override, Value]

_FILE_KEYS = {"dataset": "dataset.train", "embeddings": "embeddings=file embeddings.path"}
_REFERENCE = re.compile(r"\$\{(\w+(?:\.\w+)*)\}")


@dataclass(frozen=True)
class Composed:
    """This holds one run's resolved config, each group's chosen option, and the given keys that it lacks."""

    config: Tree
    choices: Mapping[str, str]
    unknown: Sequence[str]


class Configs:
    """Composes configs from deeplo's own folder, each `--config-dir` and the plug-ins."""

    def __init__(self, config_dirs: Sequence[Path] = ()) -> None:
        self.config_dirs = [folder.expanduser().absolute() for folder in config_dirs]
        self.folders = [
            Path(str(importlib.resources.files("deeplo.conf"))),
            *self.config_dirs,
            *plugin_config_folders(),
        ]
        version.setbase("1.3")
        setup_globals()
        search_path = create_config_search_path(f"file://{self.folders[0]}")
        for folder in self.config_dirs:
            if not folder.is_dir():
                raise InputError(
                    "There is no such folder. Give --config-dir one with model/ or strategy/ in it.", folder
                )
            sys.path += [path for path in (str(folder), str(Path.cwd())) if path not in sys.path]
        for folder in self.folders[1:]:
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
        self.loader = ConfigLoaderImpl(search_path)
        self._files = ConfigFiles(self.loader.repository)
        self._groups = set(self.loader.list_groups("")) - {"hydra", "hydra_plugins", "__pycache__"}
        self._bases: dict[tuple[tuple[str, str], ...], tuple[Tree, dict[str, str]]] = {}

    def options(self, group: str) -> list[str]:
        return list(self._files.options(group))

    def require_task(self, composed: Composed) -> None:
        if "task" not in composed.choices:
            raise InputError(f"Say what to learn, as in task=pos. The tasks are {', '.join(self.options('task'))}.")

    def description(self, group: str, option: str) -> str:
        """Return the comment at the top of an option's file."""
        for folder in self.folders:
            if (path := folder / group / f"{option}.yaml").is_file():
                comments = takewhile(lambda line: line.startswith("#"), path.read_text(encoding="utf-8").splitlines())
                return next((line.lstrip("# ") for line in comments if "@package" not in line), "")
        return ""

    def load(self, name: str, overrides: Sequence[str]) -> DictConfig:
        """Compose a config with Hydra alone, which is slow."""
        with hydra_errors():
            return self.loader.load_configuration(name, list(overrides), RunMode.RUN)

    def compose(self, settings: Sequence[Setting]) -> Composed:
        remaining = {override.key: (override, value) for override, value in settings}
        selected: list[tuple[str, str]] = []
        groups = {group: group for group in self._groups}
        # Each choice may bring nested groups, such as strategy.inner, that later settings choose in.
        while True:
            selected += [(groups[key], remaining.pop(key)[1].text) for key in sorted(groups.keys() & remaining.keys())]
            base, choices = self._base(tuple(selected))
            groups = {group.rpartition("@")[2]: group for group in choices}
            if not groups.keys() & remaining.keys():
                break
        tree = copy.deepcopy(base)
        unknown = [key for key, (override, value) in remaining.items() if not _apply(tree, base, override, value)]
        return Composed(_resolved(tree), {key: choices[group] for key, group in groups.items()}, unknown)

    def block(self, key: str, choices: Mapping[str, str]) -> Any:
        """Return the config under `key`. Each choice is composed alone, so trying many combinations is cheap.

        This holds for groups whose options set nothing outside their own block, unlike `task`.
        """
        tree = dict(self._base(((key, choices[key]),))[0])
        for group, option in choices.items():
            tree[group] = self._base(((group, option),))[0][group]
        return _resolved(tree)[key]

    def _base(self, selected: tuple[tuple[str, str], ...]) -> tuple[Tree, dict[str, str]]:
        if selected not in self._bases:
            for group, option in selected:
                name, _, package = group.partition("@")
                if option not in (options := self.options(name)):
                    hint = nearest_choices(option, options)
                    if name in _FILE_KEYS and any(mark in option for mark in "./"):
                        hint = f"To give a file, write {_FILE_KEYS[name]}={option}."
                    raise InputError(f"There is no {package or name}={option}. {hint}")
            self._bases[selected] = self._files.merged(selected)
        return self._bases[selected]


def dotted_keys(tree: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, node in tree.items():
        if key != "_target_":
            yield f"{prefix}{key}"
        if isinstance(node, dict):
            yield from dotted_keys(node, f"{prefix}{key}.")


def _apply(tree: Tree, base: Tree, override: Override, value: Value) -> bool:
    """Set a key as Hydra would, and say whether it was there to set. Under a null, any key may be set."""
    *parents, last = override.key.split(".")
    adds = override.adds or _is_under_null(base, parents)
    for parent in parents:
        if adds and tree.get(parent) is None:
            tree[parent] = {}
        if not isinstance(tree.get(parent), dict):
            return False
        tree = tree[parent]
    if last not in tree and not adds:
        return False
    is_misread_text = isinstance(tree.get(last), str) and isinstance(value.parsed, int | float)
    if isinstance(tree.get(last), dict) and isinstance(value.parsed, dict):
        tree[last] = OmegaConf.to_container(OmegaConf.merge(tree[last], value.parsed))
    else:
        tree[last] = value.text if is_misread_text and "${" not in tree[last] else copy.deepcopy(value.parsed)
    return True


def _is_under_null(node: Any, parents: Sequence[str]) -> bool:
    for parent in parents:
        if not isinstance(node, dict) or parent not in node:
            return False
        if (node := node[parent]) is None:
            return True
    return False


class _NeedsOmegaConfError(Exception):
    pass


def _resolved(tree: Tree) -> Tree:
    """Follow plain references such as `${model}` directly, and leave any other interpolation to OmegaConf."""

    def follow(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: follow(child) for key, child in node.items()}
        if isinstance(node, list):
            return [follow(child) for child in node]
        if not isinstance(node, str) or "${" not in node:
            return node
        if (reference := _REFERENCE.fullmatch(node)) is None:
            raise _NeedsOmegaConfError
        target = tree
        for key in reference[1].split("."):
            if not isinstance(target, dict) or key not in target:
                raise _NeedsOmegaConfError
            target = target[key]
        return follow(target)

    try:
        return follow(tree)
    except (_NeedsOmegaConfError, RecursionError):
        pass
    try:
        return cast(Tree, OmegaConf.to_container(OmegaConf.create(tree), resolve=True))
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key} cannot be resolved: {str(error).splitlines()[0]}") from None
