"""The classes that a saved model may name, and how a plug-in adds its own."""

from typing import TypeVar

from deeplo.core.labels.base import LABEL_TYPES, LabelType
from deeplo.core.model import Model
from deeplo.core.registry import Registry
from deeplo.core.task import Task
from deeplo.tasks import TASKS

MODELS = Registry[Model]("deeplo.models", "kind", "kind of model")

C = TypeVar("C", bound=type)


def register(new: C) -> C:
    """Make a class known by name, so that saved models that use it can be loaded. Use it as a decorator.

    Args:
        new: A model class, which is known by its `kind`, or a `Task` or `LabelType`, which is known by its `name`.

    Raises:
        ValueError: If a built-in class has that name.

    >>> import deeplo
    >>> @deeplo.register
    ... class Rhyme(deeplo.LabelType):
    ...     name = "rhyme"
    """
    (TASKS if issubclass(new, Task) else LABEL_TYPES if issubclass(new, LabelType) else MODELS).add(new)
    return new
