"""What a comparison found, in a form that its study stores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from deeplo.compare.choice import Interval
from deeplo.compare.curve import Curve
from deeplo.compare.search_space import Combination
from deeplo.stats.intervals import LEVEL, Estimate
from deeplo.stats.verdicts import CANNOT_TELL, Finding
from deeplo.store.formats import restored

# A candidate's state is its place in the ranking, or the reason that it was stopped.
WINNER = "winner"
IN_DOUBT = "in doubt"
DROPPED = "dropped"
OUT_OF_TIME = "out of time"
FAILED = "failed"
REFIT_FAILED = "refit failed"
_STORED_KEYS = {"degrees_of_freedom": "freedom"}


@dataclass(frozen=True)
class Row:
    """One candidate in the ranking. `choices` has an item for each ensemble member; `seconds` is for one fit."""

    name: str
    choices: Sequence[Mapping[str, str]]
    state: str
    score: float | None
    folds: int
    seconds: float | None
    leads_on_too_few: bool = False  # it is ahead of the winner on its folds, but has too few of them to win

    @property
    def members(self) -> list[str]:
        return [str(Combination(**choices)) for choices in self.choices]


@dataclass(frozen=True)
class Verdict:
    """One candidate against its reference. With too few shared `folds`, the finding has no estimate."""

    name: str
    against: str
    difference: float | None
    finding: Finding
    folds: int
    extra_seconds: float


@dataclass(frozen=True)
class Answer:
    """A comparison's result. `rows` begin with the winner; `best` names its refit, and `expected` is its score."""

    metric: str
    labels: Mapping[str, int]
    folds: int
    rows: Sequence[Row]
    verdicts: Sequence[Verdict]
    is_too_few: bool
    beats_trivial: bool | None
    ending: Literal["settled", "budget", "interrupted"]
    budget: float
    seconds: float = 0.0
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    expected: Interval | None = None
    curve: Curve | None = None
    best: str | None = None
    test: Literal["jackknife", "corrected t"] = "corrected t"  # the default is for studies that stored none
    default: str | None = None  # the task's default model, if it was among the candidates that could win

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda items: {_STORED_KEYS.get(key, key): value for key, value in items})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        # Format 1 at first stored no level. Its intervals get that of its plain Holm correction, to match the verdicts.
        undecided = sum(record["finding"]["verdict"] == CANNOT_TELL for record in stored["verdicts"])
        level = {"level": LEVEL / max(undecided, 1)}

        def verdict(record: dict[str, Any]) -> Verdict:
            finding, found = record["finding"], record["finding"]["estimate"]
            estimate = found and restored(Estimate, level | found | {"degrees_of_freedom": found["freedom"]})
            return restored(Verdict, record | {"finding": restored(Finding, finding | {"estimate": estimate})})

        curve, expected = stored["curve"], stored["expected"]
        nested = {
            "rows": [restored(Row, row) for row in stored["rows"]],
            "verdicts": list(map(verdict, stored["verdicts"])),
            "expected": expected and restored(Interval, expected),
            "curve": curve and restored(Curve, curve),
        }
        return restored(cls, {**stored, **nested})
