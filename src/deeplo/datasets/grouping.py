"""Giving near-duplicates one group, and keeping the copies of scored texts out of training."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Corpus, Example, as_string
from deeplo.core.sampling import named_group
from deeplo.core.task import Task
from deeplo.core.text.near_duplicates import NearDuplicates
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.documents import LARGEST_SHARE

# A family of similar texts is a template if it would not fit into one of five folds, or if it is most of a class.
# One with a single label would give that label away, so it stays whole if its class can be learnt from other texts.
TEMPLATE_SHARE_OF_TEXTS = 0.2
TEMPLATE_SHARE_OF_CLASS = 0.5
_SHORTEST_QUOTATION = 5  # words; a shorter text may recur by chance
_WORD = re.compile(r"\w+")
_SMALLEST_TEMPLATE = 3
_SMALLEST_TEMPLATE_OF_CLASS = 6


@dataclass(frozen=True)
class Grouping:
    """This holds the families of similar labelled texts. `groups` has each text's group as it was read."""

    families: NearDuplicates | None = None
    groups: Sequence[str] = ()
    notices: Sequence[Notice] = ()

    def apply(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Put each example into the group of the labelled texts that it is a near-duplicate of, if any."""
        if self.families is None:
            return examples
        families = self.families.families_of([as_string(example.input) for example in examples])
        groups = (None if family is None else self.groups[family] for family in families)
        return [
            example if group is None or group == example.group else replace(example, group=group)
            for example, group in zip(examples, groups, strict=True)
        ]


def grouping_of(dataset: Dataset, corpora: Mapping[str, Corpus], task: Task) -> Grouping:
    """Find the near-duplicates, except among word pairs and in a named dataset that uses its own split."""
    has_own_split = not dataset.folds and ("dev" in corpora or "test" in corpora)
    is_published = has_own_split and not any(split in dataset.paths() for split in SPLITS)
    if is_published or not dataset.near_duplicates or task.kind == "transduction":
        return Grouping()
    return grouping_among(
        [example for split in SPLITS if split in corpora for example in corpora[split].examples], task
    )


def grouping_among(examples: Sequence[Example], task: Task) -> Grouping:
    first: dict[str, Example] = {}
    for example in examples:
        first.setdefault(as_string(example.input), example)
    distinct = first.values()
    return _grouping(tuple(first), tuple(example.group for example in distinct), tuple(map(task.stratum, distinct)))


@functools.lru_cache(maxsize=2)
def _grouping(texts: tuple[str, ...], groups: tuple[str, ...], strata: tuple[str, ...]) -> Grouping:
    sizes = Counter(strata)

    def is_template(members: list[int]) -> bool:
        counts = Counter(strata[position] for position in members)
        if len(counts) == 1 < len(sizes) and len(members) <= LARGEST_SHARE * sizes[strata[members[0]]]:
            return False
        return (len(members) >= _SMALLEST_TEMPLATE and len(members) > TEMPLATE_SHARE_OF_TEXTS * len(texts)) or any(
            count >= _SMALLEST_TEMPLATE_OF_CLASS and count > TEMPLATE_SHARE_OF_CLASS * sizes[stratum]
            for stratum, count in counts.items()
        )

    families, notices = NearDuplicates(texts, is_template), []
    if families.in_templates:
        message = f"{families.in_templates:,} of {len(texts):,} texts follow a few templates, which stand on both sides"
        notices.append(Notice(f"{message} of a split. The score holds for further texts of those templates."))
    return Grouping(families, groups, notices)


def keeps_overlap(dataset: Dataset, task: Task) -> list[str]:
    """Name the splits whose texts may stand in train too: published ones, word pairs, and captions."""
    is_whole_input = task.kind != "transduction" and not dataset.images
    return [split for split in ("dev", "test") if not (is_whole_input and (dataset.train or getattr(dataset, split)))]


def without_scored(
    examples: Sequence[Example],
    role: str,
    scored: Mapping[str, Sequence[Example]],
    dataset: Dataset,
    task: Task,
    notices: list[Notice],
) -> Sequence[Example]:
    """Return the examples of `role` that share neither a text nor a named group with a scored split."""
    for split, hidden in scored.items():
        unshared = examples if split in keeps_overlap(dataset, task) else _not_near(hidden, examples)
        names = {named_group(example) for example in hidden} - {None}
        kept = [example for example in unshared if named_group(example) not in names]
        if not kept and role == "train":
            raise _nothing_left(split, dataset, is_by_name=bool(unshared))
        for count, reason in (
            (len(examples) - len(unshared), f"are also in {split}, or nearly so"),
            (len(unshared) - len(kept), f"are in a group that {split} has too (dataset.group_column)"),
        ):
            if count:
                notices.append(Notice(f"{count:,} examples of {role} {reason}, and are not learnt from."))
        examples = kept if len(kept) < len(examples) else examples
    return examples


def _not_near(hidden: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    """Drop the near-duplicates of hidden texts. A text that is only linked to one by a chain of others stays."""
    shared = {example.group for example in hidden} & {example.group for example in examples}
    scored, suspects = ([example for example in part if example.group in shared] for part in (hidden, examples))
    index = NearDuplicates(list(dict.fromkeys(as_string(example.input) for example in scored)))
    found = index.families_of([as_string(example.input) for example in suspects])
    copies = {example.input for example, family in zip(suspects, found, strict=True) if family is not None}
    return [example for example in examples if example.input not in copies]


def without_quotations(scored: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    """Drop the examples that hold all the words of a scored text in a row, as a paragraph holds its sentences."""

    def words_of(example: Example) -> tuple[str, ...]:
        return tuple(_WORD.findall(as_string(example.input).casefold()))

    by_start = defaultdict(set)
    for words in map(words_of, scored):
        by_start[words[:_SHORTEST_QUOTATION]].add(words)

    def has_quotation(words: tuple[str, ...]) -> bool:
        starts = zip(*(words[n:] for n in range(_SHORTEST_QUOTATION)), strict=False)
        return any(
            words[n : n + len(text)] == text for n, start in enumerate(starts) for text in by_start.get(start, ())
        )

    return [example for example in examples if not has_quotation(words_of(example))]


def _nothing_left(split: str, dataset: Dataset, is_by_name: bool) -> InputError:
    if is_by_name:
        message = f"Every group of train is also in {split}, so nothing is left to train on. Split the files by group"
        advice = "or set dataset.group_column=false if the names mean something else in each file."
        return InputError(f"{message}, {advice}", dataset.files().get(split), key="dataset.group_column")
    message = f"Every text of train is also in {split}, or nearly so, which leaves nothing to train on."
    advice = f"Give other texts as dataset.{split}, or drop it and score with dataset.folds=5."
    return InputError(f"{message} {advice}", dataset.files().get(split), key=f"dataset.{split}")
