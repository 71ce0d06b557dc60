"""The `trainer.*` keys. This module does not import torch."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from deeplo.core.errors import InputError, require_at_least, require_positive

Optimizer = Literal["adam", "adadelta", "rmsprop", "sgd"]

_USUAL_LEARNING_RATES = {"adam": 0.001, "adadelta": 1.0, "rmsprop": 0.001, "sgd": 0.1}


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A model's default training schedule. `patience` counts validation checks without improvement."""

    batch_size: int = 8
    optimizer: Optimizer = "adam"
    learning_rate: float = 0.001
    min_epochs: int = 1
    max_epochs: int = 100
    patience: int = 10

    def __post_init__(self) -> None:
        _check_schedule(self)


@dataclass(frozen=True, kw_only=True)
class TrainerSettings:
    """The user's training settings. A value of None defers to the model's own `Schedule`."""

    batch_size: int | None = None
    optimizer: Optimizer | None = None
    learning_rate: float | None = None
    min_epochs: int | None = None
    max_epochs: int | None = None
    patience: int | None = None
    check_val_every_n_epoch: int = 1
    limit_train_batches: int | None = None
    gradient_clip_val: float | None = None
    gradient_clip_algorithm: Literal["norm", "value"] = "norm"
    rmsprop_epsilon: float = 1e-8
    skip_nan_steps: bool = False
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"
    threads: int = 1

    def __post_init__(self) -> None:
        _check_schedule(self)
        require_at_least(1, check_val_every_n_epoch=self.check_val_every_n_epoch, threads=self.threads)
        require_at_least(1, limit_train_batches=self.limit_train_batches)
        require_positive(rmsprop_epsilon=self.rmsprop_epsilon)
        require_at_least(0, gradient_clip_val=self.gradient_clip_val)

    def over(self, schedule: Schedule) -> Schedule:
        """Return the schedule, overridden by these settings.

        If only one limit on epochs is set, the other is adjusted to fit. A changed optimiser gets its usual learning
        rate.
        """
        given = {field.name: value for field in fields(Schedule) if (value := getattr(self, field.name)) is not None}
        if self.optimizer is not None and self.optimizer != schedule.optimizer:
            given.setdefault("learning_rate", _USUAL_LEARNING_RATES[self.optimizer])
        if self.max_epochs is not None:
            given.setdefault("min_epochs", min(schedule.min_epochs, self.max_epochs))
        if self.min_epochs is not None:
            given.setdefault("max_epochs", max(schedule.max_epochs, self.min_epochs))
        return replace(schedule, **given)


def _check_schedule(settings: Schedule | TrainerSettings) -> None:
    require_at_least(0, min_epochs=settings.min_epochs)
    require_at_least(1, batch_size=settings.batch_size, max_epochs=settings.max_epochs, patience=settings.patience)
    require_positive(learning_rate=settings.learning_rate)
    fewest, most = settings.min_epochs, settings.max_epochs
    if fewest is not None and most is not None and fewest > most:
        raise InputError(f"min_epochs is {fewest}, above max_epochs, {most}. Change one.", key="min_epochs")
