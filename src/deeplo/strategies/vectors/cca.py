"""Domain-adapted word vectors by canonical correlation analysis (Sarma et al. 2018)."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from deeplo.core.errors import require, require_at_least
from deeplo.core.vectors.mixed import Kernel, Rows, View, mixed
from deeplo.strategies.vectors.two_tables import Combination, Tables, TwoTables, require_some, several

if TYPE_CHECKING:
    from deeplo.vectors.analysis.labelled_sums import LabelledSums


@dataclass(frozen=True, kw_only=True)
class Cca(TwoTables):
    """w = α f(w_domain) + (1 - α) g(w_generic), where f and g are the canonical projections of the two tables.

    `alpha="variance"` picks the α that minimises the variance within classes. The Gaussian kernel is exact for up to
    `landmarks` shared words; beyond that, it is approximated from the commonest words.
    """

    kernel: Literal["gaussian", "linear"] = "gaussian"
    dimension: int | tuple[int, ...] = (25, 50, 100, 200, 300)
    regularization: float | tuple[float, ...] = (0.001, 0.01, 1.0)
    alpha: float | tuple[float, ...] | Literal["variance"] = 0.5
    landmarks: int = 1000

    def __post_init__(self) -> None:
        require_some(dimension=self.dimension, regularization=self.regularization, alpha=self.alpha)
        require_at_least(1, dimension=min(several(self.dimension)), landmarks=self.landmarks)
        require_at_least(0, regularization=min(several(self.regularization)))
        is_share = self.alpha == "variance" or all(0 <= alpha <= 1 for alpha in several(self.alpha))
        require(is_share, f"alpha must be from 0 to 1, or variance, not {self.alpha}.", key="alpha")

    @property
    def needs_classes(self) -> bool:
        settings = (self.dimension, self.regularization, self.alpha)
        return self.alpha == "variance" or any(len(several(each)) > 1 for each in settings)

    def candidates(self, tables: Tables, sums: LabelledSums | None) -> Iterator[Combination]:
        dimensions, strengths = several(self.dimension), several(self.regularization)
        landmarks = self.landmarks if self.kernel == "gaussian" else None
        projections = _projected(tables, landmarks, strengths, max(dimensions))
        for strength, (views, (domain, generic)) in zip(strengths, projections, strict=True):
            if self.alpha == "variance":
                assert sums is not None
                alphas: tuple[float, ...] = (
                    sums.tightest_share(mixed(domain, generic, (1, 0)), mixed(domain, generic, (0, 1))),
                )
            else:
                alphas = several(self.alpha)
            for alpha in alphas:
                settings, shares = {"cca regularization": strength, "alpha": alpha}, (alpha, 1 - alpha)
                yield Combination(settings, views, shares, mixed(domain, generic, shares), dimensions)


@functools.lru_cache(maxsize=1)  # it uses no labels, so rounds and transductive folds share the result
def _projected(
    tables: Tables, landmarks: int | None, strengths: tuple[float, ...], dimension: int
) -> list[tuple[list[View], list[Rows]]]:
    """Return, for each regularization strength, both projections and their rows for the domain's words."""
    from deeplo.vectors.analysis.canonical import CanonicalCorrelation, gaussian_kernel

    both = (tables.domain, tables.generic)
    kernels = [
        Kernel.identity(table.dimension) if landmarks is None else gaussian_kernel(table, tables.shared, landmarks)
        for table in both
    ]
    analysis = CanonicalCorrelation(both, kernels, tables.shared)
    found = (analysis.views(strength, dimension) for strength in strengths)
    return [(views, [view.lookup(tables.words) for view in views]) for views in found]
