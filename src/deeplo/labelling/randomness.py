"""Whether labelled rows can pass for a random sample, and which rows then make up that sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from deeplo.core.errors import quoted
from deeplo.core.examples import Example, Text, as_string
from deeplo.core.labels.scaling import Array
from deeplo.stats.shares import Mask

_LEVEL = 0.0002  # of each of seven kinds of test, so that a random sample is refused about once in a thousand
_WORD = re.compile(r"[#@]?\w+")

Item = TypeVar("Item")


def difference_in_texts(rows: Sequence[Example], own: Mask, rest: Mask, groups: Sequence[str] | None) -> str | None:
    """Say how the rows marked `own` plainly differ from the `rest`: in their groups, their length or their words."""
    texts = [as_string(row.input) for row in rows]
    if groups and (found := _uneven(lambda row: [groups[row]], own, rest)):
        return f"{found[1]:.0%} of them are in the group {quoted(found[0])}, against {found[2]:.0%} of the rest"
    lengths = np.array([len(text) for text in texts], float)
    if _is_shifted(lengths[:, None], own, rest) is not None:
        return f"they typically have {np.median(lengths[own]):,.0f} characters, against {np.median(lengths[rest]):,.0f}"
    if found := _uneven(lambda row: set(_WORD.findall(texts[row].casefold())), own, rest):
        return f"{found[1]:.0%} of them have the word {quoted(found[0])}, against {found[2]:.0%} of the rest"
    return None


def difference_in_predictions(names: Sequence[str], chances: Array, own: Mask, rest: Mask) -> str | None:
    """Say how cross-fitted `chances`, [rows, names], plainly differ between the rows marked `own` and the `rest`."""
    if (column := _is_shifted(chances, own, rest)) is not None:
        side = "more" if chances[own, column].mean() > chances[rest, column].mean() else "less"
        return f"they look {side} like {quoted(names[column])} than the rest do"
    if _is_shifted(chances.max(axis=1, keepdims=True), own, rest) is not None:
        return "a model finds them harder or easier than the rest"
    return None


def difference_in_places(rows: Sequence[Example], own: Mask, rest: Mask) -> str | None:
    """Say whether the rows marked `own` keep to a part of their file, by the Kolmogorov-Smirnov test.

    Texts rarely show that a file is in order of time or of source, yet the labels often change with both.
    """
    from scipy.stats import ks_2samp

    files = {rows[row].file for row in np.flatnonzero(own).tolist()}
    others = [row for row in np.flatnonzero(rest).tolist() if rows[row].file in files]
    if others and ks_2samp(np.flatnonzero(own), others, method="asymp").pvalue < _LEVEL:
        return "they stand together in the file"
    return None


def difference_in_columns(columns: Mapping[str, Sequence[str]], own: Mask, rest: Mask) -> str | None:
    """Say how the rows marked `own` plainly differ from the `rest` in one of the table's other columns.

    A column that is mostly empty on either side, such as the annotator's notes, says nothing about the texts.
    """
    filled = {name: np.array([bool(cell) for cell in cells]) for name, cells in columns.items()}
    names = [name for name, has in filled.items() if min(has[own].mean(), has[rest].mean()) > 0.5]
    if found := _uneven(lambda row: [(name, columns[name][row]) for name in names], own, rest):
        (name, cell), inside, outside = found
        return f"{inside:.0%} of them have {quoted(cell)} under {quoted(name)}, against {outside:.0%} of the rest"
    return None


def _uneven(items_of: Callable[[int], Iterable[Item]], own: Mask, rest: Mask) -> tuple[Item, float, float] | None:
    """Find the item whose two rates differ most surely, by Fisher's exact test with Bonferroni's correction."""
    from scipy.stats import hypergeom

    inside, outside = (
        Counter(i for row in np.flatnonzero(side).tolist() for i in items_of(row)) for side in (own, rest)
    )
    if not (totals := inside + outside):
        return None
    items = {(inside[item], total): item for item, total in totals.items()}
    found, total = np.array(list(items)).T
    draws = hypergeom(own.sum() + rest.sum(), total, own.sum())
    chances = 2 * np.minimum(draws.cdf(found), draws.sf(found - 1))
    if chances.min() * len(totals) >= _LEVEL:
        return None
    item = list(items.values())[chances.argmin()]
    return item, inside[item] / own.sum(), outside[item] / rest.sum()


def _is_shifted(values: Array, own: Mask, rest: Mask) -> int | None:
    """Find a column of [rows, columns] that is higher on one side, by the Mann-Whitney test."""
    from scipy.stats import mannwhitneyu

    chances = np.nan_to_num(mannwhitneyu(values[own], values[rest], method="asymptotic").pvalue, nan=1)
    return int(chances.argmin()) if chances.min() * len(chances) < _LEVEL else None


def with_copies(rows: Sequence[Example], sample: Collection[int], drawn: Container[int]) -> tuple[list[Example], Mask]:
    """Return the rows, with labels passed on to copies of their texts, and the mask of the random sample.

    Nobody is asked about a text twice, so a text that fills a third of the file is `drawn` once where a true sample
    of rows would hold it many times. Copies therefore join the sample as often as they would have been drawn. Copies
    of a text that was picked on purpose take its label too, since they could never have been drawn.
    """
    copies: defaultdict[Text, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        copies[row.input].append(number)
    rows, sampled = list(rows), np.isin(np.arange(len(rows)), list(sample))
    rate = _rate([len(same) for same in copies.values()], sum(number in drawn for number in sample))
    for same in copies.values():
        blank = [number for number in same if not rows[number].labels]
        first = next((number for number in same if rows[number].labels), None)
        if first is None or not blank:
            continue
        if sampled[same].any():
            expected = len(same) * rate / (1 - (1 - rate) ** len(same)) - 1 if first in drawn else len(blank) * rate
            blank = blank[:: max(len(blank) // max(round(expected), 1), 1)][: round(expected)]
            sampled[blank] = True
        for number in blank:
            rows[number] = replace(rows[number], labels=rows[first].labels)
    return rows, sampled


def _rate(copies: Sequence[int], texts: int) -> float:
    """Return the share q of rows whose drawing gives this many distinct texts: Σ 1 - (1 - q)^copies = texts."""
    from scipy.optimize import brentq

    sizes = np.array(copies)
    return float(brentq(lambda rate: (1 - (1 - rate) ** sizes).sum() - texts, 0, 1))
