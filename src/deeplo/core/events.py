"""The events that a learner passes to `context.emit` while it fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from deeplo.core.errors import Notice
from deeplo.core.examples import Example
from deeplo.core.model import Model

ONE_OFF_SECONDS = "one-off seconds"
"""The name of a `Measure` of time spent on cached work, such as encoding, which later fits will not repeat."""


@dataclass(frozen=True)
class Progress:
    """Shows on screen that `done` of at most `total` steps of a `stage` are finished. It is not stored.

    >>> event = Progress("epoch", done=3, total=20)
    """

    stage: str
    done: int
    total: int | None = None


@dataclass(frozen=True)
class Point:
    """One `step` of a named `curve`, with `values` by the name of their line. It is stored with the run.

    >>> event = Point("loss", step=3, values={"main": 0.41})
    """

    curve: str
    step: int
    values: Mapping[str, float | None]


@dataclass(frozen=True)
class Measure:
    """A number about a fit. The report gives the mean of its `value` over seeds, under its `name`.

    >>> event = Measure("share of the pool accepted", 0.25)
    """

    name: str
    value: float


@dataclass(frozen=True)
class Matrix:
    """Numbers about a fit, `values[row][column]`, which the report draws as a heat map with these names.

    >>> event = Matrix("noise", rows=["O", "PER"], columns=["O", "PER"], values=[[0.9, 0.1], [0.4, 0.6]])
    """

    name: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Listing:
    """A table about a fit, with a `header` over `rows` of text or numbers. The report shows the first seed's.

    >>> event = Listing("Rules", header=["from", "to", "count"], rows=[["vv", "w", 12]], caption="The commonest.")
    """

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    caption: str = ""
    pictures: Mapping[str, str] = field(default_factory=dict)
    """Maps a cell's text to the emoji, or the image as a data URI, that the page shows above it."""


@dataclass(frozen=True)
class Round:
    """The `model` at the end of round `number`. The runner scores it, so a strategy needs no test set for curves.

    `accepted` are the examples of the pool that it was trained on, with the labels that the strategy gave them. The
    report describes those, beside the round's `measures`.

    >>> def report(context, number, fit):
    ...     context.emit(Round(number, fit.model, measures={"threshold": 0.9}))
    """

    number: int
    model: Model
    query: str | None = None
    """How its labels were chosen, if an annotator was asked. The report sets each query against `random`."""
    accepted: Sequence[Example] | None = None
    measures: Mapping[str, float | None] = field(default_factory=dict)


Event = Progress | Point | Measure | Matrix | Listing | Round | Notice
