"""Runs one Lightning fit, and restores the global state that it changes, so that a process can run many."""

import copy
import logging
import os
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import MisconfigurationException, SIGTERMException

from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Target
from deeplo.training.module import TrainingModule
from deeplo.training.objectives import Networks, Objective
from deeplo.training.precision import kernels_for
from deeplo.training.settings import Schedule, TrainerSettings
from deeplo.training.snapshots import Snapshot


@dataclass(frozen=True)
class Trained:
    """Each target's network at its own best epoch, on the CPU, and the main target's state to continue from."""

    networks: Networks
    snapshot: Snapshot


def train(
    networks: Networks,
    objective: Objective,
    targets: Mapping[str, Target],
    schedule: Schedule,
    settings: TrainerSettings,
    context: Context,
    start: Snapshot | None = None,
) -> Trained:
    """Train until every target with stopping examples has stalled, or for `max_epochs` if none has any."""
    module = TrainingModule(networks, objective, targets, schedule, settings, context, start)
    if start is not None:
        start.restore_weights(module.registered)
    module.train()  # Lightning leaves a network in whichever mode it comes in
    with _quiet_lightning(), _usual_signals(), kernels_for(settings.precision):
        trainer = _new_trainer(schedule, settings, validates=bool(module.watched))
        device = trainer.strategy.root_device
        with _deterministic_kernels(device):
            trainer.fit(module)
    last = module.snapshot()
    snapshots = {name: best.snapshot for name, best in module.best.items() if best.snapshot is not None}
    module.zero_grad()
    trained = {}
    for name, network in networks.items():
        snapshots.get(name, snapshots.get(MAIN, last)).restore_weights(module.registered)
        trained[name] = (copy.deepcopy(network) if len(networks) > 1 else network).eval()
        trained[name].gpu = None if device.type == "cpu" else device
    return Trained(trained, snapshots.get(MAIN, last))


def _new_trainer(schedule: Schedule, settings: TrainerSettings, validates: bool) -> pl.Trainer:
    """Create a Trainer. Each fit needs a new one, since a used Trainer silently trains for zero steps."""
    # Apple's GPUs are slower than their CPUs on networks this small, so they are used only when asked for.
    accelerator = "cpu" if settings.accelerator == "auto" and not torch.cuda.is_available() else settings.accelerator
    if accelerator == "cpu" and settings.precision == "16-mixed":  # Lightning would take bf16 in silence
        message = "trainer.precision=16-mixed needs a GPU. Leave it out, or use bf16-mixed."
        raise InputError(message, key="trainer.precision")
    try:
        return pl.Trainer(
            accelerator=accelerator,
            devices=1,
            precision=settings.precision,
            max_epochs=schedule.max_epochs,
            check_val_every_n_epoch=settings.check_val_every_n_epoch,
            gradient_clip_val=settings.gradient_clip_val,
            gradient_clip_algorithm=settings.gradient_clip_algorithm,
            limit_train_batches=settings.limit_train_batches,
            limit_val_batches=None if validates else 0,
            num_sanity_val_steps=0,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            plugins=[LightningEnvironment()],  # or, inside a Slurm job, it takes the job's tasks for its own ranks
        )
    except MisconfigurationException as error:
        if accelerator == "cpu":
            raise
        message = f"trainer.accelerator={accelerator} is not available here. Use auto or cpu."
        raise InputError(message, key="trainer.accelerator") from error


@contextmanager
def _deterministic_kernels(device: torch.device) -> Iterator[None]:
    """By default a GPU sums some gradients in whichever order its threads finish, so a seed would not repeat."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    settings: Any = torch.utils.deterministic
    fills, settings.fill_uninitialized_memory = settings.fill_uninitialized_memory, False  # a call for each new tensor
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
        settings.fill_uninitialized_memory = fills


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def _usual_signals() -> Iterator[None]:
    """Restore normal signal handling. Lightning exits with 0 on SIGTERM, and leaves SIGINT ignored after Ctrl-C."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SIGTERMException:
        raise SystemExit(128 + signal.SIGTERM) from None
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
    finally:
        if on_interrupt is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)
