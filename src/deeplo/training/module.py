"""The Lightning module that trains every network. It minimises an objective and keeps the best weights."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from deeplo.core.errors import InputError, Notice
from deeplo.core.events import Point, Progress
from deeplo.core.examples import Example
from deeplo.core.learner import Context, Target
from deeplo.training.batching import inference_batches
from deeplo.training.metric import TaskMetric
from deeplo.training.network import Batch, Constrained
from deeplo.training.objectives import Networks, Objective, Step
from deeplo.training.settings import Schedule, TrainerSettings
from deeplo.training.snapshots import Snapshot


class StopBatch(NamedTuple):
    target: str
    gold: Sequence[Example]
    batch: Batch


@dataclass
class Best:
    """A target's best validation result so far. `score` is signed so that higher is better."""

    score: float = -math.inf
    checks_since: int = 0
    snapshot: Snapshot | None = None


class TrainingModule(pl.LightningModule):
    def __init__(
        self,
        networks: Networks,
        objective: Objective,
        targets: Mapping[str, Target],
        schedule: Schedule,
        settings: TrainerSettings,
        context: Context,
        start: Snapshot | None,
    ) -> None:
        super().__init__()
        self.networks = networks
        self.registered = nn.ModuleList(networks.values())
        self.objective = objective
        self.schedule = schedule
        self.context = context
        self.start = start
        self.settings = settings
        self.constrained = [layer for layer in self.registered.modules() if isinstance(layer, Constrained)]
        self.watched = {name: target for name, target in targets.items() if target.stop}
        self.metrics = {name: TaskMetric(target.task, name) for name, target in self.watched.items()}
        self.best = {name: Best() for name in self.watched}
        self._losses: defaultdict[str, list[Tensor]] = defaultdict(list)
        self._terms: Mapping[str, Tensor] = {}
        self._skipped = 0

    def configure_optimizers(self) -> torch.optim.Optimizer:
        weights = [weight for weight in self.parameters() if weight.requires_grad]
        # In mixed precision, Lightning refuses to clip the gradients of a fused optimiser.
        fused = self.device.type != "mps" and self.settings.precision == "32-true"
        self.optimizer = _new_optimizer(weights, self.schedule, self.settings, fused)
        if self.start is not None:
            self.start.restore_moments(self.registered, self.optimizer)
        return self.optimizer

    def train_dataloader(self) -> "_Steps":
        return _Steps(self)

    def val_dataloader(self) -> "_StopBatches":
        return _StopBatches(self.networks, self.watched)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        """Move only the tensors. Lightning's default would recurse into every word of every example."""

        def moved(tensors: Batch) -> Batch:
            return {name: tensor.to(device) for name, tensor in tensors.items()}

        if isinstance(batch, StopBatch):
            return batch._replace(batch=moved(batch.batch))
        return {name: moved(tensors) for name, tensors in batch.items()}

    def training_step(self, step: Step, index: int) -> Tensor:
        terms = self.objective.loss(self.networks, step)
        self._terms = {name: term.detach() for name, term in terms.items()}
        return cast(Tensor, sum(terms.values()))

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Record the loss. With `skip_nan_steps`, skip an update that is not finite, by clearing its gradients.

        In `16-mixed`, gradients overflow until their scale is found, and the scaler skips those updates itself.
        """
        if self.settings.skip_nan_steps:
            watched = () if self.settings.precision == "16-mixed" else self.parameters()
            sums = [weight.grad.sum() for weight in watched if weight.grad is not None]
            if not torch.stack([*self._terms.values(), *sums]).isfinite().all():
                optimizer.zero_grad()
                self._skipped += 1
                return
        for name, term in self._terms.items():
            self._losses[name].append(term)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self.objective.after_step(self.networks)
        for layer in self.constrained:
            layer.constrain()

    def validation_step(self, stop: StopBatch, index: int) -> None:
        """Score a held-out batch in full precision, which is what prediction uses."""
        with torch.autocast(self.device.type, enabled=False):
            self.metrics[stop.target].update(stop.gold, self.networks[stop.target].decode(stop.batch))

    def on_validation_epoch_end(self) -> None:
        scores = {name: self._check(name) for name in self.watched}
        self.context.emit(Point("stop", self.current_epoch + 1, scores))

    def _check(self, name: str) -> float | None:
        """Score a target. A tie keeps the later weights, since a tiny set's score may stay flat while it learns."""
        score = self.metrics[name].compute().item()
        self.metrics[name].reset()
        signed = -math.inf if math.isnan(score) else score if self.watched[name].task.higher_is_better else -score
        best = self.best[name]
        best.checks_since = 0 if signed > best.score else best.checks_since + 1
        if signed >= best.score:
            best.score, best.snapshot = signed, self.snapshot()
        return None if math.isnan(score) else score

    def on_train_epoch_end(self) -> None:
        epoch = self.current_epoch + 1
        losses = {name: torch.stack(terms).mean().item() for name, terms in self._losses.items()}
        self._losses.clear()
        if not all(map(math.isfinite, losses.values())) or (self._skipped and not losses):
            raise InputError(f"Training diverged in epoch {epoch}. Lower trainer.learning_rate.")
        self.context.emit(Point("loss", epoch, losses))
        self.context.emit(Progress("epoch", epoch, self.schedule.max_epochs))
        has_stalled = self.best and all(best.checks_since >= self.schedule.patience for best in self.best.values())
        if has_stalled and epoch >= self.schedule.min_epochs:
            self.trainer.should_stop = True

    def on_train_end(self) -> None:
        if self._skipped:
            self.context.emit(Notice(f"Updates left out because their gradients were not finite: {self._skipped:,}."))

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.registered, self.optimizer)


def _new_optimizer(
    weights: list[nn.Parameter], schedule: Schedule, settings: TrainerSettings, fused: bool
) -> torch.optim.Optimizer:
    match schedule.optimizer:
        case "adam":
            return torch.optim.Adam(weights, schedule.learning_rate, fused=fused)
        case "adadelta":
            return torch.optim.Adadelta(weights, schedule.learning_rate, rho=0.95, eps=1e-6)  # Zeiler 2012
        case "rmsprop":
            return torch.optim.RMSprop(weights, schedule.learning_rate, alpha=0.9, eps=settings.rmsprop_epsilon)
        case "sgd":
            return torch.optim.SGD(weights, schedule.learning_rate)


class _Steps:
    """The training batches. Each epoch has its own random stream, so restarting the iterator changes nothing."""

    def __init__(self, module: TrainingModule) -> None:
        self._module = module

    def __iter__(self) -> Iterator[Step]:
        module, epoch = self._module, self._module.current_epoch
        yield from module.objective.batches(module.networks, epoch, module.context.rng(f"epoch {epoch}"))


class _StopBatches:
    """The validation batches, collated once. Lightning would mistake a plain list for several loaders."""

    def __init__(self, networks: Networks, targets: Mapping[str, Target]) -> None:
        self._batches = []
        for name, target in targets.items():
            for positions in inference_batches(target.stop, networks[name].inference_batch_size):
                gold = [target.stop[position] for position in positions]
                self._batches.append(StopBatch(name, gold, networks[name].collate(gold)))

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[StopBatch]:
        return iter(self._batches)
