"""What a comparison found, in a form that its study stores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from deeplo.compare.choice import Interval
from deeplo.compare.curve import Curve
from deeplo.compare.search_space import Combination
from deeplo.stats.intervals import Estimate
from deeplo.stats.verdicts import Finding
from deeplo.store.formats import restored

# The states of a candidate: how it stands, or else why it was stopped.
WINNER = "winner"
IN_DOUBT = "in doubt"
DROPPED = "dropped"
OUT_OF_TIME = "out of time"
FAILED = "failed"
REFIT_FAILED = "refit failed"
_STORED_KEYS = {"degrees_of_freedom": "freedom"}


@dataclass(frozen=True)
class Row:
    """A candidate. `choices` has those of each member, so several for an ensemble; `seconds` is for one fit."""

    name: str
    choices: Sequence[Mapping[str, str]]
    state: str
    score: float | None
    folds: int
    seconds: float | None
    leads_on_too_few: bool = False
    """It is ahead of the winner on the folds that it has, which are too few for it to win."""

    @property
    def members(self) -> list[str]:
        return [str(Combination(**each)) for each in self.choices]


@dataclass(frozen=True)
class Verdict:
    """On too few shared `folds` for an interval there is a `difference`, but its finding has no estimate."""

    name: str
    against: str
    difference: float | None
    finding: Finding
    folds: int
    extra_seconds: float


@dataclass(frozen=True)
class Answer:
    """`rows` begin with the winner. `best` is the folder name of its refit, and `expected` its corrected score."""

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

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda items: {_STORED_KEYS.get(key, key): value for key, value in items})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        def verdict(each: dict[str, Any]) -> Verdict:
            found = each["finding"]["estimate"]
            estimate = found and restored(Estimate, found | {"degrees_of_freedom": found["freedom"]})
            return restored(Verdict, each | {"finding": restored(Finding, each["finding"] | {"estimate": estimate})})

        curve, expected = stored["curve"], stored["expected"]
        nested = {
            "rows": [restored(Row, each) for each in stored["rows"]],
            "verdicts": list(map(verdict, stored["verdicts"])),
            "expected": expected and restored(Interval, expected),
            "curve": curve and restored(Curve, curve),
        }
        return restored(cls, {**stored, **nested})
