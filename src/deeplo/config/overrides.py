"""`key=value` arguments, as a shell passes them."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override as HydraOverride
from hydra.errors import HydraException

from deeplo.config.arguments import split_argument
from deeplo.core import limits
from deeplo.core.errors import InputError, require

_HYDRA_SYNTAX = re.compile(r"[\[{]|(range|choice|glob|sort|shuffle|interval|tag|int|float|str|bool)\(")
_QUOTED_OR_INTERPOLATED = re.compile(r"^['\"]|,['\"]|\$\{")
# A flat list without quotes that holds a backslash or a letter outside ASCII.
_LIST_OF_PATHS = re.compile(r"\[(?=.*[\\\x80-\U0010ffff])(?!(.*,)?\s*['\"])[^\[\]{}]+\]")
_SIMPLE_VALUE = re.compile(r"[\w.+-]*", re.ASCII)


@dataclass(frozen=True)
class Value:
    """A value keeps the user's spelling too, since `007` and `1e3` are text to a key that holds text."""

    parsed: Any
    text: str


@dataclass(frozen=True)
class Override:
    """A key with several values is an axis of a sweep. With `adds`, the config need not have the key yet."""

    key: str
    values: Sequence[Value]
    adds: bool = False


def parse_overrides(arguments: Sequence[str], multirun: bool, loader: ConfigLoader) -> list[Override]:
    """Parse the arguments. If two have the same key, the later one counts."""
    parser = OverridesParser.create(loader)
    overrides = {}
    for argument in arguments:
        prefix, key, text = split_argument(argument)
        # Hydra calls a nested group strategy@strategy.inner; strategy/inner and strategy.inner mean the same here.
        key = key.rpartition("@")[2].replace("/", ".")
        is_one_folder = key == "out" and "," in text and text[0] not in "'\""
        values = [_literal(text)] if is_one_folder else _values(parser, key, text)
        require(values, f"{argument} gives no values. Check its range.")
        if len(values) > 1 and not multirun:
            raise InputError(f"{argument} gives several values. Add -m to sweep over them, or quote it: {key}=\"'…'\".")
        overrides[key] = Override(key, values, bool(prefix))
    return list(overrides.values())


def _values(parser: OverridesParser, key: str, text: str) -> list[Value]:
    """Parse a value by Hydra's grammar. A path or text that Hydra would reject or alter is taken as it stands."""
    if not _SIMPLE_VALUE.fullmatch(text) and os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111
        return [_literal(text)]
    if _LIST_OF_PATHS.fullmatch(text):
        return [Value([item.parsed for item in _values(parser, key, text[1:-1].strip())], text)]
    if _HYDRA_SYNTAX.match(text):
        try:
            return _expand(parser.parse_override(f"{key}={text}"), text)
        except HydraException as error:
            raise InputError(
                f"Could not read {key}={text}: {str(error).splitlines()[0]}. Check its brackets."
            ) from None
    if "," in text and not _QUOTED_OR_INTERPOLATED.search(text):
        return [value for piece in text.split(",") for value in _values(parser, key, piece.strip())]
    if "\\" in text and not _QUOTED_OR_INTERPOLATED.search(text):
        return [_literal(text)]  # Hydra would halve the backslashes of \\server\share
    try:
        return _expand(parser.parse_override(f"{key}={text}"), text)
    except (HydraException, UnicodeError):
        return [_literal(text)]


def _expand(override: HydraOverride, text: str) -> list[Value]:
    if not override.is_sweep_override():
        value = override.value()
        if isinstance(value, float) and not math.isfinite(value):
            return [_literal(text)]  # nan is the code of Min Nan
        return [Value(value, value if isinstance(value, str) else text)]
    values = list(islice(override.sweep_iterator(HydraOverride._convert_value), limits.SWEEP_RUNS + 1))
    return [Value(value, "null" if value is None else str(value)) for value in values]


def _literal(text: str) -> Value:
    return Value(text.replace("${", r"\${"), text)
