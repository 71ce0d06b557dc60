"""Ranks the candidates, and tests whether each technique helps."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from deeplo.compare.answer import DROPPED, IN_DOUBT, OUT_OF_TIME, REFIT_FAILED, WINNER, Row, Verdict
from deeplo.compare.choice import gives_labels, guessing
from deeplo.compare.race import Race
from deeplo.compare.results import FEWEST_FOLDS, LOSING_CHANCE, CandidateResults, Eligible
from deeplo.stats.intervals import LEVEL
from deeplo.stats.verdicts import CANNOT_TELL, HELPS, HURTS, Finding, decided

_MAIN_SHARE = 0.8  # of the 5% level, for the main questions together


class _Pairing(NamedTuple):
    candidate: CandidateResults
    against: CandidateResults
    chosen_from: int = 1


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
        return Row(result.name, choices, state, score, len(result.folds), result.seconds, leads)

    return [row(result) for result in dict.fromkeys([*ranked, *candidates])]


def verdicts_of(
    race: Race, candidates: Sequence[CandidateResults], winner: CandidateResults
) -> tuple[list[Verdict], bool | None]:
    """Return each candidate's verdict, main questions first, and whether anything beats the trivial baseline.

    The main questions are whether the default model beats that baseline, and whether each technique helps that adds
    knowledge from outside the labels. They share most of Holm's level, however many other candidates there are.
    The winner is also tested against the baseline, which is shown only if the default model does not beat it.
    An ensemble is tested only if it wins, so its p-value is multiplied by the number of ensembles.
    """
    references = race.references() | ({winner: winner.base} if len(winner.specs) > 1 and winner.base else {})
    real = [own for own in candidates if own.folds and not own.is_trivial and (len(own.specs) == 1 or own is winner)]
    first = [result for result in real if result not in references or references[result].is_trivial]
    opening = _against_trivial(race, first, 1)
    main = [*opening, *(_Pairing(own, references[own]) for own in real if own not in first and own.adds_knowledge)]
    ensembles = sum(len(own.specs) > 1 for own in candidates)
    minor = [
        _Pairing(own, references[own], ensembles if len(own.specs) > 1 else 1)
        for own in real
        if own not in first and not own.adds_knowledge
    ]
    closing = _against_trivial(race, [winner] if winner in real and winner not in first else [], len(real))
    findings = _corrected(race, main, [*minor, *closing])
    is_settled = any(findings[pair].verdict == HELPS for pair in opening)
    verdicts = [_verdict(race, pair, found) for pair, found in findings.items() if not (is_settled and pair in closing)]
    if is_settled or any(findings[pair].verdict == HELPS for pair in closing):
        return verdicts, True
    return verdicts, False if _none_beats_guessing(race, [*opening, *closing]) else None


def withheld(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [replace(row, finding=Finding(row.finding.name, CANNOT_TELL, datasets=1)) for row in verdicts]


def _corrected(race: Race, main: Sequence[_Pairing], minor: Sequence[_Pairing]) -> dict[_Pairing, Finding]:
    """Apply Holm's correction, in which each of the two kinds of question divides its share equally."""
    findings = {pair: _uncorrected(race, pair) for pair in (*main, *minor)}
    weights = []
    for pairs, share in ((main, _MAIN_SHARE), (minor, 1 - _MAIN_SHARE)):
        weights += [share / max(sum(findings[pair].p_value is not None for pair in pairs), 1)] * len(pairs)
    for pair, finding in zip(findings, decided(list(findings.values()), weights), strict=True):
        found = finding.estimate
        findings[pair] = replace(finding, estimate=found and replace(found, level=found.level / pair.chosen_from))
    return findings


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
    """Test one pairing. One with too few folds gets no p-value, and so costs the others nothing in the correction."""
    candidate, against, chosen_from = pairing
    scorer, name = race.scorer, f"{candidate.name} against {against.name}"
    found = scorer.difference(candidate, against) if len(candidate.shared(against)) >= FEWEST_FOLDS else None
    if found is None:
        return Finding(name, CANNOT_TELL, datasets=1)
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
        finding,
        len(shared),
        candidate.seconds - against.seconds,
    )
