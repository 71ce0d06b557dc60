"""Eval: the model that says whether a proposed label is right. XGBoost is imported with this module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost
from numpy.typing import NDArray

from deeplo.core.events import Progress
from deeplo.core.examples import Example
from deeplo.core.learner import Context
from deeplo.strategies.semi_supervised.evidence import Cases, Numbers, Table

_TREES = 100
_SETTINGS = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.1, "base_score": 0.5, "nthread": 1}
_TEXTS_AT_A_TIME = 4096

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class BestCandidates:
    """For each text, the proposed class that Eval scores highest, and its probability of being right."""

    classes: Numbers
    scores: Table

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        classes = np.concatenate([np.empty(0, np.intp), *(part.classes for part in parts)])
        return cls(classes, np.concatenate([np.empty(0, np.float32), *(part.scores for part in parts)]))


class Evaluator:
    def __init__(self, cases: Sequence[Cases], gold: Sequence[Numbers]) -> None:
        """Learn from batches of cases, given the class of each batch's texts."""
        are_right = [own[each.texts] == each.classes for each, own in zip(cases, gold, strict=True)]
        table = xgboost.DMatrix(np.vstack([each.features for each in cases]), np.concatenate(are_right), nthread=1)
        self._trees = xgboost.train(_SETTINGS, table, _TREES)

    def judge(self, cases: Cases) -> BestCandidates:
        scores = self._trees.inplace_predict(cases.features)
        order = np.lexsort((-scores, cases.texts))
        best = order[np.unique(cases.texts[order], return_index=True)[1]]
        return BestCandidates(cases.classes[best], scores[best])

    def judge_all(
        self, texts: Sequence[Example], propose: Callable[[Sequence[Example]], Cases], context: Context
    ) -> BestCandidates:
        parts = []
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            context.emit(Progress("texts judged", start, len(texts)))
            parts.append(self.judge(propose(texts[start : start + _TEXTS_AT_A_TIME])))
        return BestCandidates.joined(parts)


def threshold(scores: Table, are_right: Flags, error_rate: float) -> float:
    """The lowest score t with (errors at or above t, plus 1) / (labels at or above t, plus 1) ≤ `error_rate`.

    The added error corrects for choosing t on these same labels. If no t qualifies, the result is infinite.
    """
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    is_low_enough = (np.cumsum(~are_right[order]) + 1) / np.arange(2, len(order) + 2) <= error_rate
    ends_a_tie = np.diff(ranked, append=-np.inf) < 0
    return float(min(ranked[is_low_enough & ends_a_tie], default=np.inf))
