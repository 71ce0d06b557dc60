"""Label budgets, held-out parts, folds and chunks."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from deeplo.core.examples import NAMED_GROUP, Example, Text
from deeplo.core.task import Task

# With fewer documents than this, or one larger than this share, parts split by document would be too uneven.
FEWEST_DOCUMENTS = 20
LARGEST_DOCUMENT_SHARE = 0.1
FEWEST_NAMED_GROUPS = 5


def in_chunks(examples: Iterable[Example], words: int) -> Iterator[list[Example]]:
    """Yield lists of examples that each reach about so many words. A string counts as a word for every six letters."""
    chunk, size = [], 0
    for example in examples:
        chunk.append(example)
        size += 1 + len(example.input) // 6 if isinstance(example.input, str) else max(len(example.input), 1)
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def named_group(example: Example) -> str | None:
    """Return the group that the user gave the example, by a column or by a document marker."""
    return example.document if example.document and example.document.startswith(NAMED_GROUP) else None


def split_groups(examples: Sequence[Example], fewest_named: int = FEWEST_NAMED_GROUPS) -> list[str]:
    """Return the unit that each example is split and resampled with: its named group, its document or its group.

    Named groups stay whole if there are at least `fewest_named` units; `without_copies_of` then keeps copies in other
    groups out of training. With ordinary documents, all copies of a text go with the first document that has it.
    """
    if any(map(named_group, examples)):
        first = {example.group: name for example in reversed(examples) if (name := named_group(example))}
        units = [named_group(example) or first.get(example.group, example.group) for example in examples]
        return units if len(set(units)) >= fewest_named else [example.group for example in examples]
    sizes = Counter(example.document for example in examples)
    if len(sizes) < FEWEST_DOCUMENTS or max(sizes.values()) > LARGEST_DOCUMENT_SHARE * len(examples):
        return [example.group for example in examples]
    documents: dict[str, str] = {}
    return [documents.setdefault(example.group, example.document or example.group) for example in examples]


def without_copies_of(scored: Iterable[Example], examples: Iterable[Example]) -> list[Example]:
    """List the examples that share no group with a scored one."""
    groups = {example.group for example in scored}
    return [example for example in examples if example.group not in groups]


def take_budget(
    examples: Sequence[Example], task: Task, budget: int, rng: random.Random | None
) -> tuple[list[Example], list[Example]]:
    """Spend `budget` on random examples, or without `rng` on the first ones; return those and the rest.

    The last example is cut to fit, and what is cut off is in neither part. Under one seed, a larger budget holds
    every example of a smaller one. A sentence's predicates are drawn together, as an annotator would label them.
    """
    together: defaultdict[Text | int, list[Example]] = defaultdict(list)
    for position, example in enumerate(examples):
        together[example.input if task.has_focus else position].append(example)
    units = list(together.values())
    if rng is not None:
        rng.shuffle(units)
    order = [example for unit in units for example in unit]
    for position, example in enumerate(order):
        if task.cost(example) > budget:
            if (start := task.cut(example, budget)) is not None:
                return [*order[:position], start], order[position + 1 :]
            return order[:position], order[position:]
        budget -= task.cost(example)
    return order, []


def hold_out(
    examples: Sequence[Example],
    task: Task,
    share: float,
    rng: random.Random | None,
    fewest_named: int = FEWEST_NAMED_GROUPS,
) -> tuple[list[Example], list[Example]]:
    """Split off about `share` of each stratum by whole groups: random ones, or without `rng` the last ones.

    Returns the kept and the held-out examples. Each stratum keeps at least one group, and something is held out
    whenever there are two groups.
    """
    groups = split_groups(examples, fewest_named)
    strata = _strata(examples, groups, task, rng)
    held: set[str] = set()
    owed = 0.0  # carried from one stratum to the next, so that many small ones still give their share
    for stratum in strata:
        owed += share * sum(stratum.values())
        for group in list(stratum)[:0:-1]:
            if stratum[group] <= 2 * owed:
                held.add(group)
                owed -= stratum[group]
    if not held and len(set(groups)) > 1:
        largest = max(strata, key=len)
        held.add(min(largest, key=largest.__getitem__))
    # A few large groups can fill the share from one stratum, on which a score would mean nothing.
    others = [stratum for stratum in strata if held.isdisjoint(stratum)]
    if len(others) == len(strata) - 1 and len(held) < FEWEST_NAMED_GROUPS <= sum(map(held.__contains__, groups)):
        held.update([min(stratum, key=stratum.__getitem__) for stratum in others if len(stratum) > 1][:1])
    return (
        [example for example, group in zip(examples, groups, strict=True) if group not in held],
        [example for example, group in zip(examples, groups, strict=True) if group in held],
    )


def assign_folds(examples: Sequence[Example], task: Task, folds: int, rng: random.Random) -> list[int]:
    """Return the fold of each example. Groups stay whole, and each fold gets its share of every stratum."""
    groups = split_groups(examples, folds)
    if len(set(groups)) < folds:
        groups = [example.group for example in examples]
    fold_of: dict[str, int] = {}
    totals = [0] * folds
    for stratum in _strata(examples, groups, task, rng):
        shares = [0] * folds
        for group, cost in stratum.items():
            fold_of[group] = fold = min(zip(shares, totals, range(folds), strict=True))[2]
            shares[fold] += cost
            totals[fold] += cost
    return [fold_of[group] for group in groups]


def _strata(
    examples: Sequence[Example], groups: Sequence[str], task: Task, rng: random.Random | None
) -> list[dict[str, int]]:
    """Return the cost of each group in each stratum. A group belongs to the stratum of its first example."""
    costs: Counter[str] = Counter()
    stratum_of: dict[str, str] = {}
    for example, group in zip(examples, groups, strict=True):
        costs[group] += task.cost(example)
        stratum_of.setdefault(group, task.stratum(example))
    order = list(costs)
    if rng is not None:
        rng.shuffle(order)
    strata: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for group in order:
        strata[stratum_of[group]][group] = costs[group]
    return list(strata.values())
