"""Tables about the claims that have no verdict: what the runs do show, and what it would take to decide."""

import math
from collections.abc import Callable, Sequence

from deeplo.config.experiment import Claim
from deeplo.report.tables import UNDEFINED, Table
from deeplo.stats.claims import missed_bound
from deeplo.stats.intervals import POWER
from deeplo.stats.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTABLE, Finding, Size


def open_claims(claims: Sequence[Claim], scale: str, findings: Sequence[Finding]) -> list[Table]:
    pairs = list(zip(claims, findings, strict=True))
    unclear = Table(
        ["claim", "leans to", "the paper's figure", "runs made", "runs to settle it"],
        [
            [claim.name, *_outlook(claim, finding), _size_text(finding.size), _size_text(finding.to_settle, _roughly)]
            for claim, finding in pairs
            if finding.verdict == UNCLEAR
        ],
        3,
        f"That many runs have an {POWER:.0%} chance of a verdict, if the difference and its spread stay as measured. "
        "Where more test data is asked for, no number of runs on the present data has that chance.",
        "What would settle the unclear claims",
    )
    untestable = Table(
        ["claim", "reason"],
        [[claim.name, claim.untestable[scale]] for claim, finding in pairs if finding.verdict == UNTESTABLE],
        2,
        title="Why some claims cannot be tested here",
    )
    return [table for table in (unclear, untestable) if table.rows]


def _outlook(claim: Claim, finding: Finding) -> list[str]:
    """Give the verdict that the estimate points to, and say whether the interval leaves room for the paper's figure."""
    if (found := finding.estimate) is None:
        return [UNDEFINED, UNDEFINED]
    low, high = found.interval()
    paper = UNDEFINED if claim.paper is None else "possible" if low <= claim.paper <= high else "ruled out"
    return [HOLDS if missed_bound(claim, found.value) is None else FAILS, paper]


def _size_text(size: Size | None, count: Callable[[int], int] = int) -> str:
    if size is None:
        return UNDEFINED
    text = f"{count(size.runs):,} ({count(size.seeds):,} seed{'s' * (size.seeds > 1)})"
    return text + f", on {count(size.test_data):,} times the test data" * (size.test_data > 1)


def _roughly(count: int) -> int:
    """Round up to two significant digits, which is more than a plan from a few seeds can promise."""
    unit: int = 10 ** max(len(str(count)) - 2, 0)
    return math.ceil(count / unit) * unit
