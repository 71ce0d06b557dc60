"""Verdicts, and scores with their intervals, as tables."""

from collections.abc import Sequence

from deeplo.config.experiment import SCORE, Claim, Experiment
from deeplo.report.tables import UNDEFINED, Table, number, score_name, signed
from deeplo.report.writing.wording import listed
from deeplo.stats.differences import pair_up, paired_estimate
from deeplo.stats.intervals import Estimate
from deeplo.stats.verdicts import UNTESTABLE, Finding
from deeplo.store.finished import FinishedRun, grouped, mean_of
from deeplo.tasks import task_named


def p_text(p_value: float | None) -> str:
    return UNDEFINED if p_value is None else f"{p_value:.3f}".replace("0.000", "<0.001")


def interval_text(estimate: Estimate | None, highest: float | None = None) -> str:
    """Format the interval of a difference or, if `highest` is given, of a score between 0 and `highest`."""
    if estimate is None or estimate.error == float("inf"):
        return UNDEFINED
    low, high = estimate.interval()
    if highest is None:
        return f"{signed(low)} to {signed(high)}"
    return f"{number(max(low, 0))} to {number(min(high, highest))}"


def findings_table(findings: Sequence[Finding], runs: Sequence[FinishedRun], experiment: Experiment | None) -> Table:
    if experiment is None:
        rows = [[finding.name, finding.verdict, *_figures(finding)] for finding in findings]
        caption = f"{_caption(findings, runs, ())} {about_intervals(findings)}".strip()
        return Table(["comparison", "verdict", "difference", "interval", "p"], rows, 2, caption, "Verdicts")
    rows = [
        [claim.name, finding.verdict, claim.source or "ours", bounds_text(claim), *_claim_figures(claim, finding)]
        for claim, finding in zip(experiment.claims, findings, strict=True)
    ]
    caption = _caption(findings, runs, experiment.claims)
    if not all(map(is_difference, experiment.claims)):
        caption += " A claim that compares nothing shows the quantity itself."
    caption = f"{caption} {about_intervals(findings, 'its bounds')}".strip()
    if len({claim.source is None for claim in experiment.claims}) > 1:
        caption += " The paper's claims and ours are adjusted separately."
    header = ["claim", "verdict", "source", "it says", "paper", "found", "interval", "p"]
    return Table(header, rows, 4, caption, "Verdicts")


def is_difference(claim: Claim) -> bool:
    return claim.against is not None or claim.less_at is not None


def bounds_text(claim: Claim) -> str:
    sides = (("above", claim.above), ("below", claim.below))
    return " and ".join(f"{side} {bound:g}" for side, bound in sides if bound is not None)


def _claim_figures(claim: Claim, finding: Finding) -> list[str]:
    figures = [signed(claim.paper), *_figures(finding)]
    return figures if is_difference(claim) else [text.replace("+", "") for text in figures]


def about_intervals(findings: Sequence[Finding], excluded: str = "0") -> str:
    """Say at which confidence levels the intervals are."""
    levels = sorted(1 - item.estimate.level for item in findings if item.estimate and item.p_value is not None)
    shown = " to ".join(dict.fromkeys(f"{100 * level:.4g}%" for level in (*levels[:1], *levels[-1:])))
    why = ", to allow for several tests" * (shown != "95%")
    return shown and f"Intervals are at {shown}{why}; one that excludes {excluded} gives a verdict."


def _figures(finding: Finding) -> list[str]:
    value = finding.estimate.value if finding.estimate else None
    return [signed(value), interval_text(finding.estimate), p_text(finding.p_value)]


def _caption(findings: Sequence[Finding], runs: Sequence[FinishedRun], claims: Sequence[Claim]) -> str:
    scores = list(map(score_name, runs)) or [SCORE]
    quantities = (name for item in findings for name in (scores if item.quantity == SCORE else [item.quantity]))
    caption = f"Paired differences in {listed(quantities, 'or')}; p is Holm-adjusted."
    estimated = [item for item in findings if item.estimate and item.verdict != UNTESTABLE]
    judged = [item for item in estimated if item.p_value is not None]
    paired_t = {claim.name for claim in claims if claim.test == "paired_t"}
    without_bootstrap = [item for item in judged if item.quantity != SCORE or item.name in paired_t]
    if len(without_bootstrap) < len(judged):
        exceptions = ["paired t-tests" if item.quantity == SCORE else item.quantity for item in without_bootstrap]
        caption += " Intervals cover the draw and the scored examples"
        caption += f"; for {listed(exceptions, 'and')}, the draw alone." if exceptions else "."
    elif judged:
        caption += " Intervals cover the draw alone."
    if len(judged) < len(estimated):
        subject = "A difference without p is" if judged else "They are"
        caption += f" {subject} from one seed, which cannot show how much the draw matters, so there is no verdict."
        caption += " Add seed=1,2,3." * (not claims)
    return caption


def scores_table(runs: Sequence[FinishedRun], keys: Sequence[str]) -> Table:
    rows = []
    for values, own in grouped(runs, keys).items():
        found = paired_estimate(pair_up(own, None, []))
        rows.append(
            [
                *(values or [own[0].result["choices"]["model"]]),
                score_name(own[0]),
                number(found.value if found else None),
                interval_text(found, task_named(own[0].result["choices"]["task"]).score_range[1]),
                number(mean_of(run.score("dev") for run in own)),
                str(len(own)),
                f"{mean_of(run.result['seconds'] for run in own):.1f}",
            ]
        )
    header = [*(keys or ["model"]), "metric", "score", "95% interval", "dev", "seeds", "seconds"]
    caption = "These intervals are for each score alone. They can overlap where the paired difference is clear."
    return Table(header, rows, len(header) - 5, caption if len(rows) > 1 else "", "Scores")
