"""A hash of the code that splits, trains and scores, so that a stale run is never served."""

import functools
import platform
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import deeplo
from deeplo.config.build import locate
from deeplo.core.system.files import content_hash, hash_of
from deeplo.core.system.libraries import library_version, require_library

_PACKAGE = Path(deeplo.__file__).parent
_LAYERS = (
    *("core", "formats", "resources", "tasks", "datasets", "corpora"),
    *("training", "encoders", "vectors", "models", "strategies"),
)
SHAPING_RESULTS = (
    *("runner/run", "runner/fitting", "runner/job", "runner/pseudo_labels", "runner/distillation", "runner/teacher"),
    *("config/build", "store/scored", "stats/bootstrap", "stats/intervals", "compare/runs"),
)
"""The modules of higher layers that decide what a run stores. The others may change and leave runs valid."""


def libraries_of(targets: Iterable[str]) -> list[str]:
    """List the libraries that the targets need, and their optional ones that are installed."""
    classes = list(map(locate, targets))
    optional = {module for kind in classes for module in getattr(kind, "optional_libraries", ()) if find_spec(module)}
    return sorted({module for kind in classes for module in getattr(kind, "libraries", ())} | optional)


def installed_libraries_of(targets: Iterable[str]) -> list[str]:
    """List the targets' libraries, or raise an error that says how to install the first missing one."""
    libraries = libraries_of(targets)
    for library in libraries:
        require_library(library)
    return libraries


def versions(libraries: Iterable[str]) -> dict[str, str | None]:
    python = ".".join(platform.python_version_tuple()[:2])
    return {"deeplo": deeplo.__version__, "python": python} | dict(map(library_version, ("numpy", *libraries)))


@functools.cache
def fingerprint(targets: frozenset[str], config_dirs: tuple[Path, ...]) -> str:
    """Hash deeplo's result-shaping code, the plug-ins among `targets`, and the versions of the libraries."""
    packages = sorted({locate(target).__module__.partition(".")[0] for target in targets} - {"deeplo"})
    plugins = {package: _plugin_hash(package, config_dirs) for package in packages}
    return hash_of([_own_hash(), plugins, versions(libraries_of(targets))])[:8]


@functools.cache
def _own_hash() -> str:
    return _files_hash(own_files(_PACKAGE), _PACKAGE)


def own_files(package: Path) -> list[Path]:
    """List the files of deeplo that shape results. A missing one is an error, since edits to it would go unseen."""
    modules = [package / f"{name}.py" for name in SHAPING_RESULTS]
    for path in (*(package / layer / "__init__.py" for layer in _LAYERS), *modules):
        if not path.is_file():
            raise RuntimeError(f"{path} is missing. If it has moved, update the lists in {__name__}.")
    layers = [file for layer in _LAYERS for kind in ("*.py", "*.tsv") for file in (package / layer).rglob(kind)]
    return [*layers, *modules]


def _plugin_hash(package: str, config_dirs: tuple[Path, ...]) -> list[str]:
    """Hash a whole package, or a user's single module together with those beside it, which it may import."""
    module = sys.modules[package]
    if hasattr(module, "__path__"):
        return [_files_hash(Path(folder).rglob("*"), Path(folder)) for folder in module.__path__]
    file = Path(module.__file__ or "")
    is_installed = "site-packages" in file.parts and file.parent not in config_dirs
    return [_files_hash([file] if is_installed else file.parent.glob("*.py"), file.parent)]


def _files_hash(files: Iterable[Path], root: Path) -> str:
    kept = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
    return hash_of({file.relative_to(root).as_posix(): content_hash(file) for file in kept})
