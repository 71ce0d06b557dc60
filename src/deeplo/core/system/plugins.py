"""Installed plug-ins: packages that name themselves in the entry-point group `deeplo.plugins`."""

import functools
import importlib
import importlib.metadata
import importlib.util
from pathlib import Path

from deeplo.core.errors import InputError


@functools.cache
def _packages() -> list[str]:
    return sorted({point.module for point in importlib.metadata.entry_points(group="deeplo.plugins")})


def has_plugins() -> bool:
    return bool(_packages())


def plugin_config_folders() -> list[Path]:
    """List the `conf` folder of each plug-in. None is imported for this, so a broken one stops only its own runs."""
    specs = (importlib.util.find_spec(package) for package in _packages())
    folders = (Path(folder, "conf") for spec in specs if spec for folder in spec.submodule_search_locations or ())
    return [folder for folder in folders if folder.is_dir()]


def import_plugins() -> None:
    """Import every plug-in, so that each registers its kinds."""
    for package in _packages():
        try:
            importlib.import_module(package)
        except ImportError as error:
            raise InputError(f"The plug-in {package} cannot be imported: {error}. Mend it or uninstall it.") from None
