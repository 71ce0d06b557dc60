"""From config to objects. Constructors' annotations say what each key may hold, and which keys are files."""

import collections.abc
import dataclasses
import functools
import inspect
import math
import os
import pkgutil
import re
import types
import typing
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, Literal

from deeplo.core.errors import InputError, nearest_choices

TARGET = "_target_"
_MISSING = "???"
_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text", Path: "a path"}


def build(node: Any, key: str, hint: Any = Any) -> Any:
    """Build the objects that a node describes. `key` is its place in the config, and is empty for the top."""
    return instantiate(typed(node, key, hint), key)


def typed(node: Any, key: str, hint: Any = Any) -> Any:
    """Check a node against its type hint. Numbers and paths get their types, and a dataclass gets its target."""
    if node == _MISSING:
        raise InputError(f"{key} is needed. Add {key}=… to the command.", key=key)
    options = typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)
    if isinstance(node, dict):
        return _typed_mapping(node, key, options)
    if Path in options and type(node) is str and node and os.path.exists(_path(node)):  # noqa: PTH110
        return _path(node)  # where a key takes a name or a path, what exists is a path
    for option in options:
        origin, arguments = typing.get_origin(option), typing.get_args(option)
        if isinstance(node, list) and (origin or option) in (list, tuple, collections.abc.Sequence, Any):
            return [typed(item, f"{key}[{n}]", arguments[0] if arguments else Any) for n, item in enumerate(node)]
        if origin is Literal and node in arguments:
            return node
        if option is Any or (type(node) is option and (option is not float or math.isfinite(node))):
            return node
    if float in options and type(node) is int:
        return float(node)
    if int in options and type(node) is float and node.is_integer():
        return int(node)
    if Path in options and type(node) in (str, int, float) and node != "":
        return _path(str(node))
    if str in options and type(node) in (int, float):
        return str(node)
    raise InputError(_wrong_value(node, key, options), key=key)


def instantiate(node: Any, key: str) -> Any:
    """Call the constructors that a node from `typed` names, from the innermost outwards."""
    if isinstance(node, list):
        return tuple(instantiate(item, key) for item in node)
    if not isinstance(node, dict):
        return node
    arguments = {name: instantiate(child, _dotted(key, name)) for name, child in node.items() if name != TARGET}
    try:
        return locate(node[TARGET])(**arguments) if TARGET in node else arguments
    except InputError as error:
        raise _placed(error, key, arguments) from None


def _placed(error: InputError, block: str, settings: Collection[str]) -> InputError:
    """A constructor knows its settings by their short names. Give the error the whole key, or else name its block."""
    if error.key is None or error.key not in settings:
        return InputError(f"{block}: {error.message}" if block else error.message, error.file, error.line, error.key)
    key = _dotted(block, error.key)
    message = re.sub(rf"(?<![\w.]){re.escape(error.key)}\b", lambda match: key, error.message, count=1)
    return InputError(message, error.file, error.line, key)


def with_paths(node: Any, convert: Callable[[Path], str]) -> Any:
    """Convert each path in a typed node, so that the node holds only JSON values."""
    if isinstance(node, dict):
        return {name: with_paths(child, convert) for name, child in node.items()}
    if isinstance(node, list):
        return [with_paths(item, convert) for item in node]
    return convert(node) if isinstance(node, Path) else node


def targets_of(node: Any) -> frozenset[str]:
    return frozenset(value for key, value in leaves(node) if key.endswith(TARGET))


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict | list):
        for name, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, _dotted(key, str(name)))
    else:
        yield key, node


@functools.cache
def locate(target: str) -> Callable[..., Any]:
    try:
        return pkgutil.resolve_name(target)
    except SyntaxError as error:
        raise InputError(f"Could not import {target}: {error.msg}.", error.filename, error.lineno) from None
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Could not import {target}: {error}. Check its {TARGET}; your own module belongs in the --config-dir."
        ) from None


def _typed_mapping(node: dict[str, Any], key: str, options: tuple[Any, ...]) -> dict[str, Any]:
    target = node.get(TARGET)
    if target is None:
        for option in options:
            if isinstance(option, type) and dataclasses.is_dataclass(option):
                return _typed_mapping(node | {TARGET: f"{option.__module__}.{option.__qualname__}"}, key, options)
            if (typing.get_origin(option) or option) in (dict, collections.abc.Mapping, Any):
                hint = (*typing.get_args(option), Any, Any)[1]
                return {name: typed(child, f"{key}.{name}", hint) for name, child in node.items()}
        raise InputError(_wrong_value(node, key, options), key=key)
    hints, required, takes_any = _parameters(target)
    for name in node:
        if name != TARGET and name not in hints and not takes_any:
            wrong = _dotted(key, name)
            raise InputError(f"There is no setting {wrong}. {nearest_choices(name, hints)}", key=wrong)
    given = dict.fromkeys(required, _MISSING) | node
    return {name: typed(child, _dotted(key, name), hints.get(name, Any)) for name, child in given.items()}


@functools.cache
def _parameters(target: str) -> tuple[dict[str, Any], list[str], bool]:
    """Return a constructor's annotations, the parameters that have no default, and whether it takes `**`."""
    constructor = locate(target)
    if missing := sorted(getattr(constructor, "__abstractmethods__", ())):
        raise InputError(f"The class {target} is incomplete. Define {', '.join(missing)}.", key=TARGET)
    is_plain_class = isinstance(constructor, type) and not dataclasses.is_dataclass(constructor)
    try:
        hints = typing.get_type_hints(constructor.__init__ if is_plain_class else constructor)
    except NameError:
        hints = {}
    every = inspect.signature(constructor).parameters.values()
    named = [
        parameter for parameter in every if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    ]
    return (
        {parameter.name: hints.get(parameter.name, _annotation(parameter)) for parameter in named},
        [parameter.name for parameter in named if parameter.default is parameter.empty],
        any(parameter.kind is parameter.VAR_KEYWORD for parameter in every),
    )


def _annotation(parameter: inspect.Parameter) -> Any:
    """Return the type of a parameter that only the signature has, such as a resource's key in a dataset."""
    is_unknown = parameter.annotation is parameter.empty or isinstance(parameter.annotation, str)
    return Any if is_unknown else parameter.annotation


def _dotted(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:  # a name that starts with ~ and is no user's
        return Path(text)


def _wrong_value(node: Any, key: str, options: tuple[Any, ...]) -> str:
    shown = "null" if node is None else node
    choices = [
        choice for option in options if typing.get_origin(option) is Literal for choice in typing.get_args(option)
    ]
    if choices and float in options:
        return f"{key} must be a number or {' or '.join(map(str, choices))}, not {shown!r}."
    if choices:
        return f"There is no {key}={shown}. {nearest_choices(str(shown), map(str, choices))}"
    kinds = [option for option in options if option is not types.NoneType]
    if len(kinds) == 1 and dataclasses.is_dataclass(kinds[0]):
        return f"{key} is a block of settings. Set one of them, as in {key}.{dataclasses.fields(kinds[0])[0].name}=…"
    wanted = " or ".join(_NAMES.get(kind, "a list or a block of settings") for kind in kinds)
    return f"{key} must be {wanted}, not {shown!r}."
