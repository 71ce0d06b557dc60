"""Vectors for icons, from those of their words (Dudy and Bedrick 2018, section 3)."""

import functools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import Notice
from deeplo.core.vectors.table import Vectors
from deeplo.resources.icons import Icon, some_of


def icon_vectors(icons: Iterable[Icon], words: Vectors) -> dict[str, NDArray[np.float32]]:
    """Return each icon's vector, which is the mean of its terms. A term's vector is the mean of its words.

    Words without a vector are skipped, and an icon is left out if none of its words has one.
    """
    found = {}
    for icon in icons:
        terms = (list(filter(words.covers, term)) for term in icon.terms())
        if rows := [words.lookup(term).mean(axis=0) for term in terms if term]:
            found[icon.item] = np.mean(rows, axis=0)
    return found


@functools.lru_cache(maxsize=2)  # all folds use the same table
def with_icon_vectors(words: Vectors, icons: tuple[Icon, ...]) -> Vectors:
    """Return the table with a row added for each icon whose words have vectors. Existing rows are kept."""
    found = icon_vectors((icon for icon in icons if icon.item not in words.vocabulary()), words)
    return words.with_rows(list(found), np.reshape([*found.values()], (-1, words.dimension)).astype(np.float32))


def about_icon_vectors(icons: Sequence[Icon], vectors: Vectors) -> Iterator[Notice]:
    if lacking := [icon.name for icon in icons if icon.item not in vectors.vocabulary() and icon.terms()]:
        yield Notice(
            f"{len(lacking):,} of {len(icons):,} icons have no vector, since the table has none of their words: "
            f"{some_of(lacking)}. They are suggested only if the training text has them. Give them a common synonym."
        )
