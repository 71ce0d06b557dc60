"""The teacher of a distillation: a kept model, or its technique fitted again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from deeplo.core.countdown import Countdown, Emit
from deeplo.core.events import Progress
from deeplo.core.examples import MAIN, Example
from deeplo.core.labels.base import LabelType
from deeplo.core.model import Model
from deeplo.core.sampling import in_chunks
from deeplo.core.system.files import cache_folder, content_hash, hash_of, read_json, replacing, write_json
from deeplo.models.calibration import Calibrated
from deeplo.models.ensemble import Ensemble
from deeplo.models.saving import MANIFEST, load_model
from deeplo.runner.job import Components, Job
from deeplo.runner.run import Run
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import MODEL, Result

_CHUNK_WORDS = 2000


@dataclass(frozen=True)
class Teacher:
    """The `result` of the run that kept it, and a job that would fit each of its members again.

    It `is_current` if those jobs read the training files that the kept model learnt from, in the same way.
    """

    result: Result
    jobs: Sequence[Job]
    is_current: bool

    @property
    def identity(self) -> str:
        return content_hash(Path(self.result["path"], MODEL, MANIFEST))

    @cached_property
    def kept(self) -> Model:
        for job in self.jobs:
            Components.of(job.setup.config)  # which imports any plug-in that the model needs
        model = load_model(Path(self.result["path"], MODEL))
        return model.model if isinstance(model, Calibrated) else model

    def may_be_scored_on(self, examples: Sequence[Example]) -> bool:
        """Return whether its own run shows that the kept model neither learnt from these nor stopped on them."""
        run = FinishedRun(self.result)
        splits = set(self.result["metrics"]) - ({"dev"} if self.result["dev_used_for_selection"] else set())
        rows = (row for split in splits for row in run.scored_examples(split) if row["fold"] is None)
        inputs = {row["input"] if isinstance(row["input"], str) else tuple(row["input"]) for row in rows}
        return self.is_current and all(example.input in inputs for example in examples)

    def refitted(self, labelled: Sequence[Example], show: Callable[[Progress], None]) -> Model:
        members = [Run(job, show).fit_on(labelled).model for job in self.jobs]
        return replace(self.kept, members=members) if isinstance(self.kept, Ensemble) else members[0]

    def labelled_by_kept(self, raw: Sequence[Example], label_type: LabelType, emit: Emit) -> list[Example]:
        """Label the text with the kept model. The labels are cached, so that another student costs only its own fit."""
        path = cache_folder() / "taught" / f"{hash_of([self.identity, [each.input for each in raw]])[:32]}.json"
        if not path.exists():
            labels = [label_type.to_json(example.label) for example in labelled_by(self.kept, raw, emit)]
            with replacing(path) as scratch:
                write_json(scratch, labels)
        pairs = zip(raw, map(label_type.from_json, read_json(path)), strict=True)
        return [replace(example, labels={MAIN: label}) for example, label in pairs]


def labelled_by(model: Model, raw: Sequence[Example], emit: Emit) -> list[Example]:
    countdown, labelled = Countdown(emit, "the teacher labels the text", "examples", len(raw)), []
    for chunk in in_chunks(raw, _CHUNK_WORDS):
        pairs = zip(chunk, model.predict(chunk), strict=True)
        labelled += [replace(example, labels={MAIN: prediction.label}) for example, prediction in pairs]
        countdown.advance(len(chunk))
    return labelled


def speed(model: Model, raw: Sequence[Example], cost: Callable[[Example], int]) -> float:
    """Return the units of `cost` that the model labels in a second, after a first example that may load an encoder."""
    list(model.predict(raw[-1:]))
    sample, began = next(in_chunks(raw, _CHUNK_WORDS)), time.perf_counter()
    list(model.predict(sample))
    return round(sum(map(cost, sample)) / (time.perf_counter() - began), 1)
