"""What ten times the training data, the input to `predict` and the runs in a store cost. Needs no download.

Times are CPU seconds on generated data. Those of a whole command are less those of the same at a trivial size.
"""

import gc
import math
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

from deeplo.datasets.toy_language import ToyLanguage
from support.measuring import DEEPLO, Figures, Timed, measure, timed

MOST_TIMES = 12
LEAST_SECONDS = 0.1  # below this a difference is noise, and counts as a miss
TRAINING = {  # the keys, and the smaller number of sentences
    "crf": ("task=pos", 1500),
    "char_bilstm": ("task=pos trainer.max_epochs=2", 400),
    "tfidf": ("task=classification", 3000),
    "rewrite": ("task=normalization", 1000),
}


def add_ratio(figures: Figures, name: str, small: float, large: float) -> None:
    ratio = large / small if small > LEAST_SECONDS else math.inf
    figures.add(f"{name}: {small:.1f} s, then {large:.1f} s; ratio", ratio, most=MOST_TIMES)


def tenfold(figures: Figures, name: str, command: Callable[[int], Timed], size: int) -> tuple[Timed, Timed]:
    trivial, small, large = (command(each) for each in (20, size, 10 * size))
    add_ratio(figures, name, small.cpu - trivial.cpu, large.cpu - trivial.cpu)
    return small, large


def training(figures: Figures, scratch: Path) -> None:
    """In this process, since a command's start-up varies by more than the smaller runs take.

    It comes last and imports late, because a command's peak memory is at least that of the process that started it.
    """
    from deeplo.config.compose import Configs
    from deeplo.runner.plan import make_plan
    from deeplo.runner.run import Run

    def seconds(keys: str, sentences: int) -> float:
        job = make_plan([*keys.split(), "dataset=toy", f"dataset.sentences={sentences}"], False, Configs()).jobs[0]
        gc.freeze()  # as a worker does
        started = time.process_time()
        Run(job, lambda progress: None).execute(scratch, saves_model=False)
        return time.process_time() - started

    for model, (keys, size) in TRAINING.items():
        _, small, large = (seconds(f"{keys} model={model}", each) for each in (20, size, 10 * size))
        add_ratio(figures, f"A run of {model} on {size:,} sentences", small, large)


def predicting(figures: Figures, scratch: Path) -> None:
    language, text = ToyLanguage(random.Random(0)), scratch / "text.txt"
    for model in ("crf", "char_bilstm"):
        timed(*DEEPLO, "task=pos", "dataset=toy", f"model={model}", "trainer.max_epochs=2", f"out={scratch / model}")

        def predict(tokens: int, store: Path = scratch / model) -> Timed:
            with text.open("w", encoding="utf-8") as file:
                while tokens > 0:
                    words = [token.word for token in language.utterance().tokens]
                    print(*words, file=file)
                    tokens -= len(words)
            (run,) = store.glob("runs/*")
            return timed(
                *DEEPLO, "predict", f"run={run}", f"input={text}", f"output={scratch}/tagged.conllu", "workers=1"
            )

        small, large = tenfold(figures, f"Tagging 100,000 tokens with {model}", predict, 100_000)
        name = f"  Peak memory: {small.megabytes:.0f} MB, then {large.megabytes:.0f} MB; ratio"
        figures.add(name, large.megabytes / small.megabytes, most=1.2)


def storing(figures: Figures, scratch: Path) -> None:
    def sweep(runs: int) -> Timed:
        keys = f"-m task=pos dataset=toy dataset.sentences=40 model=majority seed=range(0,{runs}) workers=1"
        return timed(*DEEPLO, *keys.split(), f"out={scratch}/store{runs}")

    tenfold(figures, "Filling a store with 500 runs", sweep, 500)
    tenfold(figures, "Repeating that sweep, with its report", sweep, 500)


if __name__ == "__main__":
    sys.exit(measure(predicting, storing, training))
