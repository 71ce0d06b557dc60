"""`char_bilstm` against the same tagger written in ordinary Lightning, and in the obvious way. About six minutes.

All train for 75 epochs on the first 478 tokens of Tamil, score dev after each, and score test with the best. Times are
CPU seconds on one thread from reading to testing, without imports. deeplo's first seed also compiles its kernels.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import torch

import deeplo.training.train  # noqa: F401  (imports are not timed)
from deeplo import Context, Data, Target
from deeplo.core.records import Records
from deeplo.corpora.tagging.ud import Treebank
from deeplo.datasets.dataset import Dataset
from deeplo.models.nn.kernels import forest
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from support.measuring import DEEPLO, Figures, timed
from support.splits import written

EPOCHS, SEEDS = 75, (1, 2, 3)
BASELINE = Path(__file__).parent / "baselines"
BASELINES = {"kann_lightning.py": (SEEDS, 3), "kann_plain.py": (SEEDS[:1], 8)}


def own(files: list[Path], seed: int) -> tuple[float, float]:
    started, task = time.process_time(), task_named("pos")
    corpora = Dataset(train=files[0], dev=files[1], test=files[2]).load(task)
    train, dev, test = (corpora[split].examples for split in ("train", "dev", "test"))
    learner = CharBilstm(trainer=TrainerSettings(min_epochs=EPOCHS, max_epochs=EPOCHS))
    model = learner.fit(Data({"main": Target(task, train, dev)}), Context(seed)).model
    accuracy = task.score(Records(task.records(test, list(model.predict(test)))))["accuracy"]
    return accuracy, time.process_time() - started


def baseline(script: str, files: list[Path], seed: int) -> tuple[float, float]:
    output = timed(sys.executable, BASELINE / script, *files, str(EPOCHS), str(seed)).output
    accuracy, seconds = re.findall(r"accuracy=(\S+) cpu_seconds=(\S+)", output)[-1]
    return float(accuracy), float(seconds)


def shown(name: str, runs: list[tuple[float, float]]) -> tuple[float, float]:
    accuracy, seconds = map(fmean, zip(*runs, strict=True))
    each = "; ".join(f"{score:.3f} in {spent:.1f} s" for score, spent in runs)
    print(f"{name}: accuracy {accuracy:.3f}, {seconds:.1f} s ({each})", flush=True)
    return accuracy, seconds


def main() -> int:
    torch.optim.Adam([torch.zeros(1)])  # its lazy imports, as in the baselines
    figures = Figures()
    with tempfile.TemporaryDirectory() as scratch:
        files = written(Treebank(language="tamil", size=478, sample="first"), "pos", Path(scratch, "data"), ".conllu")
        os.environ["NUMBA_CACHE_DIR"] = scratch
        accuracy, seconds = shown("char_bilstm", [own(files, seed) for seed in SEEDS])
        forest.HAS_NUMBA = False
        shown("char_bilstm without numba", [own(files, SEEDS[0])])
        for script, (seeds, least) in BASELINES.items():
            theirs = shown(script, [baseline(script, files, seed) for seed in seeds])
            figures.add(f"Times as fast as {script}", theirs[1] / seconds, least=least)
            figures.add("Points of accuracy ahead of it", 100 * (accuracy - theirs[0]), least=-1)
        keys = "task=pos", "model=char_bilstm", f"trainer.min_epochs={EPOCHS}", f"trainer.max_epochs={EPOCHS}"
        ours = timed(*DEEPLO, *keys, *(f"dataset.{file.stem}={file}" for file in files), f"out={scratch}").wall
        lightning = timed(sys.executable, BASELINE / "kann_lightning.py", *files, str(EPOCHS), "1").wall
        figures.add(f"With imports and the report: {ours:.1f} s against {lightning:.1f} s; ratio", lightning / ours)
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
