"""Ranking a word's candidate spellings, and estimating the confidence of the best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from deeplo.models.transduction.conditional_logit import Array, fit_conditional_logit
from deeplo.models.transduction.rewrite_search import EVIDENCE

Candidates = Mapping[str, Sequence[float]]

_L2 = 5.0
_SURE = 1e-4
# The prior of the calibration, which makes the confidence a little lower than the ranker's probability.
_CALIBRATION = (-0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Ranker:
    """p(candidate) = softmax(weights · evidence).

    The softmax assumes that some candidate is right. The confidence therefore comes from a separate logistic regression
    on the best candidate's log-odds and evidence (Platt 1999).
    """

    weights: Mapping[str, float]
    calibration: Sequence[float] = _CALIBRATION

    @classmethod
    def train(cls, trials: Sequence[tuple[str, Candidates, str]]) -> Self:
        """Learn from words, their labels, and the candidates that a model which had not seen them proposed."""
        solvable = [(candidates, label) for _, candidates, label in trials if label in candidates]
        evidence = np.array([row for candidates, _ in solvable for row in candidates.values()])
        sizes = [len(candidates) for candidates, _ in solvable]
        chosen = [list(candidates).index(label) for candidates, label in solvable]
        learnt = fit_conditional_logit(evidence, sizes, chosen, np.array(list(EVIDENCE.values())), _L2)
        ranker = cls(dict(zip(EVIDENCE, learnt.tolist(), strict=True)))

        bests = [ranker._best(word, candidates) for word, candidates, _ in trials]
        wrong_or_right = np.array([row for _, signs in bests for row in (0 * signs, signs)])
        is_right = [int(best == label) for (best, _), (_, _, label) in zip(bests, trials, strict=True)]
        calibration = fit_conditional_logit(wrong_or_right, [2] * len(trials), is_right, np.array(_CALIBRATION), _L2)
        return cls(ranker.weights, calibration.tolist())

    def choose(self, word: str, candidates: Candidates) -> tuple[str, float]:
        """Return the best candidate, and the probability that it is right."""
        best, signs = self._best(word, candidates)
        return best, float(np.exp(-np.logaddexp(0, -signs @ self.calibration)))

    def _best(self, word: str, candidates: Candidates) -> tuple[str, Array]:
        scores = np.array(list(candidates.values())) @ [self.weights[name] for name in EVIDENCE]
        best = list(candidates)[scores.argmax()]
        share = np.clip(1 / np.exp(scores - scores.max()).sum(), _SURE, 1 - _SURE)
        evidence = dict(zip(EVIDENCE, candidates[best], strict=True))
        familiar = evidence["steps"] / (len(word) + 1)
        signs = (evidence[name] for name in ("rules", "is_label", "is_listed"))
        return best, np.array([1, np.log(share / (1 - share)), *signs, familiar, np.log1p(len(word))])
