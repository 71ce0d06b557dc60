"""How each candidate stands, and whether each technique helps."""

import math
from collections.abc import Sequence
from dataclasses import replace

from deeplo.study.compare.answer import DROPPED, IN_DOUBT, WINNER, Row, Verdict
from deeplo.study.compare.choice import gives_labels, guessing
from deeplo.study.compare.race import OUT_OF_TIME, Race
from deeplo.study.compare.standings import CLEAR, FEWEST_FOLDS, Basis, Standing
from deeplo.study.statistics import LEVEL, Estimate
from deeplo.study.verdicts import CANNOT_TELL, HELPS, HURTS, Finding, corrected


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
        return Row(each.name, choices, state, score if math.isfinite(score) else None, len(folds), each.seconds)

    return [row(each) for each in dict.fromkeys([*ranked, *standings])]


def verdicts_of(race: Race, standings: Sequence[Standing], winner: Standing) -> tuple[list[Verdict], bool | None]:
    """Each candidate against its reference, under one Holm correction; and whether anything beats the trivial baseline.

    That is False only if even guessing is not beaten, and None in between. The winner is set against that baseline as
    well. It was picked from many, so its p-value counts that many times.
    """
    references = race.references() | {each: each.base for each in standings if len(each.entries) > 1 and each.base}
    real = [each for each in standings if each.folds and not each.is_trivial]
    firsts = [each for each in real if each not in references or references[each].is_trivial]
    pairs = [(each, references[each], 1) for each in real if each not in firsts]
    versus_trivial = [
        (each, trivial, 1 if each in firsts else len(real))
        for each in dict.fromkeys([*firsts, *([] if winner.is_trivial else [winner])])
        if (trivial := _trivial_for(race, each))
    ]
    pairs = [*versus_trivial[:1], *pairs, *versus_trivial[1:]]
    findings = corrected([_leaning(race, *pair) for pair in pairs], CANNOT_TELL)
    verdicts = [
        Verdict(each.name, other.name, finding, len(each.shared(other)), each.seconds - other.seconds)
        for (each, other, _), finding in zip(pairs, findings, strict=True)
    ]
    if any(each.verdict == HELPS for pair, each in zip(pairs, findings, strict=True) if pair in versus_trivial):
        return verdicts, True
    guesses = [(each, guessing(each, race.draw), times) for each, _, times in versus_trivial if gives_labels(race.draw)]
    leanings = [_leaning(race, *pair) for pair in guesses]
    may_help = any(each.verdict == HELPS and (each.p_value or 0) < LEVEL for each in leanings)
    has_enough = any(len(each.folds) >= race.judge.folds for each, _, _ in guesses)
    return verdicts, False if has_enough and not may_help else None


def withheld(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [replace(each, finding=replace(each.finding, verdict=CANNOT_TELL, p_value=None)) for each in verdicts]


def _trivial_for(race: Race, standing: Standing) -> Standing | None:
    """The stronger of the trivial models and guessing."""
    judge = race.judge
    rivals = [each for each in race.standings if each.is_trivial and each.shared(standing)]
    rivals += [guessing(standing, race.draw)] if gives_labels(race.draw) else []
    return max(rivals, key=lambda each: judge.merit(judge.score(each, each.shared(standing))), default=None)


def _leaning(race: Race, standing: Standing, other: Standing, chosen_from: int) -> Finding:
    """One that was dropped too early for an interval still counts in the correction."""
    judge, name, shared = race.judge, f"{standing.name} against {other.name}", standing.shared(other)
    found = judge.difference(standing, other) if len(shared) >= FEWEST_FOLDS else None
    if found is None:
        value = judge.score(standing, shared) - judge.score(other, shared)
        found = Estimate(value if math.isfinite(value) else 0.0, 0.0, 1.0, covers_draw=False)
        return Finding(name, CANNOT_TELL, found, 1.0, 1)
    p_value = min(1.0, chosen_from * found.p_value())
    return Finding(name, HELPS if judge.sign * found.value > 0 else HURTS, found, p_value, 1)
