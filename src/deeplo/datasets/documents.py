"""Deciding whether the documents of a user's file can stay whole when it is split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from deeplo.core.errors import Notice
from deeplo.core.examples import NAMED_GROUP, Example
from deeplo.core.sampling import named_group
from deeplo.datasets.dataset import Dataset

FEWEST_DOCUMENTS_TO_HOLD_OUT = 3
LARGEST_SHARE = 0.8


def with_whole_documents(examples: Sequence[Example], dataset: Dataset, notices: list[Notice]) -> Sequence[Example]:
    """Make each document that the file marks (`# newdoc`, `-DOCSTART-`) a named group of the examples.

    Where documents are too few to split by, the examples stay as they are, and a notice says so.
    """
    sizes = Counter(example.document for example in examples)
    if any(map(named_group, examples)):
        if len(sizes) == 1:
            notices.append(Notice("All examples are in one group, so the score holds only for more of that group."))
        return examples
    if not dataset.train or dataset.images or len(sizes) == 1 or dataset.group_column is False:
        return examples
    fewest = 2 if dataset.folds == 2 else FEWEST_DOCUMENTS_TO_HOLD_OUT
    if len(sizes) < fewest or max(sizes.values()) > LARGEST_SHARE * len(examples):
        message = f"The {len(sizes):,} documents are too few or too uneven to keep whole, so they are split."
        advice = "The score holds for more text of these documents. For new ones, give one as dataset.test."
        notices.append(Notice(f"{message} {advice}"))
        return examples
    return [replace(example, document=f"{NAMED_GROUP}{example.document}") for example in examples]
