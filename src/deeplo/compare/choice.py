"""Builds ensembles and the guessing baseline, and corrects the winner's score for having been chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from deeplo.compare.results import LOSING_CHANCE, CandidateResults, Eligible, Fold, FoldScorer
from deeplo.compare.runs import trial_of
from deeplo.core.examples import Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.learner import seeded
from deeplo.core.records import Record
from deeplo.core.sampling import split_groups
from deeplo.datasets.splits import Splits
from deeplo.stats.intervals import LEVEL

_RESAMPLES = 500
_SHUFFLES = 5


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
    return not is_a_vote or all(scorer.chance_of_lead(member, members[0]) >= LOSING_CHANCE for member in members[1:])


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

    Each resample of the groups chooses a winner, which is scored on the groups that it left out. Some metrics, such
    as macro F1 over many classes, are lower on those few examples whoever wins; that part is added back.
    """
    labelled = draw.whole.labelled
    names, numbers = np.unique(split_groups(labelled), return_inverse=True)
    group_of = {example.id: number for example, number in zip(labelled, numbers, strict=True)}
    used = set().union(*eligible.values())
    in_fold = {n: [group_of[example.id] for example in trial_of(draw, n).scored["dev"]] for n in used}
    groups = {candidate: np.concatenate([in_fold[n] for n in folds]) for candidate, folds in eligible.items()}
    records = {candidate: scorer.records(candidate, folds) for candidate, folds in eligible.items()}

    def score(candidate: CandidateResults, weights: np.ndarray) -> float | None:
        own = weights[groups[candidate]].astype(float)
        return draw.task.primary_score(records[candidate], own) if own.any() else None

    offsets = scorer.offsets(eligible)
    winner, rng, pairs = scorer.best(eligible), np.random.default_rng(draw.seed), []
    for counts in rng.multinomial(len(names), np.full(len(names), 1 / len(names)), _RESAMPLES):
        signed = {rival: scorer.signed(score(rival, counts)) + scorer.sign * offsets[rival] for rival in eligible}
        pairs.append([score(candidate, counts == 0) for candidate in (max(signed, key=signed.__getitem__), winner)])
    scores = np.array(pairs, dtype=float)
    chosen, own = scores[np.isfinite(scores).all(axis=1)].T
    if len(chosen) < _RESAMPLES / 2:
        return None
    chosen = chosen + scorer.score(winner, eligible[winner]) - own.mean()
    low, high = np.quantile(chosen, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return Interval(*np.clip([chosen.mean(), low, high], *draw.task.score_range).tolist())
