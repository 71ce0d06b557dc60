"""The pictures that examples come with."""

from collections.abc import Mapping
from dataclasses import dataclass

from deeplo.core.learner import Offers
from deeplo.core.needs import IMAGES
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Resource


@dataclass(frozen=True, kw_only=True)
class Images(Resource):
    """`dataset.images` is one of the `ReadOptions`, since the task attaches each picture as it reads the row."""

    name = IMAGES
    advice = "a picture for each sentence: give dataset.images"
    kinds = ("translation",)

    def is_given(self, dataset: Dataset) -> bool:
        return dataset.images is not None or IMAGES in dataset.built_in_resources()

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {IMAGES: offers.uses_images} if dataset.images else {}
