"""Generic and domain vectors side by side, as they are or reduced by SVD (Yin and Schütze 2016)."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from deeplo.core.errors import require, require_at_least
from deeplo.core.vectors.mixed import Kernel, View
from deeplo.strategies.vectors.two_tables import Combination, Tables, TwoTables, require_some, several

if TYPE_CHECKING:
    from deeplo.vectors.analysis.labelled_sums import LabelledSums


@dataclass(frozen=True, kw_only=True)
class Concatenate(TwoTables):
    """w = [α w_domain; (1 - α) w_generic] V, where V holds the first `dimension` right singular vectors of those rows.

    Without a `dimension` there is no V. An `alpha` of 0 or 1 leaves one table, so that it can be reduced alone.
    """

    dimension: int | tuple[int, ...] | None = None
    alpha: float | tuple[float, ...] = (0.1, 0.25, 0.5)

    def __post_init__(self) -> None:
        require_some(dimension=self.dimension, alpha=self.alpha)
        require_at_least(1, dimension=None if self.dimension is None else min(several(self.dimension)))
        require(
            all(0 <= alpha <= 1 for alpha in several(self.alpha)),
            f"alpha must be from 0 to 1, not {self.alpha}.",
            key="alpha",
        )

    @property
    def needs_classes(self) -> bool:
        return len(several(self.dimension)) > 1 or len(several(self.alpha)) > 1

    def candidates(self, tables: Tables, sums: LabelledSums | None) -> Iterator[Combination]:
        dimensions = None if self.dimension is None else several(self.dimension)
        return iter(_concatenated(tables, several(self.alpha), dimensions))


@functools.lru_cache(maxsize=1)  # it uses no labels, so rounds and transductive folds share the result
def _concatenated(tables: Tables, alphas: tuple[float, ...], dimensions: tuple[int, ...] | None) -> list[Combination]:
    both = (tables.domain, tables.generic)
    joined = np.hstack([table.lookup(tables.words) for table in both])
    candidates = []
    for alpha in alphas:
        scales = np.repeat([alpha, 1 - alpha], [table.dimension for table in both])
        weights = np.diag(scales)[:, scales > 0]
        if dimensions is not None:
            weighted = joined @ weights
            weights = weights @ np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, : max(dimensions)]
        views = [
            View(table, Kernel.identity(table.dimension), np.zeros(table.dimension), own)
            for table, own in zip(both, np.split(weights, [tables.domain.dimension]), strict=True)
        ]
        rows = (joined @ weights).astype(np.float32)
        candidates.append(Combination({"alpha": alpha}, views, (1, 1), rows, dimensions or [rows.shape[1]]))
    return candidates
