"""Gives every candidate the same folds of the same labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deeplo.compare.search_space import SearchSpace, setting
from deeplo.core.errors import require
from deeplo.core.examples import Corpus
from deeplo.datasets.splits import Splits, draw, most_folds
from deeplo.runner.job import Components

FOLDS = 5
# With all of a large pool or noisy corpus, one fold would take the whole budget.
_SIZES_OF_EXTRA_DATA = ("strategy.pool_size", "strategy.noisy_size")
_EXTRA_TIMES_LABELS = 15
_LEAST_EXTRA = {"tokens": 5000, "examples": 2000}


def on_folds(space: SearchSpace, corpora: Mapping[str, Corpus]) -> tuple[SearchSpace, Splits, str]:
    """Return the search space with its folds set, the shared draw, and a sentence saying how dev is used."""
    job = space.default_job
    dataset = (components := Components.of(job.setup.config)).dataset
    task = dataset.task_for(components.task)
    keys: dict[str, Any] = {}
    about_dev = ""
    if "dev" in corpora and dataset.dev_size is None and not dataset.train_on_dev:
        keys = {"train_on_dev": True} if dataset.size is None else {"dev_size": 0}
        about_dev = (
            "Dev has joined train." if dataset.size is None else "Dev is not used, as dataset.size limits the labels."
        )
    if dataset.folds is None:
        message = "There is only one distinct example, and a comparison needs some to score on. Label more."
        require(len({example.group for example in corpora["train"].examples}) > 1, message)
        labelled = draw(replace(dataset, folds=2, **keys), corpora, task, job.seed).whole.labelled
        keys["folds"] = min(FOLDS, most_folds(labelled))
    space = space.with_settings(**{f"dataset.{key}": value for key, value in keys.items()})
    drawn = draw(Components.of(space.default_job.setup.config).dataset, corpora, task, job.seed)
    if drawn.meaningless:
        raise drawn.meaningless
    most = max(_EXTRA_TIMES_LABELS * sum(map(task.cost, drawn.whole.labelled)), _LEAST_EXTRA[task.unit])
    space.defaults = [setting(key, most) for key in _SIZES_OF_EXTRA_DATA]
    return space, drawn, about_dev
