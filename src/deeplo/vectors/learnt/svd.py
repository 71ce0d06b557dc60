"""Word vectors from unlabelled text: the SVD of positive pointwise mutual information (Levy et al. 2015)."""

from dataclasses import dataclass
from typing import ClassVar

from deeplo.core.errors import require_at_least
from deeplo.core.learner import Context, Data
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.corpus import inputs_of, tokens_of, warn_without_pool
from deeplo.vectors.source import VectorSource


@dataclass(frozen=True, kw_only=True)
class Svd(VectorSource):
    """Learns from the pool and the training inputs, in lower case. A word's contexts depend on what is to be learnt.

    For tagging they are its two neighbours and their endings, which tell of syntax. For whole texts they are the
    words up to `window` away, which tell of topic. Inputs of one word have no neighbours, so their spelling serves.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy.sparse", "sklearn.utils.extmath")

    dimension: int = 50
    window: int = 5

    def __post_init__(self) -> None:
        require_at_least(1, dimension=self.dimension, window=self.window)

    def vectors(self, data: Data, context: Context) -> Vectors:
        from deeplo.vectors.learnt.cooccurrence import Texts
        from deeplo.vectors.learnt.factorization import factorized

        warn_without_pool("embeddings=svd", data, context)
        texts = Texts(map(tokens_of, inputs_of(data)))
        if texts.are_single_words:
            return factorized(texts, texts.spellings(), self.dimension)
        if data.main.task.kind == "tagging":
            return factorized(texts, texts.neighbours(), self.dimension, suffix_weight=5)
        return factorized(texts, texts.within(self.window), self.dimension)
