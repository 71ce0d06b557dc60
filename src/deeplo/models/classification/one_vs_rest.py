"""A linear classifier for each label, as a stack of cheap ones (Wolpert 1992). This imports SciPy and scikit-learn.

A label with five examples cannot say how far to trust each kind of evidence, or where its threshold lies. So each
scorer s gives every (text, label) pair a score out of fold, and all labels share the rest:

    p(label | text) = σ(Σ_s w_s score_s(text, label) + b), and the label is given where p ≥ threshold.

Each label's name also serves as one example of it.
"""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from deeplo.core.events import Progress
from deeplo.core.labels.scaling import Array
from deeplo.core.learner import Context, Target
from deeplo.core.sampling import assign_folds
from deeplo.models.classification.linear import Features, sklearn_penalty

_FOLDS = 5
_ENOUGH_HELD_OUT = 2000
_MOST_TEXTS_TO_SOLVE_EXACTLY = 2000
_RIDGE_PENALTY = 0.3
_KEYWORD_PENALTY = 30.0
_USUAL_WEIGHT = 0.5  # of a standardised score; few examples keep the weights near it
_ENOUGH_FOR_OWN_THRESHOLD = 20

Linear = tuple[Any, Array]
"""Weights [features, labels] and a bias [labels]."""


class Scorer(NamedTuple):
    """`fit` takes rows of `features` with their labels as 0 and 1. The last rows are always the labels' names."""

    features: Features
    fit: Callable[[Features, Array], Linear]


def with_names(texts: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the rows that scorers need: the texts, an empty one without labels, and each label's name as words."""
    return [*texts, "", *(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name) for name in names)]


def ridge(features: Features, labels: Array) -> Linear:
    is_exact = isinstance(features, np.ndarray) or len(labels) <= _MOST_TEXTS_TO_SOLVE_EXACTLY
    solver = Ridge(_RIDGE_PENALTY, fit_intercept=False, solver="cholesky" if is_exact else "sparse_cg", tol=1e-2)
    return np.atleast_2d(solver.fit(features, labels - labels.mean(0)).coef_).T, labels.mean(0)


def keywords(presence: Features, labels: Array) -> Linear:
    """Logistic regression on n-grams that are scaled by their naive Bayes log-count ratio (Wang and Manning 2012)."""
    weights, bias = np.zeros((presence.shape[1], labels.shape[1]), np.float32), np.zeros(labels.shape[1])
    totals = presence.sum(axis=0)
    prior = (totals + 0.5) / (len(labels) + 1)
    for column, has in enumerate(labels.T):
        inside, count = has @ presence, has.sum()
        ratios = np.log((inside + prior) / (count + 1) * (len(labels) - count + 1) / (totals - inside + prior))
        if len(kept := np.flatnonzero(ratios > 0)):
            settings = sklearn_penalty(_KEYWORD_PENALTY) | {"intercept_scaling": 10, "random_state": 0}
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                fitted = LogisticRegression(solver="liblinear", **settings).fit(presence[:, kept] * ratios[kept], has)
            weights[kept, column], bias[column] = fitted.coef_[0] * ratios[kept], fitted.intercept_[0]
    return weights, bias


def stacked(
    scorers: Sequence[Scorer], names: Sequence[str], target: Target, context: Context
) -> tuple[list[Array], Array, Array]:
    """Return the final weights for each scorer's features, the bias, and each label's threshold."""
    size = len(target.train)
    given = [[name in example.label for name in names] for example in target.train]
    labels = np.vstack([given, np.zeros(len(names)), np.eye(len(names))])
    fold_of = np.array(assign_folds(target.train, target.task, _FOLDS, context.rng("thresholds")))
    folds = [np.flatnonzero(fold_of == n) for n in range(min(_FOLDS, -(-_ENOUGH_HELD_OUT * _FOLDS // size)))]
    scores = []
    for number, held in enumerate(folds, 1):
        context.emit(Progress("fold", number, len(folds)))
        kept = np.setdiff1d(np.arange(len(labels)), held)
        fits = ((features[held], *fit(features[kept], labels[kept])) for features, fit in scorers)
        scores += [np.stack([rows @ weights + bias for rows, weights, bias in fits], axis=-1)] if len(held) else []
    held_out, truth = np.concatenate(scores), labels[np.concatenate(folds)]  # [texts, labels, scorers], [texts, labels]
    trust, offset = _trust(held_out.reshape(-1, len(scorers)), truth.ravel())
    thresholds = chosen_thresholds(expit(held_out @ trust + offset), truth, target.task.primary == "macro_f1")
    final = [fit(features, labels) for features, fit in scorers]
    bias = offset + np.sum([share * own for share, (_, own) in zip(trust, final, strict=True)], axis=0)
    return [share * weights for share, (weights, _) in zip(trust, final, strict=True)], bias, thresholds


def _trust(scores: Array, truth: Array) -> tuple[Array, float]:
    """Fit w ≥ 0 and b by logistic regression on [pairs, scorers], with a standard normal prior around usual values."""
    mean, deviation = scores.mean(0), np.maximum(scores.std(0), 0.02)
    inputs = np.column_stack([(scores - mean) / deviation, np.ones(len(scores))])
    rate = (truth.sum() + 1) / (len(truth) + 2)
    usual = np.append(np.full(len(mean), _USUAL_WEIGHT), np.log(rate / (1 - rate)))

    def loss(x: Array) -> tuple[float, Array]:
        logits, distance = inputs @ x, x - usual
        value = np.logaddexp(0, logits).sum() - truth @ logits + distance @ distance / 2
        return float(value), (expit(logits) - truth) @ inputs + distance

    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=[*[(0, None)] * len(mean), (None, None)]).x
    return best[:-1] / deviation, float(best[-1] - best[:-1] @ (mean / deviation))


def chosen_thresholds(chances: Array, truth: Array, for_each_label: bool) -> Array:
    """Choose the thresholds with the best F1 on held-out `chances`, [texts, labels].

    Micro F1 is best with one threshold for all labels (Lipton et al. 2014). For macro F1, a label that has enough
    examples gets its own.
    """
    thresholds = np.full(truth.shape[1], _best_threshold(chances.ravel(), truth.ravel()))
    for column in np.flatnonzero(for_each_label & (truth.sum(0) >= _ENOUGH_FOR_OWN_THRESHOLD)):
        thresholds[column] = _best_threshold(chances[:, column], truth[:, column])
    return thresholds


def _best_threshold(chances: Array, truth: Array) -> float:
    values, places = np.unique(-chances, return_inverse=True)
    f1 = 2 * np.bincount(places, truth).cumsum() / (np.bincount(places).cumsum() + truth.sum())
    best = int(f1.argmax())
    return float(-(values[best] + np.append(values, 0)[best + 1]) / 2) if truth.any() else 0.5
