"""The banking part of NLU++ (Casanueva et al. 2022): requests with any number of 48 intents."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.errors import require
from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

_SPLITS = 10


@dataclass(frozen=True, kw_only=True)
class NluPlusPlus(Dataset):
    """In the ten-fold setting, each `split` trains on two of the twenty files and tests on the other eighteen."""

    split: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.split < _SPLITS, f"split must be from 0 to {_SPLITS - 1}.", key="split")

    def tasks(self) -> Sequence[str]:
        return ("multilabel",)

    def pins(self) -> Sequence[Pin]:
        return catalogue("nlupp")

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        pairs: dict[str, list[tuple[str, tuple[str, ...]]]] = {"train": [], "test": []}
        for number, pin in enumerate(self.pins()):
            rows = json.loads(pin.fetch().read_bytes())
            role = "train" if number // 2 == self.split else "test"
            pairs[role] += [(row["text"], tuple(row.get("intents", ()))) for row in rows]
        return {role: task.corpus(role, own) for role, own in pairs.items()}
