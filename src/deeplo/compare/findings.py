"""Ranks the candidates, and tests whether each technique helps."""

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

    def row(result: CandidateResults) -> Row:
        choices = [spec.combination._asdict() for spec in result.specs]
        if not result.folds:
            state = result.stopped or (OUT_OF_TIME if result.gave_up_after else IN_DOUBT)
            return Row(result.name, choices, state, None, 0, None)
        has_lost = result is not ranked[0] and scorer.chance_of_lead(result, ranked[0]) < LOSING_CHANCE
        state = WINNER if result is ranked[0] else DROPPED if has_lost else result.stopped or IN_DOUBT
        folds = eligible.get(result) or tuple(sorted(result.folds))
        score = value if math.isfinite(value := scorer.score(result, folds)) else None
        own, winners = (scorer.signed(scorer.score(one, result.shared(ranked[0]))) for one in (result, ranked[0]))
        leads = result not in eligible and result.stopped != REFIT_FAILED and own > winners
        return Row(result.name, choices, state, score, len(folds), result.seconds, leads)

    return [row(result) for result in dict.fromkeys([*ranked, *candidates])]


def verdicts_of(
    race: Race, candidates: Sequence[CandidateResults], winner: CandidateResults
) -> tuple[list[Verdict], bool | None]:
    """Return each candidate's Holm-corrected verdict, and whether anything beats the trivial baseline.

    The winner is also tested against that baseline, with its p-value multiplied by the number of candidates.
    That test always counts in the correction, but is shown only if the default model does not beat the baseline.
    """
    references = race.references() | {group: group.base for group in candidates if len(group.specs) > 1 and group.base}
    real = [result for result in candidates if result.folds and not result.is_trivial]
    first = [result for result in real if result not in references or references[result].is_trivial]
    opening = _against_trivial(race, first, 1)
    middle = [_Pairing(result, references[result], 1) for result in real if result not in first]
    closing = _against_trivial(race, [winner] if winner in real and winner not in first else [], len(real))
    pairings = [*opening, *middle, *closing]
    findings = dict(zip(pairings, corrected([_uncorrected(race, pair) for pair in pairings], CANNOT_TELL), strict=True))
    is_settled = any(findings[pair].verdict == HELPS for pair in opening)
    verdicts = [_verdict(race, pair, findings[pair]) for pair in pairings if not (is_settled and pair in closing)]
    if is_settled or any(findings[pair].verdict == HELPS for pair in closing):
        return verdicts, True
    return verdicts, False if _none_beats_guessing(race, [*opening, *closing]) else None


def withheld(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [replace(row, finding=replace(row.finding, verdict=CANNOT_TELL, p_value=None)) for row in verdicts]


def _against_trivial(race: Race, candidates: Sequence[CandidateResults], chosen_from: int) -> list[_Pairing]:
    return [_Pairing(model, trivial, chosen_from) for model in candidates if (trivial := _trivial_for(race, model))]


def _trivial_for(race: Race, candidate: CandidateResults) -> CandidateResults | None:
    """Return the strongest baseline among the trivial models and guessing."""
    scorer = race.scorer
    rivals = [rival for rival in race.candidates if rival.is_trivial and rival.shared(candidate)]
    rivals += [guessing(candidate, race.draw)] if gives_labels(race.draw) else []
    return max(rivals, key=lambda rival: scorer.signed(scorer.score(rival, rival.shared(candidate))), default=None)


def _none_beats_guessing(race: Race, pairings: Sequence[_Pairing]) -> bool:
    """Return whether a whole repeat has run and no candidate beats guessing, even before Holm's correction."""
    if not gives_labels(race.draw) or all(len(pair.candidate.folds) < race.scorer.folds for pair in pairings):
        return False
    findings = (_uncorrected(race, pair._replace(against=guessing(pair.candidate, race.draw))) for pair in pairings)
    return not any(finding.verdict == HELPS and (finding.p_value or 0) < LEVEL for finding in findings)


def _uncorrected(race: Race, pairing: _Pairing) -> Finding:
    """Test one pairing. One with too few folds for an interval gets p = 1, and still counts in the correction."""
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
