"""Builds ensembles and the guessing baseline, and corrects the winner's score for having been chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from deeplo.compare.results import LOSING_CHANCE, CandidateResults, Eligible, Fold, FoldScorer
from deeplo.compare.runs import trial_of
from deeplo.core.examples import Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.learner import seeded
from deeplo.core.records import Record
from deeplo.datasets.chosen import scorable
from deeplo.datasets.splits import Splits
from deeplo.stats.intervals import LEVEL

_RESAMPLES = 500
_SHUFFLES = 5
_TRACE = 1e-9


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


def gives_labels(draw: Splits) -> bool:
    """Return whether predictions are labels. A language model is scored on probabilities, which folds do not keep."""
    return draw.task.kind != "language_modelling"


def may_combine(members: Sequence[CandidateResults], scorer: FoldScorer) -> bool:
    """Return whether they may form an ensemble. In a vote, a confident but clear loser could outvote the best."""
    is_a_vote = not all(member.spec.offers.probabilities for member in members)
    return not (is_a_vote and _has_clear_loser(members, scorer))


def dilutes(members: Sequence[CandidateResults], scorer: FoldScorer) -> bool:
    """Return whether a clear loser is averaged with a pretrained model.

    That model's head already reads the surface features, so such an ensemble wins a few folds only by chance.
    """
    return bool(members[0].spec.downloads) and _has_clear_loser(members, scorer)


def _has_clear_loser(members: Sequence[CandidateResults], scorer: FoldScorer) -> bool:
    return any(scorer.chance_of_lead(member, members[0]) < LOSING_CHANCE for member in members[1:])


def ensemble(members: Sequence[CandidateResults], draw: Splits, by_layer: LabelType | None = None) -> CandidateResults:
    """Return an ensemble's results, combined from its members' predictions. Its reference is the first member."""
    folds, combine = {}, (by_layer or draw.task.label_type).combine
    for number in sorted(set.intersection(*(set(member.folds) for member in members))):
        own, trial = [member.folds[number] for member in members], trial_of(draw, number)
        predictions = list(map(combine, zip(*(fold.predictions for fold in own), strict=True)))
        records = draw.task.records(trial.scored["dev"], predictions, trial.labelled)
        folds[number] = Fold(predictions, records, sum(member.seconds for member in members))
    name = f"best of {len(members)} by layer" if by_layer else f"ensemble of {len(members)}"
    return CandidateResults(name, [member.spec for member in members], members[0], folds, by_layer=by_layer)


def best_by_layer(members: Sequence[CandidateResults], scorer: FoldScorer, draw: Splits) -> list[CandidateResults]:
    """Return the ensemble that takes each layer from the member that is best at it, if no one member is at all."""
    shared = sorted(set.intersection(*(set(member.folds) for member in members)))
    by_layer = draw.task.best_by_layer([draw.task.score(scorer.records(member, shared)) for member in members])
    return [ensemble(members, draw, by_layer)] if by_layer else []


def guessing(candidate: CandidateResults, draw: Splits) -> CandidateResults:
    """Return a baseline that gives the candidate's own predictions to random examples.

    In macro F1 this beats the commonest label, so even a model that has learnt nothing can beat `majority`.
    """
    folds = {}
    for number, fold in candidate.folds.items():
        gold, rng = trial_of(draw, number).scored["dev"], seeded(draw.seed, f"guessing {number}")
        labels, records = [guess.label for guess in fold.predictions], list[Record]()
        for _ in range(_SHUFFLES):
            guesses = [Prediction(label, 0.0) for label in draw.task.label_type.shuffled(labels, rng)]
            records += draw.task.records(gold, guesses)
        folds[number] = Fold((), records)
    return replace(candidate, name="guessing", base=None, folds=folds)


def corrected_score(scorer: FoldScorer, eligible: Eligible, draw: Splits) -> Interval | None:
    """Bootstrap bias-corrected cross-validation (Tsamardinos et al. 2018).

    Each resample of the groups chooses a winner by the race's rule, and scores it on the groups that it left out. The
    other groups keep a trace of weight, so that a rare label does not drop out of a mean over labels. Some metrics,
    such as macro F1 over many classes, are lower on those few examples whoever wins; that part is added back.
    """
    groups = {candidate: np.array(scorer.groups(candidate, folds)) for candidate, folds in eligible.items()}
    records = {candidate: scorer.records(candidate, folds) for candidate, folds in eligible.items()}

    def score(candidate: CandidateResults, weights: np.ndarray) -> float | None:
        own = weights[groups[candidate]].astype(float)
        return draw.task.primary_score(records[candidate], own) if own.max() > _TRACE else None

    offsets, margins = scorer.offsets(eligible), scorer.margins(eligible)
    winner, rng, pairs = scorer.best(eligible), np.random.default_rng(draw.seed), []
    count = 1 + max(own.max() for own in groups.values())
    for counts in rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES):
        signed = {own: scorer.signed(score(own, counts)) + scorer.sign * offsets[own] for own in eligible}
        bar = max((signed[own] for own in eligible if own.name == scorer.default), default=-np.inf)
        best = max((own for own in eligible if signed[own] >= bar + margins[own]), key=signed.__getitem__)
        pairs.append([score(candidate, np.where(counts, _TRACE, 1)) for candidate in (best, winner)])
    scores = np.array(pairs, dtype=float)
    chosen, own = scores[np.isfinite(scores).all(axis=1)].T
    if len(chosen) < _RESAMPLES / 4:
        return None
    chosen = chosen + scorer.score(winner, eligible[winner]) - own.mean()
    value = float(chosen.mean())
    ends = [*np.quantile(chosen, [LEVEL / 2, 1 - LEVEL / 2]), *_least_reach(scorer, winner, eligible[winner], value)]
    return Interval(*np.clip([value, min(ends), max(ends)], *draw.task.score_range).tolist())


def _least_reach(scorer: FoldScorer, winner: CandidateResults, folds: tuple[int, ...], value: float) -> list[float]:
    """List scores that the interval must include, for the two cases in which a bootstrap's percentiles are too close.

    With few groups, they cannot pass the best and the worst group, so the jackknife's t interval is added. With no
    mistakes, they coincide, although n right answers only show a rate above 0.025^(1/n); likewise with none right.
    """
    found = scorer.estimate(value, scorer.without_each(winner, folds))
    reach = [value, *(found.interval() if math.isfinite(found.error) else ())]
    if scorer.task.score_range == (0, 1):
        answers = sum(map(scorer.task.cost, scorable(scorer.draw.whole.labelled)))
        rate = (LEVEL / 2) ** (1 / answers)
        reach += [min(value, rate), max(value, 1 - rate)]
    return reach
