"""What a learner tells the runner while it fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from deeplo.core.errors import Notice
from deeplo.core.examples import Example
from deeplo.core.model import Model


@dataclass(frozen=True)
class Progress:
    """For the screen only: `done` of at most `total` steps of a stage."""

    stage: str
    done: int
    total: int | None = None


@dataclass(frozen=True)
class Point:
    """One step of a named curve, such as an epoch's loss. It is stored with the run."""

    curve: str
    step: int
    values: Mapping[str, float | None]


@dataclass(frozen=True)
class Measure:
    """A named number about a fit. The report gives its mean over seeds."""

    name: str
    value: float


@dataclass(frozen=True)
class Matrix:
    """A named table of numbers about a fit, `values[row][column]`. The report draws it as a heat map."""

    name: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Listing:
    """A named table about a fit, whose cells are text or numbers. The report shows the first seed's as it is."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    caption: str = ""
    pictures: Mapping[str, str] = field(default_factory=dict)
    """For the page to show above the cells with these texts: each an image as a data URI, or an emoji."""


@dataclass(frozen=True)
class Round:
    """The model that a round ended with. The runner scores it, so a strategy gets curves without the test set.

    `accepted` are the examples of the pool that it was trained on, with the labels that the strategy gave them. The
    report describes those, beside the round's `measures`.
    """

    number: int
    model: Model
    query: str | None = None
    """How its labels were chosen, if an annotator was asked. The report sets each query against `random`."""
    accepted: Sequence[Example] | None = None
    measures: Mapping[str, float | None] = field(default_factory=dict)


Event = Progress | Point | Measure | Matrix | Listing | Round | Notice
