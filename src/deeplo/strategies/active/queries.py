"""Which examples of a pool to ask an annotator about (Settles 2012; for sequences, Settles and Craven 2008)."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import MAIN, Example, Prediction, parts
from deeplo.core.learner import Offers, Refusal
from deeplo.core.model import Model
from deeplo.strategies.active.questions import Doubts, Question

QueryName = Literal["diverse", "least_confidence", "breaking_ties", "entropy", "viterbi", "random"]

_TINY = 1e-300


def least_confidence(prediction: Prediction) -> Doubts:
    """1 - p(ŷ_t | x)"""
    return 1 - np.array(prediction.token_confidences or [prediction.confidence] * len(parts(prediction.label)))


def breaking_ties(prediction: Prediction) -> Doubts:
    """1 - (p(likeliest | x) - p(second | x)) (Scheffer et al. 2001)"""
    ranked = np.sort(np.pad(_probabilities(prediction), ((0, 0), (1, 0))))
    return 1 - (ranked[:, -1] - ranked[:, -2])


def entropy(prediction: Prediction) -> Doubts:
    """-Σ_k p(y_t = k | x) log p(y_t = k | x)"""
    probabilities = _probabilities(prediction)
    return -(probabilities * np.log(probabilities.clip(_TINY))).sum(axis=1)


def viterbi(prediction: Prediction) -> Doubts:
    """-log p(ŷ | x) of the whole best sequence, in equal shares for its tokens."""
    length = len(parts(prediction.label))
    return np.full(length, -np.log(max(prediction.confidence, _TINY)) / length)


def _probabilities(prediction: Prediction) -> NDArray[np.float64]:
    return np.atleast_2d(np.asarray(prediction.probabilities, float))


DOUBTS: dict[str, Callable[[Prediction], Doubts]] = {
    doubt.__name__: doubt for doubt in (least_confidence, breaking_ties, entropy, viterbi)
}


@dataclass(frozen=True)
class Query:
    """An example's score is the mean of its tokens' doubts, or unless `length_normalized`, their sum."""

    name: QueryName
    length_normalized: bool = True
    target: str = MAIN

    def refusal(self, offers: Offers) -> Refusal | None:
        if self.name in ("breaking_ties", "entropy") and not offers.probabilities:
            return Refusal(f"has no probability for each label, which the query {self.name} needs")
        return None

    def order(
        self, questions: Sequence[Question], model: Model, labelled: Sequence[Example], size: int, rng: random.Random
    ) -> list[int]:
        """The questions' numbers, the most useful first, of which about `size` will be spent. Ties fall at random."""
        if self.name == "random":  # as when labelling running text, what is common comes up early
            occurrences = [number for number, question in enumerate(questions) for _ in range(question.copies)]
            return list(dict.fromkeys(rng.sample(occurrences, len(occurrences))))
        numbers = rng.sample(range(len(questions)), len(questions))
        shuffled = [questions[number] for number in numbers]
        predictions = iter(model.predict([example for each in shuffled for example in each.examples], self.target))
        doubts = [np.mean([self._doubts(next(predictions)) for _ in each.examples], axis=0) for each in shuffled]
        if self.name == "diverse":
            from deeplo.strategies.active.coverage import covering_order

            return [numbers[place] for place in covering_order(shuffled, doubts, labelled, size)]
        scores = np.array([each.mean() if self.length_normalized else each.sum() for each in doubts])
        return [numbers[place] for place in np.argsort(-scores, kind="stable")]

    def _doubts(self, prediction: Prediction) -> Doubts:
        if self.name != "diverse":
            return DOUBTS[self.name](prediction)
        return least_confidence(prediction) if prediction.probabilities is None else breaking_ties(prediction)


def combined_ranks(orders: Sequence[Sequence[int]]) -> list[int]:
    """By the sum of each question's ranks (Reichart et al. 2008). The first order breaks ties."""
    sums = np.sum([np.argsort(order) for order in orders], axis=0)
    return sorted(orders[0], key=sums.__getitem__)
