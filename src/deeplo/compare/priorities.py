"""Decides which fit to run next: the one that removes the most uncertainty per second."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from deeplo.compare.results import FEWEST_FOLDS, LOSING_CHANCE, CandidateResults, FoldScorer

REPEATS = 3  # more would narrow an interval by less than a tenth, since they score the same examples again
_PRIORITY_VERDICT = 0.02  # a fold of the leader has priority 1
_PRIORITY_UNTRIED = 0.2
_PRIORITY_EXTRA_DATA = 2.0
_PRIORITY_ENCODER = 20.0
_LATER_REPEAT_FACTOR = 0.1  # a later repeat's priority, relative to the first repeat's
_DECIDED_P_VALUE = 0.001  # before Holm's correction
_CLOSE_P_VALUE = 0.1
_GUESSED_SECONDS = {"model": 0.1, "embeddings": 1.0, "strategy": 4.0}
_NETWORK_SECONDS = 10
_LENDING_SECONDS = 1.0
_NEGLIGIBLE_SECONDS = 0.3
_FITS_IN_A_STRATEGY = 6


class NextFit(NamedTuple):
    candidate: CandidateResults
    fold: int
    priority_per_second: float

    @property
    def seconds(self) -> float:
        """The time that must be left to start it. An untried candidate needs several folds to show anything."""
        return expected_seconds(self.candidate) * (1 if self.candidate.folds else FEWEST_FOLDS)


def expected_seconds(candidate: CandidateResults) -> float:
    """Return the measured time of a fit. Before the first fold it is a guess, used to decide what to try first."""
    if candidate.folds:
        return candidate.seconds + 0.05
    if candidate.gave_up_after:
        return 1.5 * candidate.gave_up_after
    spec, base = candidate.spec, candidate.base
    last = list(spec.combination.choices())[-1]
    if base is not None and _lends_to_an_encoder(candidate):
        return _LENDING_SECONDS + expected_seconds(base)
    own = _GUESSED_SECONDS[last] + _NETWORK_SECONDS * spec.is_network
    return own if base is None else own + expected_seconds(base) * (_FITS_IN_A_STRATEGY if last == "strategy" else 1)


def _is_frozen_encoder(candidate: CandidateResults | None) -> bool:
    return candidate is not None and candidate.spec.offers.is_slow and not candidate.spec.offers.stops_early


def _lends_to_an_encoder(candidate: CandidateResults) -> bool:
    """Return whether it gives a frozen encoder related data or raw text. That work is cached, and one fit is left."""
    return _is_frozen_encoder(candidate.base) and candidate.spec.combination.strategy in ("transfer", "adapt_encoder")


def next_fits(
    scorer: FoldScorer,
    candidates: Sequence[CandidateResults],
    leader: CandidateResults | None,
    references: dict[CandidateResults, CandidateResults],
    under_way: Collection[tuple[CandidateResults, int]],
) -> Iterator[NextFit]:
    """Yield the useful fits. Comparing two candidates takes the first fold that either of them lacks."""

    def next_fold(first: float, later: float, *pair: CandidateResults) -> Iterator[NextFit]:
        for fold in range(REPEATS * scorer.folds):
            if lacking := [side for side in pair if fold not in side.folds and (side, fold) not in under_way]:
                priority = first if fold < scorer.folds else later
                if priority and not any(side.stopped or not side.folds for side in lacking):
                    yield NextFit(lacking[0], fold, priority / sum(map(expected_seconds, lacking)))
                return

    for candidate in candidates:
        if not candidate.folds:
            if not candidate.stopped and (candidate, 0) not in under_way:
                yield NextFit(candidate, 0, _untried_priority(candidate) / expected_seconds(candidate))
            continue
        if candidate is leader:
            yield from next_fold(1, 0, candidate)
        elif leader is not None and (chance := scorer.chance_of_lead(candidate, leader)) >= LOSING_CHANCE:
            yield from next_fold(chance, chance * _LATER_REPEAT_FACTOR, leader, candidate)
        if (reference := references.get(candidate)) is not None:
            first, later = _verdict_priorities(scorer, candidate, reference, candidate is leader)
            yield from next_fold(first, later, reference, candidate)


def by_priority(fits: Iterable[NextFit], folds: int) -> list[NextFit]:
    """Sort the fits. Slow repeats wait until every quick candidate that uses extra data has been tried."""
    ranked = sorted(fits, key=lambda fit: -fit.priority_per_second)
    quick = (fit.candidate for fit in ranked if not (fit.candidate.folds or fit.candidate.spec.is_network))
    if any(_untried_priority(candidate) > _PRIORITY_UNTRIED for candidate in quick):
        ranked.sort(key=lambda fit: fit.fold >= folds and fit.seconds > _NEGLIGIBLE_SECONDS)
    return ranked


def _untried_priority(untried: CandidateResults) -> float:
    """Return the priority of a first fold. A frozen encoder ranks highest, and then other knowledge from outside."""
    if _lends_to_an_encoder(untried) or (untried.base is None and _is_frozen_encoder(untried)):
        return _PRIORITY_ENCODER
    is_plain_vectors = list(untried.spec.combination.choices())[-1] == "embeddings" and not untried.spec.downloads
    return _PRIORITY_EXTRA_DATA if untried.adds_knowledge and not is_plain_vectors else _PRIORITY_UNTRIED


def _verdict_priorities(
    scorer: FoldScorer, candidate: CandidateResults, reference: CandidateResults, is_leader: bool
) -> tuple[float, float]:
    """Return the priority of a fold in the first repeat and in a later one. What changes the advice ranks highest."""
    found = scorer.difference(candidate, reference)
    p_value = found.p_value() if found and len(candidate.shared(reference)) >= scorer.folds else 1.0
    if p_value < _DECIDED_P_VALUE:
        return 0, 0
    is_main = is_leader or reference.is_trivial or candidate.adds_knowledge
    priority = _PRIORITY_UNTRIED if is_main else _PRIORITY_VERDICT
    return priority, priority if p_value < _CLOSE_P_VALUE else priority * _LATER_REPEAT_FACTOR
