"""What an example and a label are, how they are read and written, and how they are scored."""

import pkgutil

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.task import Task

_CLASSES = {
    "addition": "deeplo.tasks.classification.addition:Addition",
    "classification": "deeplo.tasks.classification.task:Classification",
    "copying": "deeplo.tasks.tagging.copying:Copying",
    "language_modelling": "deeplo.tasks.language_modelling.task:LanguageModelling",
    "ner": "deeplo.tasks.tagging.ner:NamedEntities",
    "normalization": "deeplo.tasks.normalization.task:Normalization",
    "pos": "deeplo.tasks.tagging.pos:PartsOfSpeech",
    "srl": "deeplo.tasks.srl.task:SemanticRoles",
    "translation": "deeplo.tasks.translation.task:Translation",
}


def task_named(name: str) -> Task:
    if name not in _CLASSES:
        raise InputError(f"This version of deeplo has no task {name!r}. {nearest_choices(name, _CLASSES)}")
    return pkgutil.resolve_name(_CLASSES[name])()
