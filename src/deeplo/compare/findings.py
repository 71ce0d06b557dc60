"""How each candidate stands, and whether each technique helps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from deeplo.compare.answer import DROPPED, IN_DOUBT, OUT_OF_TIME, REFIT_FAILED, WINNER, Row, Verdict
from deeplo.compare.choice import gives_labels, guessing
from deeplo.compare.race import Race
from deeplo.compare.results import FEWEST_FOLDS, LOSING_CHANCE, CandidateResults, Eligible
from deeplo.stats.intervals import LEVEL, Estimate
from deeplo.stats.verdicts import CANNOT_TELL, HELPS, HURTS, Finding, corrected

_UNKNOWN = Estimate(0.0, math.inf, 1.0, covers_draw=False)


class _Pairing(NamedTuple):
    candidate: CandidateResults
    against: CandidateResults
    chosen_from: int


def rows_of(race: Race, candidates: Sequence[CandidateResults], eligible: Eligible) -> list[Row]:
    scorer = race.scorer
    ranked = scorer.ranked(candidates, eligible) if eligible else []

    def row(each: CandidateResults) -> Row:
        choices = [spec.combination._asdict() for spec in each.specs]
        if not each.folds:
            return Row(
                each.name, choices, each.stopped or (OUT_OF_TIME if each.gave_up_after else IN_DOUBT), None, 0, None
            )
        has_lost = each is not ranked[0] and scorer.chance_of_lead(each, ranked[0]) < LOSING_CHANCE
        state = WINNER if each is ranked[0] else DROPPED if has_lost else each.stopped or IN_DOUBT
        folds = eligible.get(each) or tuple(sorted(each.folds))
        score = scorer.score(each, folds)
        own, winners = (scorer.signed(scorer.score(one, each.shared(ranked[0]))) for one in (each, ranked[0]))
        leads = each not in eligible and each.stopped != REFIT_FAILED and own > winners
        return Row(each.name, choices, state, score if math.isfinite(score) else None, len(folds), each.seconds, leads)

    return [row(each) for each in dict.fromkeys([*ranked, *candidates])]


def verdicts_of(
    race: Race, candidates: Sequence[CandidateResults], winner: CandidateResults
) -> tuple[list[Verdict], bool | None]:
    """Each candidate against its reference, under one Holm correction; and whether anything beats the trivial baseline.

    The winner is set against that baseline as well. It was picked from many, so its p-value counts that many times.
    That test is always in the correction, but is given only where the default model leaves the question open.
    """
    references = race.references() | {each: each.base for each in candidates if len(each.specs) > 1 and each.base}
    real = [each for each in candidates if each.folds and not each.is_trivial]
    first = [each for each in real if each not in references or references[each].is_trivial]
    opening = _against_trivial(race, first, 1)
    middle = [_Pairing(each, references[each], 1) for each in real if each not in first]
    closing = _against_trivial(race, [winner] if winner in real and winner not in first else [], len(real))
    pairings = [*opening, *middle, *closing]
    findings = dict(zip(pairings, corrected([_uncorrected(race, each) for each in pairings], CANNOT_TELL), strict=True))
    is_settled = any(findings[each].verdict == HELPS for each in opening)
    verdicts = [_verdict(race, each, findings[each]) for each in pairings if not (is_settled and each in closing)]
    if is_settled or any(findings[each].verdict == HELPS for each in closing):
        return verdicts, True
    return verdicts, False if _none_beats_guessing(race, [*opening, *closing]) else None


def withheld(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [replace(each, finding=replace(each.finding, verdict=CANNOT_TELL, p_value=None)) for each in verdicts]


def _against_trivial(race: Race, candidates: Sequence[CandidateResults], chosen_from: int) -> list[_Pairing]:
    return [_Pairing(each, trivial, chosen_from) for each in candidates if (trivial := _trivial_for(race, each))]


def _trivial_for(race: Race, candidate: CandidateResults) -> CandidateResults | None:
    """The stronger of the trivial models and guessing."""
    scorer = race.scorer
    rivals = [each for each in race.candidates if each.is_trivial and each.shared(candidate)]
    rivals += [guessing(candidate, race.draw)] if gives_labels(race.draw) else []
    return max(rivals, key=lambda each: scorer.signed(scorer.score(each, each.shared(candidate))), default=None)


def _none_beats_guessing(race: Race, pairings: Sequence[_Pairing]) -> bool:
    """Even without the correction, and on a whole repeat."""
    if not gives_labels(race.draw) or all(len(each.candidate.folds) < race.scorer.folds for each in pairings):
        return False
    findings = (_uncorrected(race, each._replace(against=guessing(each.candidate, race.draw))) for each in pairings)
    return not any(each.verdict == HELPS and (each.p_value or 0) < LEVEL for each in findings)


def _uncorrected(race: Race, pairing: _Pairing) -> Finding:
    """One that was dropped too early for an interval still counts in the correction."""
    candidate, against, chosen_from = pairing
    scorer, name = race.scorer, f"{candidate.name} against {against.name}"
    found = scorer.difference(candidate, against) if len(candidate.shared(against)) >= FEWEST_FOLDS else None
    if found is None:
        return Finding(name, CANNOT_TELL, _UNKNOWN, 1.0, 1)
    p_value = min(1.0, chosen_from * found.p_value())
    return Finding(name, HELPS if scorer.sign * found.value > 0 else HURTS, found, p_value, 1)


def _verdict(race: Race, pairing: _Pairing, finding: Finding) -> Verdict:
    candidate, against, _ = pairing
    shared = candidate.shared(against)
    difference = race.scorer.score(candidate, shared) - race.scorer.score(against, shared)
    return Verdict(
        candidate.name,
        against.name,
        difference if math.isfinite(difference) else None,
        replace(finding, estimate=None) if finding.estimate is _UNKNOWN else finding,
        len(shared),
        candidate.seconds - against.seconds,
    )
