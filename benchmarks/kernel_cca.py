"""Time and memory of `strategy=cca` on a 50,000-word vocabulary, with its default settings, on one thread.

The text is generated: words follow Zipf's law within topics, and the generic table has 300 dimensions.
"""

import os
import resource
import sys
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from deeplo.core.events import Event, Measure
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.mean_vectors import MeanVectors
from deeplo.strategies.vectors.cca import Cca
from deeplo.tasks import task_named
from deeplo.vectors.learnt.lsa import Lsa

WORDS, TOPICS, TEXTS, LENGTH, LABELLED, DIMENSION = 50_000, 100, 50_000, 20, 1000, 300
MOST_SECONDS, MOST_GIGABYTES = 120, 4


def generated() -> Data:
    """Word n belongs to topic n mod TOPICS, and text n starts with word n, so every word occurs."""
    rng, task = np.random.default_rng(0), task_named("classification")
    words, topics = [f"w{number}" for number in range(WORDS)], np.arange(WORDS) % TOPICS
    rows = rng.normal(size=(TOPICS, DIMENSION))[topics] + 2 * rng.normal(size=(WORDS, DIMENSION))
    zipf = 1 / np.arange(1, WORDS // TOPICS + 1)
    ranks = rng.choice(len(zipf), size=(TEXTS, LENGTH - 1), p=zipf / zipf.sum())
    examples = [
        task.example(str(n), [words[n], *(words[rank * TOPICS + n % TOPICS] for rank in row)], str(n % 2))
        for n, row in enumerate(ranks)
    ]
    pool = [example.unlabelled() for example in examples[LABELLED:]]
    return Data({MAIN: Target(task, examples[:LABELLED])}, pool, vectors=Vectors(words, rows.astype(np.float32)))


def main() -> int:
    data = generated()
    events: list[Event] = []
    started = time.process_time()
    Cca(inner=MeanVectors(), domain=Lsa()).fit(data, Context(emit=events.append))
    seconds = time.process_time() - started
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    shared = next(event.value for event in events if isinstance(event, Measure) and event.name == "shared words")
    print(f"LSA, kernel CCA and a classifier on {shared:,} words: {seconds:.0f} s of CPU, {gigabytes:.1f} GB at most")
    return int(seconds > MOST_SECONDS or gigabytes > MOST_GIGABYTES)


if __name__ == "__main__":
    sys.exit(main())
