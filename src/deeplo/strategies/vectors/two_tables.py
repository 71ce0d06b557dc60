"""The base of the strategies that combine generic word vectors with vectors learnt from the domain's text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from deeplo.core.errors import Notice, require
from deeplo.core.events import Measure, Progress
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.task import Task
from deeplo.core.vectors.mixed import MixedVectors, Rows, View
from deeplo.core.vectors.table import Vectors, typical_length
from deeplo.strategies.vectors.adapted_vectors import check_adapting, fit_on_adapted
from deeplo.vectors.corpus import word_counts
from deeplo.vectors.source import VectorSource
from deeplo.vectors.tables import TYPICAL_LENGTH

if TYPE_CHECKING:
    from deeplo.vectors.analysis.labelled_sums import LabelledSums

T = TypeVar("T")
_FEWEST_SHARED_WORDS = 3


class Tables(NamedTuple):
    """`words` are those of the domain's text as written, the commonest first. Both tables have the `shared` ones."""

    domain: Vectors
    generic: Vectors
    words: tuple[str, ...]
    shared: tuple[str, ...]


class Combination(NamedTuple):
    """One way to mix the tables. `rows` [words, dimension] may be cut to any of `dimensions`."""

    settings: Mapping[str, float]
    views: Sequence[View]
    shares: Sequence[float]
    rows: Rows
    dimensions: Sequence[int]


class _State(NamedTuple):
    vectors: Vectors
    inner: Any


@dataclass(frozen=True, kw_only=True)
class TwoTables(ABC):
    """Combines two tables. If a setting lists several values, each fit picks one by the training labels."""

    libraries: ClassVar[tuple[str, ...]] = ("scipy.linalg", "scipy.spatial", "scipy.sparse")

    inner: Learner
    domain: VectorSource

    @property
    @abstractmethod
    def needs_classes(self) -> bool:
        """Whether any setting has to be chosen by the labels."""

    @abstractmethod
    def candidates(self, tables: Tables, sums: LabelledSums | None) -> Iterator[Combination]: ...

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if isinstance(offers := check_adapting(self.inner, task, have), Refusal):
            return offers
        if not self.domain:
            return Refusal("needs domain vectors: set strategy.domain to lsa or word2vec")
        if self.needs_classes and task.kind not in ("classification", "tagging"):
            return Refusal(
                f"chooses from lists by the classes, which {task.name} lacks. Give one number to each of "
                "strategy.dimension, strategy.alpha and, for cca, strategy.regularization"
            )
        return self.domain.check(task, have) or offers

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        assert data.vectors is not None
        # A model that continues training has to keep the table that it began with.
        continues = start is not None and start.state.inner is not None
        vectors = start.state.vectors if start and continues else self._combined(data.vectors, data, context)
        earlier = start and replace(start, state=start.state.inner)
        fit = fit_on_adapted(self.inner, data, vectors, context, earlier)
        return replace(fit, state=_State(vectors, fit.state))

    def _combined(self, generic: Vectors, data: Data, context: Context) -> Vectors:
        from deeplo.vectors.analysis.labelled_sums import LabelledSums

        domain, counts = self.domain.vectors(data, context), word_counts(data)
        words = tuple(counts)
        _warn_if_foreign(generic, counts, context)
        context.emit(Progress("combining vectors", 0))
        tables = Tables(domain, generic, words, _shared(words, domain, generic))
        sums = LabelledSums(data.main, words) if self.needs_classes else None
        _, dimension, best = min(_options(self.candidates(tables, sums), sums), key=lambda option: option[0])
        for name, value in {"shared words": len(tables.shared), "dimension": dimension, **best.settings}.items():
            context.emit(Measure(name, value))
        rows = best.rows[:, :dimension]
        factor = TYPICAL_LENGTH / typical_length(rows)
        return MixedVectors(words, rows * factor, [view.leading(dimension, factor) for view in best.views], best.shares)


def several(setting: T | tuple[T, ...]) -> tuple[T, ...]:
    return setting if isinstance(setting, tuple) else (setting,)


def require_some(**settings: object) -> None:
    for name, setting in settings.items():
        require(setting != (), f"{name} is an empty list. Give a number, or several to choose from.")


def _options(candidates: Iterator[Combination], sums: LabelledSums | None) -> Iterator[tuple[float, int, Combination]]:
    """Yield (held-out error, dimension, combination) for each combination at each of its dimensions."""
    for each in candidates:
        dimensions = sorted({min(wanted, each.rows.shape[1]) for wanted in each.dimensions})
        errors = [0.0] if sums is None else sums.held_out_errors(each.rows, dimensions)
        yield from zip(errors, dimensions, repeat(each))


def _warn_if_foreign(generic: Vectors, counts: Mapping[str, int], context: Context) -> None:
    """Warn if most words have no generic vector. Digits and punctuation are ignored, since any table has them."""
    spelt = {word: count for word, count in counts.items() if any(map(str.isalpha, word))}
    if sum(count for word, count in spelt.items() if generic.covers(word)) < sum(spelt.values()) / 2:
        context.emit(
            Notice("Most words of your text have no generic vector. Check that embeddings= fits the language.")
        )


def _shared(words: Sequence[str], domain: Vectors, generic: Vectors) -> tuple[str, ...]:
    """Return the words that both tables cover. Of those that differ only in case, the commonest is kept."""
    spellings: dict[str, str] = {}
    for word in words:
        if domain.covers(word) and generic.covers(word):
            spellings.setdefault(word.lower(), word)
    require(
        len(spellings) >= _FEWEST_SHARED_WORDS,
        f"Only {len(spellings)} of the {len(words):,} words of your text have both a generic and a domain vector. "
        "Check that embeddings= fits the language, and that the text is split into words.",
    )
    return tuple(spellings.values())
