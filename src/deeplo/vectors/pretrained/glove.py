"""English GloVe vectors (Pennington et al. 2014), from their makers' repository on the Hugging Face hub."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from deeplo.core.countdown import Emit
from deeplo.core.errors import require
from deeplo.core.learner import Context, Data
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.encoders.hub import download
from deeplo.vectors.pretrained.file import read_vectors
from deeplo.vectors.source import VectorSource
from deeplo.vectors.tables import Converted, converted_once

REPOSITORY = "stanfordnlp/glove"
_ARCHIVES = {
    "6B": ("glove.6B.zip", (50, 100, 200, 300)),
    "42B": ("glove.42B.300d.zip", (300,)),
    "840B": ("glove.840B.300d.zip", (300,)),
    "twitter.27B": ("glove.twitter.27B.zip", (25, 50, 100, 200)),
}


@dataclass(frozen=True, kw_only=True)
class Glove(VectorSource):
    """Downloads GloVe vectors. `corpus` names the release by its size in billions of tokens."""

    libraries: ClassVar[tuple[str, ...]] = ("huggingface_hub",)

    corpus: Literal["6B", "42B", "840B", "twitter.27B"] = "6B"
    dimension: int = 100

    def __post_init__(self) -> None:
        offered = _ARCHIVES[self.corpus][1]
        choices = " or ".join(map(str, offered))
        require(
            self.dimension in offered,
            f"dimension must be {choices} for {self.corpus}, not {self.dimension}.",
            key="dimension",
        )

    def vectors(self, data: Data, context: Context) -> Vectors:
        return self.fetch(data.main.task, context.emit)

    def fetch(self, task: Task, emit: Emit) -> Vectors:
        """Return the table, which is cached by name. The archive can be deleted once it has been read."""
        member = f"glove.{self.corpus}.{self.dimension}d.txt"

        def convert() -> Converted:
            archive = download(REPOSITORY, _ARCHIVES[self.corpus][0], None, emit)
            return read_vectors(archive, emit, member)

        return converted_once(["glove", member], convert, Context(emit=emit))
