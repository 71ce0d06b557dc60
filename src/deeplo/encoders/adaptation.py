"""Adapting an encoder to the user's raw text, once. This module does not import torch."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from filelock import FileLock

from deeplo.core.countdown import one_off
from deeplo.core.learner import Context
from deeplo.core.system.files import hash_of
from deeplo.core.system.windows import rename
from deeplo.encoders.checkpoint import Checkpoint

_FORMAT = 1  # raise it when the same text and settings would give another encoder


@dataclass(frozen=True)
class AdaptationSettings:
    """Training ends after `epochs` passes or `minutes`, whichever comes first."""

    epochs: int
    minutes: float | None
    learning_rate: float
    new_pieces: int


@dataclass(frozen=True)
class Adaptation:
    """A request to continue masked language modelling on `texts` (Gururangan et al. 2020)."""

    texts: Sequence[str]
    settings: AdaptationSettings

    def apply(self, base: Checkpoint, accelerator: str, context: Context) -> Checkpoint:
        """Return the adapted encoder. It is kept in the cache, and all folds and seeds with this text share it."""
        texts = sorted(set(self.texts))
        folder = context.cache / "encoders" / hash_of([_FORMAT, base.revision, asdict(self.settings), texts])[:32]
        if not folder.exists():
            from deeplo.encoders.masked_lm import adapt

            folder.parent.mkdir(parents=True, exist_ok=True)
            with one_off(context.emit), FileLock(folder.with_suffix(".lock")):
                if not folder.exists():
                    scratch = folder.with_suffix(".part")
                    shutil.rmtree(scratch, ignore_errors=True)  # a killed process may have left one
                    adapt(base, texts, scratch, accelerator, context.emit, **asdict(self.settings))
                    rename(scratch, folder)
        return Checkpoint.of_folder(folder)
