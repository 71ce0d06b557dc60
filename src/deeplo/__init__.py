"""NLP with few labels. docs/public.md lists the names that are promised; they are imported on first use."""

import importlib
from typing import Any

__version__ = "0.1.0"

_PUBLIC = {
    "deeplo.api.checks": ("check_learner",),
    "deeplo.cli.notebook": ("build_learner", "compare"),
    "deeplo.core.errors": ("InputError", "Notice"),
    "deeplo.core.events": ("Listing", "Matrix", "Measure", "Point", "Progress", "Round"),
    "deeplo.core.examples": ("Example", "Prediction"),
    "deeplo.core.learner": ("Context", "Data", "Export", "Fit", "Learner", "Offers", "Refusal", "Target"),
    "deeplo.core.labels.base": ("LabelType",),
    "deeplo.core.model": ("Model",),
    "deeplo.core.task": ("Task",),
    "deeplo.core.vectors.table": ("Vectors",),
    "deeplo.datasets.dataset": ("Dataset",),
    "deeplo.datasets.resource": ("Loaded", "Resource"),
    "deeplo.models.kinds": ("register",),
    "deeplo.models.saving": ("load_model", "save_model"),
    "deeplo.api.predictor": ("load",),
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'deeplo' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
