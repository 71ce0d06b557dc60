"""A task's primary metric, for use during training."""

from collections.abc import Sequence

import torch
import torchmetrics

from deeplo.core.examples import Example, Prediction
from deeplo.core.records import Record, Records
from deeplo.core.task import Task


class TaskMetric(torchmetrics.Metric):
    """Collects the task's own records and reduces them with its own `score`, so no metric is defined twice."""

    full_state_update = False

    def __init__(self, task: Task, target: str) -> None:
        super().__init__()
        self.task = task
        self.target = target
        self.records: list[Record] = []

    def update(self, gold: Sequence[Example], predicted: Sequence[Prediction]) -> None:
        self.records += self.task.records(gold, predicted, target=self.target)

    def compute(self) -> torch.Tensor:
        """Return the primary metric, or NaN if it is undefined."""
        score = self.task.score(Records(self.records))[self.task.primary]
        return torch.tensor(torch.nan if score is None else score, dtype=torch.float64, device="cpu")

    def reset(self) -> None:
        super().reset()
        self.records = []
