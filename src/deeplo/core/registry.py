"""Finding a class by the name that a stored file gives it. A stored file never names something to import."""

import importlib.metadata
import importlib.resources
import pkgutil
import re
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.system.plugins import import_plugins

T = TypeVar("T")


class Registry(Generic[T]):
    """The classes of one sort, such as tasks, by the value of their class variable `attribute`.

    A class is built in if it is defined in `package`. A plug-in adds one with `add`, or with an entry point in
    `group`, which is by default the package's name. `noun` is what messages call these classes.
    """

    def __init__(self, package: str, attribute: str, noun: str, group: str | None = None) -> None:
        self.package = package
        self.attribute = attribute
        self.noun = noun
        self.group = group or package
        self._added: dict[str, type[T]] = {}

    @cached_property
    def built_in(self) -> dict[str, str]:
        """Map each name to `module:Class`. The source is searched, since importing all of it would load torch."""
        definition = re.compile(rf'^class (\w+).*\n(?:(?:[ )].*)?\n)*?    {self.attribute}(?:: \S+)? = "(\w+)"', re.M)
        folder = Path(str(importlib.resources.files(self.package)))
        return {
            name: f"{'.'.join([self.package, *path.relative_to(folder).with_suffix('').parts])}:{class_name}"
            for path in folder.rglob("[a-z]*.py")
            for class_name, name in definition.findall(path.read_text(encoding="utf-8"))
        }

    def add(self, new: type[T]) -> None:
        if (name := getattr(new, self.attribute)) in self.built_in:
            raise ValueError(f"{name!r} is a built-in {self.noun}; choose another name")
        self._added[name] = new

    def __getitem__(self, name: str) -> type[T]:
        if name in self.built_in:
            return pkgutil.resolve_name(self.built_in[name])
        if name not in self._added:
            import_plugins()
        if name in self._added:
            return self._added[name]
        for entry_point in importlib.metadata.entry_points(group=self.group, name=name):
            return entry_point.load()
        raise InputError(
            f"The {self.noun} {name!r} is not built in. Its class needs @deeplo.register. Name the Python file that "
            f"has it with plugins=, or install the package that provides it. {nearest_choices(name, self.built_in)}",
            key="plugins",
        )
