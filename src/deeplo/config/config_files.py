"""Merges the YAML files that a choice of groups selects.

Hydra says which files and in what order. Its own merging, with its own config, takes a tenth of a second each time.
"""

import copy
import functools
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import yaml
from hydra._internal.config_repository import CachingConfigRepository, IConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from deeplo.config.build import TARGET, locate
from deeplo.core.errors import InputError

Tree = dict[str, Any]
DEFAULT = "${default:}"


class ConfigFiles:
    def __init__(self, repository: IConfigRepository) -> None:
        self._repository = CachingConfigRepository(repository)
        self.options = functools.cache(self._repository.get_group_options)
        self._content = functools.cache(self._read)
        self._override = functools.cache(OverridesParser.create().parse_override)

    def merged(self, selected: Sequence[tuple[str, str]]) -> tuple[Tree, dict[str, str]]:
        """Return the config, with its references unresolved, and the option that it has in each group."""
        tree: Tree = {}
        with hydra_errors():
            overrides = [self._override(f"{group}='{option}'") for group, option in selected]
            listed = create_defaults_list(
                self._repository, "config", overrides, prepend_hydra=False, skip_missing=False
            )
            for default in listed.defaults:
                content = self._content(default.config_path)
                for key in reversed(default.package.split(".") if default.package else []):
                    content = {key: content}
                _merge(tree, content)
        return tree, {group: option for group, option in listed.overrides.known_choices.items() if option}

    def _read(self, path: str) -> Tree:
        loaded = self._repository.load_config(path)
        assert loaded is not None
        if not isinstance(content := OmegaConf.to_container(loaded.config), dict):
            raise ValueError(f"{path} holds a list, and must hold keys.")
        return with_defaults({key: value for key, value in content.items() if key != "defaults"})


def with_defaults(node: Any, target: str | None = None, names: tuple[str, ...] = ()) -> Any:
    """Replace each `DEFAULT` in one file's content by the default in the constructor of the nearest `_target_`.

    `names` are the keys that lead from that target's block to the node.
    """
    if isinstance(node, dict):
        target, names = (node[TARGET], ()) if TARGET in node else (target, names)
        return {key: with_defaults(child, target, (*names, key)) for key, child in node.items()}
    if node != DEFAULT:
        return node
    parameter = inspect.signature(locate(target)).parameters.get(names[0]) if target else None
    if parameter is None or parameter.default is parameter.empty:
        raise InputError(f"{'.'.join(names)} is {DEFAULT}, but its file names no {TARGET} with a default for it.")
    value = functools.reduce(getattr, names[1:], parameter.default)
    return list(value) if isinstance(value, tuple) else value


def _merge(tree: Tree, other: Tree) -> None:
    for key, value in other.items():
        if isinstance(value, dict) and isinstance(tree.get(key), dict):
            _merge(tree[key], value)
        elif value != "???" or key not in tree:
            tree[key] = copy.deepcopy(value)


@contextmanager
def hydra_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        reason = " ".join(str(error.__cause__ or error).partition("Config search path")[0].split())
        raise InputError(f"The config does not compose. {reason}") from None
