"""Fine-tuning word vectors on a small corpus (Komiya and Shinnou 2018)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deeplo.core.errors import Notice, require, require_at_least, require_positive
from deeplo.core.events import Measure, Point, Progress
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import POOL
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.strategies.vectors.adapted_vectors import check_adapting, fit_on_adapted
from deeplo.vectors.corpus import tokens_of, warn_without_pool
from deeplo.vectors.learnt.skip_gram import SkipGram, Windows

_NEW_WORD_COUNT = 3


@dataclass(frozen=True, kw_only=True)
class FineTuning:
    """Continues skip-gram training of the given vectors, and fits `inner` with the result.

    It reads the pool and the training inputs; with `texts`, only so many of the pool's, drawn at random.
    `batch_size` counts words, each with its contexts. A word that the table lacks is added if it recurs.
    """

    inner: Learner
    window: int = 5
    batch_size: int = 100
    epochs: int = 10
    learning_rate: float = 0.001
    texts: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, window=self.window, batch_size=self.batch_size, epochs=self.epochs, texts=self.texts)
        require_positive(learning_rate=self.learning_rate)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = check_adapting(self.inner, task, have)
        if isinstance(offers, Offers) and self.texts is not None and POOL not in have:
            return Refusal("needs dataset.unlabelled to draw strategy.texts from", needs=POOL)
        return offers

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        assert data.vectors is not None
        warn_without_pool("fine_tuning", data, context)
        examples = [*data.main.train, *data.pool] if self.texts is None else list(data.pool)
        context.rng("texts to tune on").shuffle(examples)
        if self.texts is not None and self.texts > len(examples):
            context.emit(Notice(f"strategy.texts is {self.texts:,}, but there are only {len(examples):,} to tune on."))
        tuned = self.tuned(data.vectors, [tokens_of(each.input) for each in examples[: self.texts]], context)
        return fit_on_adapted(self.inner, data, tuned, context, start)

    def tuned(self, vectors: Vectors, texts: Sequence[Sequence[str]], context: Context) -> Vectors:
        """Return the fine-tuned table. A word is tuned as written if the table lists it, or else in lower case."""
        listed = {word for text in texts for word in text}.intersection(vectors.vocabulary())
        texts = [[word if word in listed else word.lower() for word in text] for text in texts]
        counts = Counter(word for text in texts for word in text)
        words = [word for word, count in counts.items() if count >= _NEW_WORD_COUNT or vectors.covers(word)]
        numbers = {word: number for number, word in enumerate(words)}
        coded = [[numbers[word] for word in text if word in numbers] for text in texts]
        require(
            any(len(text) > 1 for text in coded),
            "No text has two words that recur or have vectors. Give more text, in the language of the vectors.",
        )
        rng = np.random.default_rng(context.rng("skip-gram").getrandbits(64))
        is_new = np.array([not vectors.covers(word) for word in words])
        context.emit(Measure("words added", int(is_new.sum())))
        model = SkipGram(_starting_rows(vectors.lookup(words), is_new, coded, rng), self.learning_rate)
        windows = Windows(coded, self.window)
        for epoch in range(1, self.epochs + 1):
            loss, pairs = 0.0, 0
            for batch in windows.batches(self.batch_size, rng):
                loss += model.step(batch)
                pairs += int((batch.contexts >= 0).sum())
            context.emit(Point("skip-gram loss", epoch, {"per pair": loss / pairs if pairs else None}))
            context.emit(Progress("skip-gram epoch", epoch, self.epochs))
        return vectors.with_rows(words, model.words)


def _starting_rows(
    rows: np.ndarray, is_new: np.ndarray, texts: Sequence[Sequence[int]], rng: np.random.Generator
) -> np.ndarray:
    """Initialise each new word to the mean of the known words in its texts, plus a little noise."""
    sums, totals = np.zeros_like(rows), np.zeros(len(rows))
    for text in map(np.array, filter(None, texts)):
        known, new = text[~is_new[text]], text[is_new[text]]
        sums[new] += rows[known].sum(axis=0)
        totals[new] += len(known)
    noise = rng.uniform(-0.5, 0.5, rows.shape) / rows.shape[1] ** 0.5
    return np.where(is_new[:, None], sums / np.maximum(totals, 1)[:, None] + noise, rows).astype(np.float32)
