"""What an example and a label are, how they are read and written, and how they are scored."""

import pkgutil

from deeplo.data.errors import InputError, nearest_choices
from deeplo.data.task import Task

_CLASSES = {
    "addition": "deeplo.tasks.addition:Addition",
    "classification": "deeplo.tasks.classification:Classification",
    "copying": "deeplo.tasks.copying:Copying",
    "language_modelling": "deeplo.tasks.language_modelling:LanguageModelling",
    "ner": "deeplo.tasks.ner:NamedEntities",
    "normalization": "deeplo.tasks.normalization:Normalization",
    "pos": "deeplo.tasks.pos:PartsOfSpeech",
    "srl": "deeplo.tasks.srl:SemanticRoles",
    "translation": "deeplo.tasks.translation:Translation",
}


def task_named(name: str) -> Task:
    if name not in _CLASSES:
        raise InputError(f"This version of deeplo has no task {name!r}. {nearest_choices(name, _CLASSES)}")
    return pkgutil.resolve_name(_CLASSES[name])()
