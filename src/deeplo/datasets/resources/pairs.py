"""Further pairs of an input and its label, for translation and normalization."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from deeplo.core.learner import Offers
from deeplo.core.needs import PARALLEL, SYNTHETIC
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset, Labelled
from deeplo.datasets.resource import Resource


@dataclass(frozen=True, kw_only=True)
class ParallelPairs(Resource):
    """These are real pairs from another domain. If the dataset has no train, they take its place."""

    name = PARALLEL
    kinds = ("translation", "transduction")

    parallel: Labelled | None = None

    def provides(self, dataset: Dataset, has_pool: bool) -> Iterable[str]:
        return () if dataset.lacks_train() else (PARALLEL,)

    def roles(self, dataset: Dataset, task: Task | None) -> Mapping[str, Labelled | None]:
        return {"train" if dataset.lacks_train() else PARALLEL: self.parallel}


@dataclass(frozen=True, kw_only=True)
class SyntheticPairs(Resource):
    """These are pairs whose inputs a machine made up."""

    name = SYNTHETIC
    kinds = ("translation", "transduction")

    synthetic: Labelled | None = None

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {SYNTHETIC: offers.uses_synthetic}

    def roles(self, dataset: Dataset, task: Task | None) -> Mapping[str, Labelled | None]:
        return {SYNTHETIC: self.synthetic}
