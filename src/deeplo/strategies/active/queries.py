"""Which examples of a pool to ask an annotator about (Settles 2012; for sequences, Settles and Craven 2008)."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from deeplo.core.examples import MAIN, Example
from deeplo.core.labels.base import LabelType, UncertaintyMeasure
from deeplo.core.learner import Offers, Refusal
from deeplo.core.model import Model
from deeplo.strategies.active.centres import Embed, doubtful_centres
from deeplo.strategies.active.questions import Question, random_order

QueryName = Literal["diverse", UncertaintyMeasure, "random"]

_MOST_TO_COVER = 20_000  # the most doubtful of a larger pool


@dataclass(frozen=True)
class Query:
    """Ranks examples by their tokens' uncertainty: by its mean if `length_normalized`, and otherwise by its sum."""

    name: QueryName
    label_type: LabelType
    length_normalized: bool = True
    target: str = MAIN
    embed: Embed | None = None
    """The model's own encoder of whole texts. With it, `diverse` clusters their vectors instead of their n-grams."""

    def refusal(self, offers: Offers) -> Refusal | None:
        if self.name in ("breaking_ties", "entropy") and not offers.probabilities:
            return Refusal(f"has no probability for each label, which the query {self.name} needs")
        return None

    def order(
        self, questions: Sequence[Question], model: Model, labelled: Sequence[Example], size: int, rng: random.Random
    ) -> list[int]:
        """Return the questions' indices, the most useful first, for a budget of `size`. Ties are broken at random."""
        if self.name == "random":
            return random_order(questions, rng)
        numbers = rng.sample(range(len(questions)), len(questions))
        shuffled = [questions[number] for number in numbers]
        predictions = model.predict([example for each in shuffled for example in each.examples], self.target)
        measure = "breaking_ties" if self.name == "diverse" else self.name
        by_example = (self.label_type.uncertainty(prediction, measure) for prediction in predictions)
        uncertainties = [np.mean([next(by_example) for _ in each.examples], axis=0) for each in shuffled]
        scores = np.array([each.mean() if self.length_normalized else each.sum() for each in uncertainties])
        places = np.argsort(-scores, kind="stable").tolist()
        if self.name == "diverse" and self.embed is not None:
            places = doubtful_centres(shuffled, scores, self.embed, size, rng)
        elif self.name == "diverse":
            from deeplo.strategies.active.coverage import covering_order

            kept = sorted(places[: max(_MOST_TO_COVER, size)])
            covering = covering_order([shuffled[n] for n in kept], [uncertainties[n] for n in kept], labelled, size)
            places[: len(kept)] = [kept[place] for place in covering]
        return [numbers[place] for place in places]


def combined_ranks(orders: Sequence[Sequence[int]]) -> list[int]:
    """Order the questions by the sum of their ranks (Reichart et al. 2008). The first order breaks ties."""
    sums = np.sum([np.argsort(order) for order in orders], axis=0)
    return sorted(orders[0], key=sums.__getitem__)
