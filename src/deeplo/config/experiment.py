"""An experiment's folder: its grids, the paper's figures and its claims, all as data."""

import csv
import importlib.resources
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

from deeplo.config.build import build
from deeplo.core.errors import InputError, nearest_choices, require
from deeplo.core.system.plugins import plugin_config_folders

SCORE = "score"
DEFAULT_SCALE = "quick"

Selection = Mapping[str, Any]
"""Picks runs by their dimensions: each key has a value, or a list of them."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The mean score of `runs`, less that of `against`, lies `above` and `below` the given bounds.

    `less_at` subtracts the same difference with those dimensions changed, as in "the gain shrinks with more data".
    On each side, `choose` names a dimension whose best value is picked on dev. For a `quantity` other than the
    score, which is another metric or a measure that runs emit, the interval covers the seeds alone.

    `source` is the section or table in which the paper makes the claim; a claim without one is our own. `paper` is
    the difference that the paper reports. `untestable` gives, for a scale, the reason why its runs cannot decide.
    """

    name: str
    source: str | None = None
    paper: float | None = None
    untestable: Mapping[str, str] = field(default_factory=dict)
    runs: Selection
    against: Selection | None = None
    above: float | None = None
    below: float | None = None
    less_at: Selection | None = None
    choose: str | None = None
    quantity: str = SCORE
    test: Literal["interval", "paired_t", "randomisation"] = "interval"

    def __post_init__(self) -> None:
        require(self.above is not None or self.below is not None, "A claim needs a bound: above, below, or both.")
        is_plain = (
            self.against and not self.less_at and self.quantity == SCORE and {self.above, self.below} == {0, None}
        )
        require(self.test != "randomisation" or is_plain, "Randomisation only tests a difference against 0.")


@dataclass(frozen=True, kw_only=True)
class TableSpec:
    """A table shows one `quantity`: `score`, another metric, a measure or, with `rows: label`, `label f1` etc.

    With `minus`, each cell is a difference from those runs; `error change` is that as a share of their errors. Where
    the rows are numbers, `plot` also draws each column as a line over them, on a `linear` or `log` axis. With
    `rows: step`, the quantity is CURVE/LINE of the runs' `Point` events. `rows: quantity` gives a row to each of
    `quantities`; its plot is the last of them over the first, with a line for each value of the first column.
    `transposed` swaps rows and columns. `shows` takes the place of all that: it names a `Listing`, a `Matrix`
    or `Confusions`, which is given as the first run has it.
    """

    title: str
    rows: str = ""
    columns: tuple[str, ...] = ()
    shows: str | None = None
    where: Selection = field(default_factory=dict)
    quantity: str = SCORE
    quantities: tuple[str, ...] = ()
    minus: Selection | None = None
    choose: str | None = None
    heat_map: bool = False
    transposed: bool = False
    plot: Literal["linear", "log"] | None = None

    def __post_init__(self) -> None:
        require(not (self.transposed and self.heat_map), "A heat map cannot be transposed.")
        require(not self.plot or len(self.quantities) != 1, "A plot of quantities needs two of them.")


@dataclass(frozen=True, kw_only=True)
class Scale:
    grids: tuple[Mapping[str, Any], ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""
    run_seconds: float | None = None
    """The mean time of a run on one CPU core, for a dry run's estimate until some runs have been timed."""


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """An experiment's `dimensions` tell its runs apart. Runs that agree on `paired_by` and the seed are paired.

    A value of a key in `bundles` stands for further settings. Runs in which two `distinct` keys agree are left out.
    The results of `page_scale` stand on the experiment's own page.
    """

    folder: Path
    title: str
    dimensions: tuple[str, ...]
    paired_by: tuple[str, ...]
    baseline: Selection
    settings: Mapping[str, Any] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)
    bundles: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)
    distinct: tuple[str, ...] = ()
    tables: tuple[TableSpec, ...] = ()
    claims: tuple[Claim, ...] = ()
    page_scale: str = DEFAULT_SCALE

    def results_folder(self, scale: str) -> Path:
        """Return where a scale's results are recorded. Each has a folder, so that recording one leaves the others."""
        return self.folder if scale == self.page_scale else self.folder / scale

    def paper_figures(self) -> list[dict[str, str]]:
        """Read the paper's figures. Each has a `quantity`, a `value`, and the dimensions that it applies to."""
        if not (path := self.folder / "paper.csv").exists():
            return []
        with path.open(encoding="utf-8", newline="") as file:
            return [{key: cell for key, cell in row.items() if cell} for row in csv.DictReader(file)]


def experiment_folders(config_dirs: Sequence[Path]) -> dict[str, Path]:
    roots = [
        Path(str(importlib.resources.files("deeplo.experiments"))),
        *(folder / "experiments" for folder in (*config_dirs, *plugin_config_folders())),
    ]
    return {file.parent.name: file.parent for root in roots for file in sorted(root.glob("*/experiment.yaml"))}


def load_experiment(name: str, config_dirs: Sequence[Path]) -> Experiment:
    folders = experiment_folders(config_dirs)
    if name not in folders:
        raise InputError(f"There is no experiment={name}. {nearest_choices(name, folders)}")
    node: dict[str, Any] = {"folder": str(folders[name])}
    for file in (folders[name] / "experiment.yaml", folders[name] / "claims.yaml"):
        try:
            node |= yaml.safe_load(file.read_bytes()) if file.exists() else {}
        except (yaml.YAMLError, TypeError, ValueError) as error:
            raise InputError(f"This is not a YAML mapping: {' '.join(str(error).split())}", file) from None
    # Settings are config for runs, with targets and references of their own, so they are not built here.
    raw = {key: node.pop(key, {}) for key in ("settings", "bundles", "scales")}
    try:
        scales = {name: Scale(**scale) for name, scale in raw.pop("scales").items()}
    except (TypeError, AttributeError):
        message = "Each of its scales needs grids, and may have settings, a note and run_seconds. Check their keys."
        raise InputError(message, folders[name] / "experiment.yaml") from None
    experiment = replace(build(node, "experiment", Experiment), scales=scales, **raw)
    for scale in (scale for claim in experiment.claims for scale in claim.untestable if scale not in scales):
        message = f"A claim is untestable at scale={scale}, which does not exist. {nearest_choices(scale, scales)}"
        raise InputError(message, folders[name] / "claims.yaml", key="untestable")
    return experiment
