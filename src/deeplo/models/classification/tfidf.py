"""Logistic regression on TF-IDF vectors of word and character n-grams."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np

from deeplo.core.errors import Notice, require_at_least
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import POOL
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.models.classification.linear import MOST_DENSE_CLASSES, Features, LinearClassifier, LinearLearner
from deeplo.models.classification.linear_sets import LinearSets
from deeplo.models.classification.ngrams import check_ngram_lengths, texts_of

if TYPE_CHECKING:
    from deeplo.models.classification.tfidf_features import NgramWeights


@dataclass(frozen=True, kw_only=True)
class Tfidf(LinearLearner):
    """A TF-IDF classifier with word and character n-grams up to the given lengths; 0 turns a kind off.

    Each kind keeps at most `max_features` n-grams. With `topics`, that many directions of the labelled and unlabelled
    texts' latent semantic analysis are features too. For sets of labels, it fits `LinearSets` on the same n-grams.
    """

    regularization: float | Literal["cv"] = 0.01
    word_ngrams: int = 2
    char_ngrams: int = 4
    max_features: int = 200_000
    topics: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ngram_lengths(self.word_ngrams, self.char_ngrams)
        require_at_least(1, max_features=self.max_features)
        require_at_least(0, topics=self.topics)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if task.kind == "multilabel":
            for key in ("regularization", "balanced", "max_epochs", "topics"):
                if getattr(self, key) != getattr(Tfidf, key):
                    return Refusal(f"has no use for model.{key} with sets of labels")
        uses = tuple(have & {POOL}) if self.topics else ()
        return wrong_kind(task, "classification", "multilabel") or Offers(probabilities=True, uses_resources=uses)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if data.main.task.kind == "multilabel":
            lengths = self.word_ngrams, self.char_ngrams
            return Fit(LinearSets.fitted(data.main, context, longest=lengths, most=self.max_features))
        if self.topics and (classes := len({example.label for example in data.main.train})) > MOST_DENSE_CLASSES:
            context.emit(Notice(f"With {classes:,} classes, topics would take too much memory, and are left out."))
        elif self.topics:
            return Fit(self._with_topics(data, context))
        blocks, features = self._vectorised(texts_of(data.main.train))
        return Fit(TfidfModel(blocks, self.classifier(features, data.main, context)))

    def _with_topics(self, data: Data, context: Context) -> TfidfModel:
        """A topic is a linear function of the n-grams, so its weights are folded into theirs."""
        from scipy import sparse

        from deeplo.models.classification.tfidf_features import side_by_side
        from deeplo.models.classification.topics import TOPIC_WEIGHT, topics_of

        texts = texts_of(data.main.train)
        topics = topics_of(
            texts + texts_of(data.pool), self.topics, self.word_ngrams, self.char_ngrams, self.max_features
        )
        vectors, directions = topics.ngram_vectors(texts), TOPIC_WEIGHT * topics.directions
        used = np.unique(vectors.indices)
        features = side_by_side([vectors[:, used], sparse.csr_array(vectors @ directions)])
        fitted = self.classifier(features, data.main, context)
        weights = directions @ fitted.weights[len(used) :]
        weights[used] += fitted.weights[: len(used)]
        return TfidfModel(topics.blocks, replace(fitted, weights=weights))

    def _vectorised(self, texts: Sequence[str]) -> tuple[list[NgramWeights], Features]:
        from deeplo.models.classification.tfidf_features import NgramWeights, side_by_side

        words, by_word = NgramWeights.fit("words", self.word_ngrams, texts, self.max_features)
        characters, by_character = NgramWeights.fit("characters", self.char_ngrams, texts, self.max_features)
        return [words, characters], side_by_side([by_word, by_character])


class TfidfModel:
    kind: ClassVar[str] = "tfidf"

    def __init__(self, blocks: Sequence[NgramWeights], classifier: LinearClassifier) -> None:
        self.blocks = blocks
        self.classifier = classifier

    def features(self, texts: Sequence[str]) -> Features:
        from deeplo.models.classification.tfidf_features import side_by_side

        return side_by_side([block.vectors(texts) for block in self.blocks])

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return self.classifier.predict(examples, self.features)

    def save(self, folder: Path) -> None:
        write_json(folder / "ngrams.json", [block.as_json() for block in self.blocks])
        self.classifier.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from deeplo.models.classification.tfidf_features import NgramWeights

        blocks = [NgramWeights(**block) for block in read_json(folder / "ngrams.json")]
        return cls(blocks, LinearClassifier.load(folder))
