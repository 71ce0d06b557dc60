"""What a comparison borrows unasked: the UD sample, an English encoder, and time to train an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

from deeplo.core.countdown import Emit
from deeplo.core.errors import Notice
from deeplo.core.examples import Example, as_string
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resources.related import Related
from deeplo.datasets.ud_sample import has_universal_tags

SECONDS_TO_TRAIN_AN_ENCODER = 1800
"""Without a GPU, a smaller budget leaves out the candidates that train an encoder."""
ADAPTATION_SHARE = 0.3
"""The share of the budget for which an encoder is adapted."""

# Words that are common in English of any kind, and in few other languages.
_ENGLISH_WORDS = frozenset(
    "the and of you that it with this what how my have are not can from they would there".split()  # noqa: SIM905
)
_LEAST_ENGLISH_SHARE = 0.07


def is_english(examples: Sequence[Example]) -> bool:
    words = [word for example in examples for word in as_string(example.input).lower().split()]
    return sum(word in _ENGLISH_WORDS for word in words) >= _LEAST_ENGLISH_SHARE * len(words)


def suits_ud(task: Task, examples: Sequence[Example]) -> bool:
    return task.name == "treebank" or (task.name == "pos" and has_universal_tags(examples))


@dataclass(frozen=True)
class UdDownload:
    """Downloads the sample outside the budget, as encoders are, and shows its licences."""

    dataset: Dataset

    def fetch(self, task: Task, emit: Emit) -> None:
        emit(Notice("\n".join(self.dataset.resource(Related).load(self.dataset, task).summary(task, {}))))
