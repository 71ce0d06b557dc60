"""Small draws from datasets with large test sets. Each draw's folds and test predictions are computed once and kept."""

import pickle
import random
import time
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from deeplo.compare.folds import on_folds
from deeplo.compare.request import CompareRequest
from deeplo.compare.runs import trial_of
from deeplo.compare.search_space import Combination, SearchSpace
from deeplo.config.compose import Configs
from deeplo.core.records import Records
from deeplo.core.sampling import split_groups, take_budget
from deeplo.datasets.splits import Partition
from deeplo.runner.job import Components
from deeplo.runner.run import Run
from deeplo.stats.bootstrap import resample

# The number of draws from each dataset. The rules were developed on the first part. The second was fixed beforehand,
# and is only for reporting.
PARTS = {
    "development": dict.fromkeys(["optimism", "irish", "amazon", "lithuanian", "banking77", "hungarian"], 2),
    "report": {"yelp": 8, "imdb": 8, "stack_overflow": 2, "ag_news": 2}
    | dict.fromkeys(["estonian", "latvian", "turkish", "ukrainian"], 4),
}
TEXTS = {"optimism", "amazon", "banking77", "ag_news", "stack_overflow", "yelp", "imdb"}


@dataclass(frozen=True)
class Setting:
    """Sizes are in texts or tokens. What the labels leave of `train` is the raw text."""

    keys: str
    candidates: tuple[str, ...]
    train: int
    test: int
    suffix: str


WORD_MODELS = ("tfidf_words", "balanced_words", "few_words", "smooth_words")
CLASSIFICATION = Setting(
    f"task=classification dataset.size=150 model=tfidf,{','.join(WORD_MODELS)},mean_vectors embeddings=raw_svd",
    ("majority", "tfidf", *WORD_MODELS, "mean_vectors raw_svd"),
    600,
    1500,
    "tsv",
)
TAGGING = Setting(
    "task=pos dataset.size=500 model=crf,hmm,short_hmm,brief_crf embeddings=raw_svd",
    ("majority", "crf", "hmm", "short_hmm", "brief_crf", "crf raw_svd"),
    15000,
    4000,
    "conllu",
)
CONFIGS = Configs([Path(__file__).parent / "conf"])


def space_of(keys: list[str]) -> SearchSpace:
    return SearchSpace(CompareRequest.parse([*keys, "strategy=supervised"], CONFIGS), CONFIGS)


@cache
def files_of(name: str, out: Path) -> tuple[Path, Path]:
    """Write a random part of the dataset's train and test files. Without a test file, most of train stands for one."""
    setting = CLASSIFICATION if name in TEXTS else TAGGING
    paths = out / name / f"train.{setting.suffix}", out / name / f"test.{setting.suffix}"
    if not paths[1].exists():
        keys = (
            f"task=classification dataset={name}" if name in TEXTS else f"task=pos dataset=ud dataset.language={name}"
        )
        parts = Components.of(space_of(keys.split()).default_job.setup.config)
        corpora, rng = parts.dataset.load(parts.task), random.Random(0)
        train = rng.sample(corpora["train"].examples, len(corpora["train"].examples))
        if "test" in corpora:
            test = rng.sample(corpora["test"].examples, len(corpora["test"].examples))
        else:
            train, test = train[: len(train) // 3], train[len(train) // 3 :]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path, examples, size in zip(paths, (train, test), (setting.train, setting.test), strict=True):
            parts.task.write(take_budget(examples, parts.task, size, None)[0], path)
    return paths


@dataclass
class RecordedFold:
    """Has the fields of `compare.results.Fold`. Version 0.1.0, which is measured too, also reads the two properties."""

    predictions: list
    records: list
    seconds: float
    predict_seconds: float
    group_names: list[str]
    task: object

    @cached_property
    def replicates(self) -> np.ndarray:
        return np.array(resample(self.task, Records(self.records), self.group_names)["scores"], dtype=float)

    @property
    def groups(self) -> int:
        return len(set(self.group_names))


class Recording:
    """One draw of one dataset. A fit that is not in its file yet is made on request. Times are CPU seconds."""

    def __init__(self, name: str, seed: int, out: Path) -> None:
        self.setting = CLASSIFICATION if name in TEXTS else TAGGING
        self.path = out / name / f"{seed}.pickle"
        train, test = files_of(name, out)
        space = space_of([*self.setting.keys.split(), f"dataset.train={train}", f"dataset.test={test}", f"seed={seed}"])
        parts = Components.of(space.default_job.setup.config)
        self.space, self.draw, _ = on_folds(space, parts.dataset.load(parts.task))
        self._fits = pickle.loads(self.path.read_bytes()) if self.path.exists() else {}
        self._saved, self._runs = len(self._fits), {}

    def fit(self, combination: Combination, fold: int | None, share: float = 1.0) -> RecordedFold:
        """Return a fold's predictions or, for None, those of the fit on all labels for the test set."""
        trial, task = self.draw.whole if fold is None else trial_of(self.draw, fold, share), self.draw.task
        (gold,) = trial.scored.values()
        if (key := (str(combination), fold, share)) not in self._fits:
            if combination not in self._runs:
                self._runs[combination] = Run(self.space[combination].job, lambda progress: None)
            run, started = self._runs[combination], time.process_time()
            model = run._fit_and_score(Partition(trial.labelled, {}), None).model
            fitted, predicted = time.process_time(), run._predict(model, gold)
            times = time.process_time() - started, time.process_time() - fitted
            self._fits[key] = list(map(_small, predicted)), task.records(gold, predicted, trial.labelled), *times
        return RecordedFold(*self._fits[key], split_groups(gold), task)

    def save(self) -> None:
        if len(self._fits) > self._saved:
            (scratch := self.path.with_suffix(".part")).write_bytes(pickle.dumps(self._fits))
            scratch.replace(self.path)


def _small(prediction):
    if prediction.probabilities is None:
        return prediction
    return replace(prediction, probabilities=prediction.probabilities.astype(np.float32))
