"""A linear-chain conditional random field over word features (Lafferty et al. 2001), trained by CRFsuite."""

import errno
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pycrfsuite

from deeplo.core.errors import require_at_least
from deeplo.core.events import Progress
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.windows import utf8_file_names
from deeplo.core.task import Task
from deeplo.models.tagging.crf.features import sentence_features


@dataclass(frozen=True, kw_only=True)
class Crf:
    """Minimises -Σ log p(y | x) + c1 ‖w‖₁ + c2 ‖w‖² with L-BFGS."""

    libraries: ClassVar[tuple[str, ...]] = ("pycrfsuite", "scipy.sparse")

    c1: float = 0.0
    c2: float = 0.1
    max_iterations: int = 100

    def __post_init__(self) -> None:
        require_at_least(0, c1=self.c1, c2=self.c2)
        require_at_least(1, max_iterations=self.max_iterations)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "tagging", sees_focus=True) or Offers(
            probabilities=True, uses_vectors=True, reads_token_features=True
        )

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        from deeplo.models.tagging.crf.model import CrfModel

        labels = sorted({tag for example in data.main.train for tag in example.label})
        numbers = {label: str(number) for number, label in enumerate(labels)}
        trainer = _Trainer(context)
        trainer.set_params({"c1": self.c1, "c2": self.c2, "max_iterations": self.max_iterations})
        trainer.set("feature.possible_transitions", True)
        for example in data.main.train:
            trainer.append(sentence_features(example, data.vectors), [numbers[tag] for tag in example.label])
        return Fit(CrfModel(_trained_weights(trainer), labels, data.vectors))


class _Trainer(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    def __init__(self, context: Context) -> None:
        super().__init__("lbfgs", verbose=False)
        self._context = context

    def message(self, message: str) -> None:
        if iteration := re.search(r"Iteration #(\d+)", message):
            self._context.emit(Progress("iteration", int(iteration[1]), self.get("max_iterations")))


def _trained_weights(trainer: pycrfsuite.BaseTrainer) -> bytes:
    with tempfile.TemporaryDirectory() as folder, utf8_file_names():
        path = Path(folder) / "weights"
        trainer.train(str(path))
        weights = path.read_bytes() if path.exists() else b""
    # CRFsuite ignores a failed write, and would crash on what is left. The header gives the file's full size.
    if not weights or int.from_bytes(weights[4:8], "little") != len(weights):
        raise OSError(errno.ENOSPC, "No space left for a temporary file", tempfile.gettempdir())
    return weights
