"""Libraries that are imported on use. A class lists those that it needs, by module name, as `libraries`."""

import functools
import importlib.metadata
import importlib.util
from collections.abc import Iterable
from contextlib import suppress

from deeplo.core.errors import InputError

_DISTRIBUTIONS = {"pycrfsuite": "python-crfsuite", "sklearn": "scikit-learn"}
# For each optional package, the extra that brings it and the distribution that does the same without a clone.
_EXTRAS = {
    "pycantonese": ("demo", "pycantonese"),
    "xgboost": ("xgboost", "xgboost"),
    "gensim": ("word2vec", "gensim"),
    "submitit": ("slurm", "hydra-submitit-launcher"),
    **dict.fromkeys(("fugashi", "unidic_lite"), ("japanese", "fugashi unidic-lite")),
    **dict.fromkeys(("transformers", "tokenizers", "huggingface_hub"), ("transformers", "transformers")),
}


def require_library(module: str) -> None:
    package = module.partition(".")[0]
    if importlib.util.find_spec(package) is None:
        extra, distribution = _EXTRAS.get(package, (None, _distribution(module)))
        needed = f"the extra {extra}" if extra else distribution
        in_a_clone = f', or in a clone of deeplo: pip install ".[{extra}]"' if extra else ""
        raise InputError(f"This needs {needed}, which is not installed. Run: pip install {distribution}{in_a_clone}")


def extras_for(modules: Iterable[str]) -> tuple[str, ...]:
    packages = {module.partition(".")[0] for module in modules}
    return tuple(sorted({_EXTRAS[package][0] for package in packages & _EXTRAS.keys()}))


@functools.cache
def library_version(module: str) -> tuple[str, str | None]:
    """Return the name and version of the distribution that holds a module, without importing it."""
    name = _distribution(module)
    for build in (name, f"{name}-cpu"):
        with suppress(importlib.metadata.PackageNotFoundError):
            return name, importlib.metadata.version(build)
    return name, None


def _distribution(module: str) -> str:
    package = module.partition(".")[0]
    return _DISTRIBUTIONS.get(package, package.replace("_", "-"))
