"""NLP with few labels. docs/public.md lists the names that are promised; they are imported on first use."""

import importlib
import sys
from types import ModuleType
from typing import Any

__version__ = "0.1.0"

_PUBLIC = {
    "deeplo.api.checks": ("check_learner",),
    "deeplo.api.arguments": ("build_learner",),
    "deeplo.api.comparing": ("compare",),
    "deeplo.api.estimators": ("Tagger", "TextClassifier", "Transducer"),
    "deeplo.api.multilabel_estimator": ("MultiLabelClassifier",),
    "deeplo.api.inspecting": ("inspect",),
    "deeplo.api.sweeping": ("sweep",),
    "deeplo.core.errors": ("InputError", "Notice"),
    "deeplo.core.events": ("Listing", "Matrix", "Measure", "Point", "Progress", "Round"),
    "deeplo.core.examples": ("Corpus", "Example", "Prediction"),
    "deeplo.core.learner": ("Context", "Data", "Export", "Fit", "Learner", "Offers", "Refusal", "Target"),
    "deeplo.core.labels.base": ("LabelType",),
    "deeplo.core.labels.layers": ("LayeredLabel", "Layers", "layer_examples", "layered"),
    "deeplo.core.labels.tokens": ("Spans", "Strings", "Tags"),
    "deeplo.core.labels.sets": ("LabelSet",),
    "deeplo.core.labels.whole": ("Class", "Number", "String"),
    "deeplo.core.model": ("Model",),
    "deeplo.core.task": ("Annotated", "Task"),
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


class _Package(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        """Importing the subpackage `compare` would otherwise put it in the place of the function `compare`."""
        if not (name in _MODULES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
