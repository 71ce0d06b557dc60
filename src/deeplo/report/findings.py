"""Verdicts, and scores with their intervals, as tables."""

from collections.abc import Sequence

from deeplo.report.tables import UNDEFINED, Table, number
from deeplo.study.differences import pair_up, paired_estimate
from deeplo.study.experiment import SCORE
from deeplo.study.finished import FinishedRun, grouped, mean_of
from deeplo.study.statistics import Estimate
from deeplo.study.verdicts import Finding


def signed(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:+.3f}".replace("-0.000", "+0.000")


def p_text(p_value: float | None) -> str:
    return UNDEFINED if p_value is None else f"{p_value:.3f}".replace("0.000", "<0.001")


def interval_text(estimate: Estimate | None, is_difference: bool = True) -> str:
    if estimate is None or estimate.error == float("inf"):
        return UNDEFINED
    low, high = estimate.interval()
    if is_difference:
        return f"{signed(low)} to {signed(high)}"
    return f"{number(max(low, 0))} to {number(min(high, 1) if estimate.value <= 1 else high)}"


def findings_table(findings: Sequence[Finding], runs: Sequence[FinishedRun], are_claims: bool) -> Table:
    rows = [
        [
            finding.name,
            finding.verdict,
            signed(finding.estimate.value if finding.estimate else None),
            interval_text(finding.estimate),
            p_text(finding.p_value),
            *([str(finding.datasets)] if are_claims else []),
        ]
        for finding in findings
    ]
    measured = " and ".join(dict.fromkeys(f"{run.split} {run.result['primary']}" for run in runs)) or "score"
    quantities = dict.fromkeys(measured if finding.quantity == SCORE else finding.quantity for finding in findings)
    caption = f"Paired differences in {' or '.join(quantities)}; p is Holm-adjusted."
    if any(finding.estimate and not finding.estimate.covers_draw for finding in findings):
        caption += " From one seed an interval covers only the scored examples, so there is no verdict: add seed=1,2,3."
    elif measured in quantities:
        where = f", for {measured}," if len(quantities) > 1 else ""
        caption += f" Intervals cover the draw and{where} the scored examples."
    else:
        caption += " Intervals cover the draw alone."
    header = ["claim" if are_claims else "comparison", "verdict", "difference", "95% interval", "p"]
    return Table([*header, *(["datasets"] if are_claims else [])], rows, 2, caption, "Verdicts")


def scores_table(runs: Sequence[FinishedRun], keys: Sequence[str]) -> Table:
    rows = []
    for values, own in grouped(runs, keys).items():
        found = paired_estimate(pair_up(own, None, []))
        rows.append(
            [
                *(values or [own[0].result["choices"]["model"]]),
                f"{own[0].split} {own[0].result['primary']}",
                number(found.value if found else None),
                interval_text(found, is_difference=False),
                number(mean_of(run.score("dev") for run in own)),
                str(len(own)),
                f"{mean_of(run.result['seconds'] for run in own):.1f}",
            ]
        )
    header = [*(keys or ["model"]), "metric", "score", "95% interval", "dev", "seeds", "seconds"]
    caption = "These intervals are for each score alone. They can overlap where the paired difference is clear."
    return Table(header, rows, len(header) - 5, caption if len(rows) > 1 else "", "Scores")
