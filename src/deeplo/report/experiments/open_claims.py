"""Tables about the claims that have no verdict: what the runs do show, and what it would take to decide."""

from collections.abc import Sequence

from deeplo.config.experiment import Claim
from deeplo.report.findings import interval_text
from deeplo.report.tables import UNDEFINED, Table
from deeplo.stats.intervals import POWER
from deeplo.stats.verdicts import UNCLEAR, UNTESTABLE, Finding


def open_claims(claims: Sequence[Claim], scale: str, findings: Sequence[Finding]) -> list[Table]:
    pairs = list(zip(claims, findings, strict=True))
    unclear = Table(
        ["claim", "it needs", "the runs allow", "runs made", "runs to settle it"],
        [
            [claim.name, _bounds(claim), interval_text(finding.estimate), *_runs(finding)]
            for claim, finding in pairs
            if finding.verdict == UNCLEAR
        ],
        2,
        f"That many runs have an {POWER:.0%} chance of a verdict, if the difference and its spread stay as measured.",
        "What would settle the unclear claims",
    )
    untestable = Table(
        ["claim", "reason"],
        [[claim.name, claim.untestable[scale]] for claim, finding in pairs if finding.verdict == UNTESTABLE],
        2,
        title="Why some claims cannot be tested here",
    )
    return [table for table in (unclear, untestable) if table.rows]


def _bounds(claim: Claim) -> str:
    sides = (("above", claim.above), ("below", claim.below))
    return " and ".join(f"{side} {bound:g}" for side, bound in sides if bound is not None)


def _runs(finding: Finding) -> list[str]:
    made = f"{finding.size.runs:,}" if finding.size else UNDEFINED
    if (needed := finding.to_settle) is None:
        return [made, UNDEFINED]
    return [made, f"{needed.runs:,}" + f", on {needed.test_data:,} times the test data" * (needed.test_data > 1)]
