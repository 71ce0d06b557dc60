"""Stores what was learnt about splitting text as JSON, and checks it against the annotations when it is read back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin


def to_json(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, frozenset) else list(value) if isinstance(value, tuple) else value


def from_json(kind: Any, stored: Any) -> Any:
    """Undo `to_json` for a value of the type `kind`. Damaged input raises KeyError or TypeError."""
    origin, arguments = get_origin(kind), get_args(kind)
    expected: Any = dict if is_dataclass(kind) or origin is Mapping else list if origin else kind
    if type(stored) is not expected:
        raise TypeError(f"Expected {expected.__name__} in a saved model, but found {type(stored).__name__}.")
    if origin is Mapping:
        return {key: from_json(arguments[1], item) for key, item in stored.items()}
    if expected is dict:
        return kind(**{field.name: from_json(field.type, stored[field.name]) for field in fields(kind)})
    return origin(from_json(arguments[0], item) for item in stored) if origin else stored
