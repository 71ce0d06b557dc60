"""A log-linear choice among options, with a weight for every pairing of an option's trait and a context.

score(option) = Σ w[name]·value over its values + Σ w[trait, context]·strength over its traits and the contexts.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.models.transduction.conditional_logit import fit_conditional_logit


class Option(NamedTuple):
    values: Mapping[str, float]
    traits: frozenset[str] = frozenset()


class Choice(NamedTuple):
    options: Sequence[Option]
    contexts: Mapping[str, float]


@lru_cache(1 << 18)
def _code(name: str) -> int:
    return zlib.crc32(name.encode(errors="surrogatepass")) >> 1


class _Design:
    """The features of many choices. An option is a sum of parts: its values, and each of its traits in context.

    Options share most of their traits, so this is several times smaller than a row for each option.
    """

    def __init__(self, choices: Iterable[Choice]) -> None:
        from scipy.sparse import csr_array

        codes: list[NDArray[np.int64]] = [np.zeros(0, np.int64)]
        values: list[NDArray[np.float32]] = [np.zeros(0, np.float32)]
        lengths: list[int] = []
        members: list[int] = []
        ends, self.sizes = [0], list[int]()
        for options, contexts in choices:
            self.sizes.append(len(options))
            sets = [option.traits for option in options if option.traits] or [frozenset()]
            telling = sorted(frozenset.union(*sets) - frozenset.intersection(*sets))
            part_of = {trait: len(lengths) + number for number, trait in enumerate(telling)}
            if telling:
                traits = np.array([_code(trait) for trait in telling]) << 31
                codes.append((traits[:, None] + [_code(name) for name in contexts]).ravel())
                values.append(np.tile(np.array(list(contexts.values()), np.float32), len(telling)))
                lengths += [len(contexts)] * len(telling)
            codes.append(np.array([_code(name) for option in options for name in option.values], np.int64))
            values.append(np.array([value for option in options for value in option.values.values()], np.float32))
            for option in options:
                members += [*sorted(part_of[trait] for trait in option.traits if trait in part_of), len(lengths)]
                ends.append(len(members))
                lengths.append(len(option.values))
        self.codes, self._values = np.concatenate(codes), np.concatenate(values)
        self.part_of = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.parts = csr_array((np.ones(len(members)), members, ends), (len(ends) - 1, len(lengths)))

    def features(self, known: NDArray[np.int64]) -> Any:
        """A sparse matrix [parts, known codes]."""
        from scipy.sparse import csr_array

        columns = np.searchsorted(known, self.codes).clip(max=len(known) - 1)
        kept = known[columns] == self.codes
        ends = np.cumsum(np.bincount(self.part_of[kept] + 1, minlength=self.parts.shape[1] + 1))
        matrix = (self._values[kept].astype(float), columns[kept].astype(np.int32), ends.astype(np.int32))
        return csr_array(matrix, (self.parts.shape[1], len(known)))


@dataclass(frozen=True)
class Chooser:
    codes: NDArray[np.int64]
    """The sorted hashes of the features."""
    weights: NDArray[np.float64]

    @classmethod
    def fit(cls, choices: Iterable[Choice], chosen: Sequence[int], prior: Mapping[str, float], l2: float) -> Self:
        """Learn from the option that was right in each choice. The weights shrink towards `prior`.

        `chosen` is read after `choices`, so a generator of the one may fill the other.
        """
        design = _Design(choices)
        sizes = np.array(design.sizes, int)
        is_right = np.asarray(design.parts[np.cumsum(sizes) - sizes + np.array(chosen, int)].sum(0)) > 0
        # As usual in CRFs, a pairing gets a weight only if some right option has it.
        wanted = design.codes[is_right[design.part_of] | (design.codes < 1 << 31)]
        named = np.array([_code(name) for name in prior])
        codes = np.unique(np.concatenate([wanted, named]))
        start = np.zeros(len(codes))
        start[np.searchsorted(codes, named)] = list(prior.values())
        weights = fit_conditional_logit(design.features(codes), design.sizes, chosen, start, l2, 60, design.parts)
        return cls(codes, weights)

    def probabilities(self, choices: Iterable[Choice]) -> list[NDArray[np.float64]]:
        """For each choice, the probability of each of its options."""
        design = _Design(choices)
        if not design.sizes:
            return []
        scores = design.parts @ (design.features(self.codes) @ self.weights)
        shares = [np.exp(own - own.max()) for own in np.split(scores, np.cumsum(design.sizes)[:-1])]
        return [own / own.sum() for own in shares]
