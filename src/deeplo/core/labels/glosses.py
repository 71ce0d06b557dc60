"""Interlinear glosses: for each word its gloss, and the morphemes that the gloss is of."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from deeplo.core.errors import InputError
from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.tokens import Strings
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.core.text import leipzig

MORPHEMES = "morphemes"
"""The key in `Example.features` of the morphemes that are given as input: a string for each word, perhaps empty."""
TRANSLATION = "translation"
"""The key in `Example.features` of the free translation."""

LEAST_GUESS = 0.2
"""A gloss is preferred to the unknown mark if it has at least this probability."""
CANDIDATES = 5
_OTHER = ""  # the class that has the probability of all glosses but the candidates


class Gloss(str):
    """A word's gloss, such as `dog-PL`, which also carries its `morphemes`. Either may be empty: not given."""

    morphemes: str

    def __new__(cls, gloss: str, morphemes: str = "") -> Self:
        self = super().__new__(cls, gloss)
        self.morphemes = morphemes
        return self


def morphemes_of(label: Sequence[str]) -> tuple[str, ...]:
    return tuple(getattr(gloss, "morphemes", "") for gloss in label)


class Candidate(NamedTuple):
    gloss: str
    morphemes: str
    probability: float


@dataclass(frozen=True, slots=True, eq=False)
class GlossPrediction(Prediction):
    """`segmentations` has, for each word, the morphemes that go with each of its candidate glosses."""

    segmentations: Sequence[Mapping[str, str]] = field(default=(), repr=False)


def gloss_prediction(words: Sequence[Sequence[Candidate]]) -> GlossPrediction:
    """Choose among each word's candidates. Their probabilities may add up to less than 1."""
    ranked = [sorted(own, key=lambda candidate: -candidate.probability) for own in words]
    chosen = [
        next((c for c in own if c.probability >= LEAST_GUESS and leipzig.is_known(c.gloss)), own[0]) for own in ranked
    ]
    kept = [[best, *(c for c in own[:CANDIDATES] if c is not best)] for best, own in zip(chosen, ranked, strict=True)]
    columns = {gloss: n for n, gloss in enumerate(dict.fromkeys([_OTHER, *(c.gloss for own in kept for c in own)]))}
    table = np.zeros((len(words), len(columns)), np.float32)
    for row, own in zip(table, kept, strict=True):
        for candidate in own:
            # A gloss with an unknown stem is not right, however sure it is that the stem is unknown.
            row[columns[candidate.gloss]] = max(candidate.probability * leipzig.is_known(candidate.gloss), 1e-6)
        row[0] = max(1 - row.sum(), 0)
    label = tuple(Gloss(best.gloss, best.morphemes) for best in chosen)
    confidence = math.prod(float(row[columns[gloss]]) for row, gloss in zip(table, label, strict=True))
    segmentations = [{candidate.gloss: candidate.morphemes for candidate in own} for own in kept]
    return GlossPrediction(label, min(confidence, 1.0), tuple(columns), table, segmentations)


def candidates_of(prediction: Prediction) -> list[list[Candidate]]:
    """Each word's candidates. The predicted one comes first, and then the others by their probability."""
    words = []
    for number, (gloss, morphemes) in enumerate(zip(prediction.label, morphemes_of(prediction.label), strict=True)):
        row = [] if prediction.probabilities is None else prediction.probabilities[number].tolist()
        shares = dict(zip(prediction.classes, row, strict=True))
        known = prediction.segmentations[number] if isinstance(prediction, GlossPrediction) else None
        names = shares if known is None else known
        others = sorted(
            (name for name in names if name not in (gloss, _OTHER) and shares[name]), key=lambda n: -shares[n]
        )
        best = Candidate(str(gloss), morphemes, shares.get(gloss, prediction.confidence))
        words.append([best, *(Candidate(name, (known or {}).get(name, ""), shares[name]) for name in others)])
    return words


class Glosses(Strings):
    """A `Gloss` for each word. Only the glosses are scored, and only those that the gold label has."""

    name = "glosses"

    @property
    def columns(self) -> tuple[str, ...]:
        return ("morphemes", "label")

    def to_json(self, label: Label) -> Any:
        return [{"gloss": gloss, "morphemes": forms} if forms else gloss for forms, gloss in self.to_rows(label)]

    def to_output(self, label: Label) -> Any:
        return list(label)

    def from_json(self, value: Any) -> Label:
        return tuple(
            Gloss(word) if isinstance(word, str) else Gloss(word["gloss"], word["morphemes"]) for word in value
        )

    def to_rows(self, label: Label) -> list[tuple[str, ...]]:
        return list(zip(morphemes_of(label), map(str, label), strict=True))

    def from_rows(self, rows: Sequence[Sequence[str]]) -> Label:
        for forms, gloss in rows:
            if forms and leipzig.is_known(gloss) and leipzig.paired(forms, gloss) is None:
                raise InputError(f"{leipzig.unpaired(forms, gloss)} Give each morpheme one gloss.")
        return tuple(Gloss(gloss, forms) for forms, gloss in rows)

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return [own == true or not true for own, true in zip(label, gold, strict=True)]

    def record(self, label: Label, gold: Label) -> Record:
        """Count as the SIGMORPHON 2023 scorer does: by position in the line, split at spaces and then at hyphens.

        So a word with too many or too few morphemes also shifts those after it.
        """
        pairs = [(own, true) for own, true in zip(label, gold, strict=True) if true]
        own, true = (re.split("[ -]", " ".join(pair[side] for pair in pairs)) if pairs else [] for side in (0, 1))
        return {
            "words": len(pairs),
            "right words": sum(first == second for first, second in pairs),
            "morphemes": len(true),
            "right morphemes": sum(first == second for first, second in zip(own, true, strict=False)),
        }

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return {
            f"{unit}_accuracy": ratio(records.total(f"right {unit}s", weights), records.total(f"{unit}s", weights))
            for unit in ("word", "morpheme")
        }

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        """Average each candidate's probability over the models."""
        words = []
        for members in zip(*map(candidates_of, predictions), strict=True):
            mean: dict[str, Candidate] = {}
            for gloss, morphemes, probability in (candidate for member in members for candidate in member):
                first = mean.get(gloss, Candidate(gloss, morphemes, 0.0))
                mean[gloss] = first._replace(probability=first.probability + probability / len(members))
            # As for one model, a guess that is too unlikely gives way to the unknown mark.
            words.append(
                [c if leipzig.is_known(c.gloss) else c._replace(probability=LEAST_GUESS) for c in mean.values()]
            )
        return gloss_prediction(words)
