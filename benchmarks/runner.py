"""Times the runner against its targets, as whole commands. Needs no download. Run it on an idle machine."""

import gc
import json
import os
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from deeplo import Context, Data, Target
from deeplo.corpora.generated.toy import Toy
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.crf.learner import Crf
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from support.measuring import DEEPLO, Figures, measure, timed

STOCK_HYDRA = Path(__file__).absolute().parent / "baselines" / "stock_hydra.py"
TINY = ("-m", "task=pos", "dataset=toy", "dataset.sentences=40", "model=majority")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SWEEPS = {
    "2,000 seeds": ["dataset.size=50", "seed=range(0,2000)"],
    "400 settings by 5 seeds": ["dataset.size=range(20,220)", "model.c2=0.1,1", "seed=range(0,5)"],
}


def seconds(*arguments: str) -> float:
    return timed(*DEEPLO, *arguments).wall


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


def overhead(figures: Figures, scratch: Path) -> None:
    """Wall time for each further run, outside fitting and scoring."""

    def own(runs: int) -> float:
        sweep = timed(*DEEPLO, *TINY, f"seed=range(0,{runs})", "workers=1", f"out={scratch}/overhead{runs}", "--json")
        return sweep.wall - sum(run["seconds"] for run in json.loads(sweep.output)["runs"])

    def stock(runs: int) -> float:
        return timed(sys.executable, STOCK_HYDRA, *TINY, f"seed=range(0,{runs})", cwd=scratch).wall

    figures.add("The runner's cost for each run, ms", 1000 * (own(502) - own(2)) / 500, most=20)
    figures.add("That of Hydra's own multirun, ms", 1000 * (stock(42) - stock(2)) / 40)


def workers(figures: Figures, scratch: Path) -> None:
    sweep = ("-m", "task=pos", "dataset=toy", "dataset.size=478", "model=char_bilstm", "seed=range(0,16)")
    one, two = (seconds(*sweep, f"workers={count}", f"out={scratch}/workers{count}") for count in (1, 2))
    figures.add(f"16 runs of char_bilstm: {one:.0f} s, and with two workers {two:.0f} s; ratio", one / two, least=1.7)


def commands(figures: Figures, scratch: Path) -> None:
    crf = ("task=pos", "dataset=toy", "dataset.sentences=4000", "dataset.size=478")
    figures.add(
        "A whole crf command, s", statistics.median(seconds(*crf, f"out={scratch}/{n}") for n in range(3)), most=4
    )
    for name, axes in SWEEPS.items():
        sweep, out = ("-m", "task=pos", "dataset=toy", "dataset.sentences=40", *axes), scratch / name
        figures.add(f"{name}: first result, s", seconds_to_first_result(*sweep, out=out), most=5)
        figures.add(f"{name}: all runs, s", seconds(*sweep, f"out={out}"))
        figures.add(f"{name}: when all is done, s", seconds(*sweep, f"out={out}"), most=15)


def memory(figures: Figures, scratch: Path) -> None:
    figures.add("Growth over 300 crf fits, MB", memory_growth(Crf()), most=10)
    network = CharBilstm(trainer=TrainerSettings(max_epochs=1))
    figures.add("Growth over 300 char_bilstm fits, MB", memory_growth(network), most=30)


if __name__ == "__main__":
    sys.exit(measure(overhead, workers, commands, memory))
