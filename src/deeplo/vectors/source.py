"""The interface of a source of word vectors, which `embeddings=` selects."""

from typing import Protocol

from deeplo.core.learner import Context, Data, Refusal
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors


class VectorSource(Protocol):
    def check(self, task: Task, have: frozenset[str]) -> Refusal | None:
        """Return the reason why it cannot give vectors, if there is one."""
        return None

    def vectors(self, data: Data, context: Context) -> Vectors:
        """Return the table for one fit. It may learn from the inputs in `data`, which never include the test set."""
