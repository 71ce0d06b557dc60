"""What the next fit is best spent on: the most doubt removed for each second that it takes."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from deeplo.study.compare.standings import CLEAR, Judge, Standing

REPEATS = 3
"""More would narrow an interval by less than a tenth, since they score the same examples again."""

_NEW, _NEW_AND_PRETRAINED, _VERDICT = 0.2, 0.6, 0.02
_LATER_REPEATS = 0.1  # of the first one's worth
_DECIDED = 0.001  # a p-value that outlasts Holm's correction
_GUESSED_SECONDS = {"model": 0.1, "embeddings": 1.0, "strategy": 4.0}
_NETWORK_SECONDS = 10
_FITS_IN_A_STRATEGY = 6


class Want(NamedTuple):
    standing: Standing
    fold: int
    worth_per_second: float


def expected_seconds(standing: Standing) -> float:
    """Measured, or before the first fold guessed, which decides only the order in which candidates are tried."""
    if standing.folds:
        return standing.seconds + 0.05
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
    allowance: float,
) -> Iterator[Want]:
    """A difference needs both sides on the same fold, so doubt about a pair asks for the first fold that either lacks.

    One that has clearly lost goes on for the sake of its verdict only until it has had `allowance` seconds.
    """

    def next_fold(worth: float, later: float, *pair: Standing) -> Iterator[Want]:
        for fold in range(REPEATS * judge.folds):
            if lacking := [each for each in pair if fold not in each.folds and (each, fold) not in under_way]:
                if not any(each.stopped or not each.folds for each in lacking):
                    seconds = sum(map(expected_seconds, lacking))
                    yield Want(lacking[0], fold, (worth if fold < judge.folds else later) / seconds)
                return

    for standing in standings:
        if not standing.folds:
            if not standing.stopped and (standing, 0) not in under_way:
                is_promising = standing.entry.fetchers and "strategy" not in standing.entry.candidate.choices()
                yield Want(standing, 0, (_NEW_AND_PRETRAINED if is_promising else _NEW) / expected_seconds(standing))
            continue
        if standing is leader:
            yield from (want for want in next_fold(1, 0, standing) if want.fold < judge.folds)
        elif leader is not None and (chance := judge.chance_of_lead(standing, leader)) >= CLEAR:
            yield from next_fold(chance, chance * _LATER_REPEATS, leader, standing)
        reference, seconds = references.get(standing), expected_seconds(standing)
        if reference is not None and (reference.is_trivial or (len(standing.folds) + 1) * seconds <= allowance):
            found = judge.difference(standing, reference)
            if found is None or len(standing.shared(reference)) < judge.folds or found.p_value() > _DECIDED:
                yield from next_fold(_NEW if reference.is_trivial else _VERDICT, _VERDICT, reference, standing)
