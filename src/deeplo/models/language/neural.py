"""The vocabulary and vectors that the neural language models share."""

from collections.abc import Mapping
from typing import Any

from deeplo.core.learner import Context, Data, Offers
from deeplo.core.vectors.table import Vectors
from deeplo.resources.icon_vectors import about_icon_vectors, with_icon_vectors
from deeplo.tasks.language_modelling.icons import IconModelling
from deeplo.tasks.language_modelling.task import vocabulary_of

OFFERS = Offers(continues=True, stops_early=True, uses_vectors=True, parts=("embedding", "context"))


def item_vectors(data: Data, context: Context) -> Vectors | None:
    task = data.main.task
    if data.vectors is None or not isinstance(task, IconModelling):
        return data.vectors
    vectors = with_icon_vectors(data.vectors, task.icons)
    for notice in about_icon_vectors(task.icons, vectors):
        context.emit(notice)
    return vectors


def item_list(data: Data, earlier: Mapping[str, Any]) -> list[str]:
    """Return the main target's vocabulary. All targets use it, so that extra text keeps perplexities comparable."""
    return list(dict.fromkeys([*earlier.get("items", []), *vocabulary_of(data.main.task, data.main.train)]))
