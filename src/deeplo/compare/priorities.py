"""What the next fit is best spent on: the most doubt removed for each second that it takes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from deeplo.compare.results import CLEAR, FEWEST_FOLDS, Judge, Standing

REPEATS = 3
"""More would narrow an interval by less than a tenth, since they score the same examples again."""

_VERDICT, _NEW, _PROMISING = 0.02, 0.2, 2.0  # against 1 for a fold of the leader
_LATER_REPEATS = 0.1  # of the first one's worth
_DECIDED, _WITHIN_REACH = 0.001, 0.1  # p-values, before Holm's correction
_GUESSED_SECONDS = {"model": 0.1, "embeddings": 1.0, "strategy": 4.0}
_NETWORK_SECONDS, _NO_TIME = 10, 0.3
_FITS_IN_A_STRATEGY, _COLD_START = 6, 5  # multiples of one fit


class Want(NamedTuple):
    standing: Standing
    fold: int
    worth_per_second: float

    @property
    def seconds(self) -> float:
        """What must be left for it to be worth starting. A newcomer needs several folds to show anything."""
        return expected_seconds(self.standing) * (1 if self.standing.folds else FEWEST_FOLDS)


def expected_seconds(standing: Standing) -> float:
    """Measured, or before the first fold guessed, which decides only the order in which candidates are tried."""
    if standing.folds:
        has_filled_a_cache = len(standing.folds) == 1 and standing.entry.fetchers and standing.base is None
        return standing.seconds / (_COLD_START if has_filled_a_cache else 1) + 0.05
    if standing.gave_up_after:
        return 1.5 * standing.gave_up_after
    entry, base = standing.entry, standing.base
    last = list(entry.candidate.choices())[-1]
    own = _GUESSED_SECONDS[last] + _NETWORK_SECONDS * entry.is_network
    return own if base is None else own + expected_seconds(base) * (_FITS_IN_A_STRATEGY if last == "strategy" else 1)


def wants(
    judge: Judge,
    standings: Sequence[Standing],
    leader: Standing | None,
    references: dict[Standing, Standing],
    under_way: Collection[tuple[Standing, int]],
) -> Iterator[Want]:
    """A difference needs both sides on the same fold, so doubt about a pair asks for the first that either lacks."""

    def next_fold(first: float, later: float, *pair: Standing) -> Iterator[Want]:
        for fold in range(REPEATS * judge.folds):
            if lacking := [each for each in pair if fold not in each.folds and (each, fold) not in under_way]:
                worth = first if fold < judge.folds else later
                if worth and not any(each.stopped or not each.folds for each in lacking):
                    yield Want(lacking[0], fold, worth / sum(map(expected_seconds, lacking)))
                return

    for standing in standings:
        if not standing.folds:
            if not standing.stopped and (standing, 0) not in under_way:
                yield Want(standing, 0, _promise(standing) / expected_seconds(standing))
            continue
        if standing is leader:
            yield from next_fold(1, 0, standing)
        elif leader is not None and (chance := judge.chance_of_lead(standing, leader)) >= CLEAR:
            yield from next_fold(chance, chance * _LATER_REPEATS, leader, standing)
        if (reference := references.get(standing)) is not None:
            yield from next_fold(
                *_worth_of_verdict(judge, standing, reference, standing is leader), reference, standing
            )


def by_priority(wanted: Iterable[Want], folds: int) -> list[Want]:
    """Repeats that take any time wait until each quick use of the user's other data has been tried."""
    ranked = sorted(wanted, key=lambda want: -want.worth_per_second)
    if any(
        not want.standing.folds and _promise(want.standing) > _NEW and not want.standing.entry.is_network
        for want in ranked
    ):
        ranked.sort(key=lambda want: want.fold >= folds and want.seconds > _NO_TIME)
    return ranked


def _promise(newcomer: Standing) -> float:
    """Most is to be hoped from what brings knowledge that the labels lack."""
    entry = newcomer.entry
    if entry.fetchers and "strategy" not in entry.candidate.choices():
        return _PROMISING
    return _PROMISING if entry.offers.uses_noisy or entry.offers.uses_auxiliary or entry.offers.uses_synthetic else _NEW


def _worth_of_verdict(judge: Judge, standing: Standing, reference: Standing, is_leader: bool) -> tuple[float, float]:
    """Of a fold in the first repeat, and of a later one. Most hangs on the leader's, and on the trivial baseline's."""
    found = judge.difference(standing, reference)
    p_value = found.p_value() if found and len(standing.shared(reference)) >= judge.folds else 1.0
    if p_value < _DECIDED:
        return 0, 0
    worth = _NEW if is_leader or reference.is_trivial else _VERDICT
    return worth, _NEW if p_value < _WITHIN_REACH else worth * _LATER_REPEATS
