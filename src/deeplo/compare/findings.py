"""How each candidate stands, and whether each technique helps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from deeplo.compare.answer import DROPPED, IN_DOUBT, OUT_OF_TIME, REFIT_FAILED, WINNER, Row, Verdict
from deeplo.compare.choice import gives_labels, guessing
from deeplo.compare.race import Race
from deeplo.compare.results import CLEAR, FEWEST_FOLDS, Basis, Standing
from deeplo.stats.intervals import LEVEL, Estimate
from deeplo.stats.verdicts import CANNOT_TELL, HELPS, HURTS, Finding, corrected

_UNKNOWN = Estimate(0.0, math.inf, 1.0, covers_draw=False)


class _Pairing(NamedTuple):
    standing: Standing
    against: Standing
    chosen_from: int


def rows_of(race: Race, standings: Sequence[Standing], basis: Basis) -> list[Row]:
    judge = race.judge
    ranked = judge.ranked(standings, basis) if basis else []

    def row(each: Standing) -> Row:
        choices = [entry.candidate._asdict() for entry in each.entries]
        if not each.folds:
            return Row(
                each.name, choices, each.stopped or (OUT_OF_TIME if each.gave_up_after else IN_DOUBT), None, 0, None
            )
        has_lost = each is not ranked[0] and judge.chance_of_lead(each, ranked[0]) < CLEAR
        state = WINNER if each is ranked[0] else DROPPED if has_lost else each.stopped or IN_DOUBT
        folds = basis.get(each) or tuple(sorted(each.folds))
        score = judge.score(each, folds)
        own, winners = (judge.merit(judge.score(one, each.shared(ranked[0]))) for one in (each, ranked[0]))
        leads = each not in basis and each.stopped != REFIT_FAILED and own > winners
        return Row(each.name, choices, state, score if math.isfinite(score) else None, len(folds), each.seconds, leads)

    return [row(each) for each in dict.fromkeys([*ranked, *standings])]


def verdicts_of(race: Race, standings: Sequence[Standing], winner: Standing) -> tuple[list[Verdict], bool | None]:
    """Each candidate against its reference, under one Holm correction; and whether anything beats the trivial baseline.

    The winner is set against that baseline as well. It was picked from many, so its p-value counts that many times.
    That test is always in the correction, but is given only where the default model leaves the question open.
    """
    references = race.references() | {each: each.base for each in standings if len(each.entries) > 1 and each.base}
    real = [each for each in standings if each.folds and not each.is_trivial]
    first = [each for each in real if each not in references or references[each].is_trivial]
    opening = _against_trivial(race, first, 1)
    middle = [_Pairing(each, references[each], 1) for each in real if each not in first]
    closing = _against_trivial(race, [winner] if winner in real and winner not in first else [], len(real))
    pairings = [*opening, *middle, *closing]
    findings = dict(zip(pairings, corrected([_leaning(race, each) for each in pairings], CANNOT_TELL), strict=True))
    is_settled = any(findings[each].verdict == HELPS for each in opening)
    verdicts = [_verdict(race, each, findings[each]) for each in pairings if not (is_settled and each in closing)]
    if is_settled or any(findings[each].verdict == HELPS for each in closing):
        return verdicts, True
    return verdicts, False if _none_beats_guessing(race, [*opening, *closing]) else None


def withheld(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [replace(each, finding=replace(each.finding, verdict=CANNOT_TELL, p_value=None)) for each in verdicts]


def _against_trivial(race: Race, standings: Sequence[Standing], chosen_from: int) -> list[_Pairing]:
    return [_Pairing(each, trivial, chosen_from) for each in standings if (trivial := _trivial_for(race, each))]


def _trivial_for(race: Race, standing: Standing) -> Standing | None:
    """The stronger of the trivial models and guessing."""
    judge = race.judge
    rivals = [each for each in race.standings if each.is_trivial and each.shared(standing)]
    rivals += [guessing(standing, race.draw)] if gives_labels(race.draw) else []
    return max(rivals, key=lambda each: judge.merit(judge.score(each, each.shared(standing))), default=None)


def _none_beats_guessing(race: Race, pairings: Sequence[_Pairing]) -> bool:
    """Even without the correction, and on a whole repeat."""
    if not gives_labels(race.draw) or all(len(each.standing.folds) < race.judge.folds for each in pairings):
        return False
    leanings = (_leaning(race, each._replace(against=guessing(each.standing, race.draw))) for each in pairings)
    return not any(each.verdict == HELPS and (each.p_value or 0) < LEVEL for each in leanings)


def _leaning(race: Race, pairing: _Pairing) -> Finding:
    """One that was dropped too early for an interval still counts in the correction."""
    standing, against, chosen_from = pairing
    judge, name = race.judge, f"{standing.name} against {against.name}"
    found = judge.difference(standing, against) if len(standing.shared(against)) >= FEWEST_FOLDS else None
    if found is None:
        return Finding(name, CANNOT_TELL, _UNKNOWN, 1.0, 1)
    p_value = min(1.0, chosen_from * found.p_value())
    return Finding(name, HELPS if judge.sign * found.value > 0 else HURTS, found, p_value, 1)


def _verdict(race: Race, pairing: _Pairing, finding: Finding) -> Verdict:
    standing, against, _ = pairing
    shared = standing.shared(against)
    difference = race.judge.score(standing, shared) - race.judge.score(against, shared)
    return Verdict(
        standing.name,
        against.name,
        difference if math.isfinite(difference) else None,
        replace(finding, estimate=None) if finding.estimate is _UNKNOWN else finding,
        len(shared),
        standing.seconds - against.seconds,
    )
