"""Findings, Holm's correction of them, and the verdicts on a sweep's comparisons."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from deeplo.config.experiment import SCORE
from deeplo.stats.differences import pair_up, paired_estimate
from deeplo.stats.intervals import LEVEL, Estimate, holm, holm_levels
from deeplo.store.finished import FinishedRun, grouped
from deeplo.store.runs import Result

HELPS, HURTS, CANNOT_TELL = "helps", "hurts", "cannot tell"
HOLDS, FAILS, UNCLEAR, NOT_RUN = "holds", "fails", "unclear", "not run"
UNTESTABLE = "cannot be tested here"

# What a technique may draw on. Other keys under `dataset` change what is scored, or on how many labels.
_RESOURCES = tuple(
    f"dataset.{name}"
    for name in (
        "unlabelled",
        "auxiliary",
        "target_text",
        "parallel",
        "synthetic",
        "images",
        "noisy",
        "gazetteer",
        "feedback",
        "dictionary",
        "transductive",
        "train_on_dev",
    )
)


@dataclass(frozen=True)
class Size:
    """How large a comparison is: its seeds, its runs over all seeds, and its test data as a multiple of today's."""

    seeds: int
    runs: int
    test_data: int = 1


@dataclass(frozen=True)
class Finding:
    """`p_value` is for the side that the estimate leans to; in a study's findings it is Holm's adjusted one.

    A claim's finding has the `size` that was run. An unclear one also has the size that it would take `to_settle` it.
    """

    name: str
    verdict: str
    estimate: Estimate | None = None
    p_value: float | None = None
    datasets: int = 0
    quantity: str = SCORE
    size: Size | None = None
    to_settle: Size | None = None


def is_about_data(key: str) -> bool:
    return key in ("task", "dataset") or (key.startswith(("task.", "dataset.")) and not key.startswith(_RESOURCES))


def swept_keys(results: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(key for result in results for key in result["axes"] if key != "seed"))


def label(axes: Mapping[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in axes.items() if value)


Cell = tuple[tuple[str, ...], tuple[str, ...]]
"""A sweep's values of the keys about data, and of those about techniques."""


def sweep_findings(results: Sequence[Result], runs: Sequence[FinishedRun]) -> dict[Cell, Finding]:
    """On each dataset of a sweep, test every technique against its reference. One seed gives no interval or verdict."""
    keys = swept_keys(results)
    data_keys, technique_keys = [k for k in keys if is_about_data(k)], [k for k in keys if not is_about_data(k)]
    references, findings = references_of(results, technique_keys), {}
    for data, on_data in grouped(runs, data_keys).items():
        techniques = grouped(on_data, technique_keys)
        where = f", on {label(dict(zip(data_keys, data, strict=True)))}" if data_keys else ""
        for technique in filter(references.__contains__, techniques):
            own, reference = techniques[technique], references[technique]
            changed = {k: old for k, new, old in zip(technique_keys, technique, reference, strict=True) if new != old}
            name = f"{label(dict(zip(technique_keys, technique, strict=True)))} against {label(changed)}{where}"
            if (found := paired_estimate(pair_up(own, techniques.get(reference, []), []))) is None:
                finding = Finding(name, CANNOT_TELL)
            elif not found.covers_draw:
                finding = Finding(name, CANNOT_TELL, replace(found, error=math.inf), None, 1)
            else:
                finding = Finding(name, HELPS if own[0].sign * found.value > 0 else HURTS, found, found.p_value(), 1)
            findings[data, technique] = finding
    return dict(zip(findings, decided(list(findings.values()), [1.0] * len(findings)), strict=True))


def decided(findings: Sequence[Finding], weights: Sequence[float], undecided: str = CANNOT_TELL) -> list[Finding]:
    """Apply Holm's correction to the findings that have a p-value, and widen their intervals to match.

    Afterwards a finding keeps its verdict exactly if its interval excludes the value that it was tested against.
    """
    tested = {index: p_value for index, finding in enumerate(findings) if (p_value := finding.p_value) is not None}
    shares = [weights[index] for index in tested]
    adjusted, judged = holm(list(tested.values()), shares), list(findings)
    for index, p_value, level in zip(tested, adjusted, holm_levels(adjusted, shares), strict=True):
        finding, found = findings[index], findings[index].estimate
        verdict = finding.verdict if p_value < LEVEL else undecided
        judged[index] = replace(
            finding, verdict=verdict, p_value=p_value, estimate=found and replace(found, level=level)
        )
    return judged


def references_of(results: Sequence[Result], keys: Sequence[str]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Map each technique, as its values of `keys`, to the earliest that shares most of its first values.

    With `model=a,b strategy=x,y`, that sets b against a under x, and y against x for each model.
    """
    techniques = (tuple(result["axes"].get(key, "") for key in keys) for result in results)
    earliest_by_start: dict[tuple[str, ...], tuple[str, ...]] = {}
    references = {}
    for technique in dict.fromkeys(techniques):
        for length in range(len(technique)):
            if (earliest := earliest_by_start.setdefault(technique[:length], technique)) != technique:
                references[technique] = earliest
    return references
