"""Word vectors from unlabelled text: the SVD of positive pointwise mutual information (Levy et al. 2015)."""

from dataclasses import dataclass
from typing import ClassVar

from deeplo.data.errors import Notice, require_at_least
from deeplo.data.formats.running_text import split_words
from deeplo.data.learner import Context, Data, Refusal
from deeplo.data.task import Task
from deeplo.data.vectors import Vectors


@dataclass(frozen=True, kw_only=True)
class Svd:
    """Learns from the pool and the training inputs, in lower case. A word's contexts depend on what is to be learnt.

    For tagging they are its two neighbours and their endings, which tell of syntax. For whole texts they are the
    words up to `window` away, which tell of topic. Inputs of one word have no neighbours, so their spelling serves.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy.sparse", "sklearn.utils.extmath")

    dimension: int = 50
    window: int = 5

    def __post_init__(self) -> None:
        require_at_least(1, dimension=self.dimension, window=self.window)

    def check(self, task: Task, have: frozenset[str]) -> Refusal | None:
        return None

    def vectors(self, data: Data, context: Context) -> Vectors:
        from deeplo.embeddings.cooccurrence import Texts
        from deeplo.embeddings.factorization import factorized

        if not data.pool:
            message = "There is no unlabelled text, so embeddings=svd learns from the training inputs alone."
            context.emit(Notice(f"{message} For better vectors, give dataset.unlabelled."))
        labelled = (example for target in data.targets.values() for example in target.train)
        inputs = (example.input for example in (*labelled, *data.pool))
        texts = Texts(split_words(text, "punctuation") if isinstance(text, str) else text for text in inputs)
        if texts.are_single_words:
            return factorized(texts, texts.spellings(), self.dimension)
        if data.main.task.kind == "tagging":
            return factorized(texts, texts.neighbours(), self.dimension, suffix_weight=5)
        return factorized(texts, texts.within(self.window), self.dimension)
