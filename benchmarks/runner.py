"""Times the runner against its targets, as whole commands. Needs no download. Run it on an idle machine."""

import gc
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from deeplo import Context, Data, Target
from deeplo.datasets.toy import Toy
from deeplo.models.char_bilstm import CharBiLSTM
from deeplo.models.crf import Crf
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings

DEEPLO = [sys.executable, "-m", "deeplo"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SWEEPS = {
    "2,000 seeds": ["dataset.size=50", "seed=range(0,2000)"],
    "400 settings by 5 seeds": ["dataset.size=range(20,220)", "model.c2=0.1,1", "seed=range(0,5)"],
}


def seconds(*arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([*DEEPLO, *arguments], check=True, **QUIET)
    return time.perf_counter() - started


def seconds_to_first_result(*arguments: str, out: Path) -> float:
    started = time.perf_counter()
    with subprocess.Popen([*DEEPLO, *arguments, f"out={out}"], **QUIET) as sweep:
        while not any(out.glob("runs/*")):
            if sweep.poll() is not None:
                raise RuntimeError("the sweep ended without a result")
            time.sleep(0.02)
        elapsed = time.perf_counter() - started
        sweep.send_signal(signal.SIGTERM)
    return elapsed


def resident_megabytes() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def memory_growth(learner: object) -> float:
    """From the 30th fit to the 330th, with the collection that a worker does after each run."""
    task = task_named("pos")
    corpora = Toy(sentences=16).load(task)
    data = Data({"main": Target(task, corpora["train"].examples, corpora["dev"].examples)})
    for seed in range(330):
        list(learner.fit(data, Context(seed)).model.predict(data.main.stop))
        gc.collect()
        if seed == 0:
            gc.freeze()
        if seed == 29:
            early = resident_megabytes()
    return resident_megabytes() - early


def measurements(scratch: Path):
    yield "deeplo --help, s", statistics.median(seconds("--help") for _ in range(5)), 1
    crf = ("task=pos", "dataset=toy", "dataset.sentences=4000", "dataset.size=478")
    yield "A whole crf command, s", statistics.median(seconds(*crf, f"out={scratch}/{n}") for n in range(3)), 4
    for name, axes in SWEEPS.items():
        sweep, out = ("-m", "task=pos", "dataset=toy", "dataset.sentences=40", *axes), scratch / name
        yield f"{name}: first result, s", seconds_to_first_result(*sweep, out=out), 5
        yield f"{name}: all runs, s", seconds(*sweep, f"out={out}"), None
        yield f"{name}: when all is done, s", seconds(*sweep, f"out={out}"), 15
    yield "Growth over 300 crf fits, MB", memory_growth(Crf()), 10
    yield "Growth over 300 char_bilstm fits, MB", memory_growth(CharBiLSTM(trainer=TrainerSettings(max_epochs=1))), 30


def main() -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, value, target in measurements(Path(scratch)):
            is_missed = target is not None and value >= target
            missed += is_missed
            print(f"{name:50}{value:8.2f}{f'  (under {target})' if target else ''}{'  MISSED' * is_missed}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
