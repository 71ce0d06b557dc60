"""The verdicts on an experiment's claims, and what it would take to settle the unclear ones."""

import math
from collections.abc import Sequence
from dataclasses import replace

from deeplo.config.experiment import SCORE, Claim, Experiment, Selection
from deeplo.stats.differences import Pair, pair_up, paired_estimate, paired_quantity, paired_records, subtracting
from deeplo.stats.intervals import randomisation_p_value, size_to_settle
from deeplo.stats.verdicts import FAILS, HOLDS, NOT_RUN, UNCLEAR, UNTESTABLE, Finding, Size, decided
from deeplo.store.finished import FinishedRun


def claim_findings(experiment: Experiment, scale: str, runs: Sequence[FinishedRun]) -> list[Finding]:
    """Correct the paper's claims as one family and ours as another, so that adding ours never weakens the paper's.

    A claim that the scale cannot test keeps its estimate, and belongs to neither family.
    """
    claims = experiment.claims
    leanings = [_leaning(claim, experiment.paired_by, runs) for claim in claims]
    findings = [replace(leaning, verdict=UNTESTABLE, p_value=None) for leaning in leanings]
    testable = [index for index, claim in enumerate(claims) if scale not in claim.untestable]
    for is_ours in (False, True):
        family = [index for index in testable if (claims[index].source is None) == is_ours]
        judged = decided([leanings[index] for index in family], [1.0] * len(family), UNCLEAR)
        for index, finding in zip(family, judged, strict=True):
            findings[index] = replace(finding, to_settle=_to_settle(claims[index], finding))
    return findings


def missed_bound(claim: Claim, value: float) -> float | None:
    """Return the bound of the claim that `value` does not clear, if there is one."""
    if claim.above is not None and value <= claim.above:
        return claim.above
    return claim.below if claim.below is not None and value >= claim.below else None


def _bounds(claim: Claim) -> list[float]:
    return [bound for bound in (claim.above, claim.below) if bound is not None]


def _to_settle(claim: Claim, finding: Finding) -> Size | None:
    """Return None unless the claim is unclear, and its runs show both a spread and a distance from the bound."""
    found, size = finding.estimate, finding.size
    if finding.verdict != UNCLEAR or found is None or size is None or not math.isfinite(found.error):
        return None
    if not (gap := min(abs(found.value - bound) for bound in _bounds(claim))):
        return None
    seeds, test_data = size_to_settle(found, gap, size.seeds, found.level)
    return Size(seeds, math.ceil(size.runs * seeds / size.seeds), test_data)


def _leaning(claim: Claim, paired_by: Sequence[str], runs: Sequence[FinishedRun]) -> Finding:
    """To hold, it must clear every bound, so the largest p-value counts; it fails by any one that it misses.

    As in a sweep, one seed gives no interval or verdict.
    """

    def paired(changed: Selection) -> list[list[Pair]]:
        own, against = (
            None if side is None else [run for run in runs if run.matches({**side, **changed})]
            for side in (claim.runs, claim.against)
        )
        return pair_up(own or [], against, paired_by, claim.choose)

    datasets = paired({})
    if claim.less_at:
        datasets = subtracting(datasets, paired(claim.less_at), [key for key in paired_by if key not in claim.less_at])
    if claim.quantity == SCORE:
        found = paired_estimate(datasets, covers_test_set=claim.test != "paired_t")
    else:
        found = paired_quantity(datasets, claim.quantity)
    if found is None:
        return Finding(claim.name, NOT_RUN, quantity=claim.quantity)
    size = Size(min(map(len, datasets)), sum(pair.run_count() for pairs in datasets for pair in pairs))
    missed = missed_bound(claim, found.value)
    if claim.test == "randomisation":
        p_value = randomisation_p_value(list(paired_records(datasets)))
        found = replace(found, covers_draw=True)  # the claim asks about these trained systems, not about others
    elif found.covers_draw:
        p_value = max(map(found.p_value, _bounds(claim) if missed is None else [missed]))
    else:
        return Finding(claim.name, UNCLEAR, replace(found, error=math.inf), None, len(datasets), claim.quantity, size)
    return Finding(claim.name, HOLDS if missed is None else FAILS, found, p_value, len(datasets), claim.quantity, size)
