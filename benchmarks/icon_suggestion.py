"""How long a loaded icon model takes for one suggestion.

Give a run's folder as the argument. Without one, it times an untrained `icon_lstm` of the default size, with as many
icons as Blissymbols has and as large a vocabulary as the everyday sentences give.
"""

import random
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

import deeplo
from deeplo.core.vectors.table import Vectors
from deeplo.models.language.icon_lstm import IconLstm
from deeplo.resources.icons import Icon
from deeplo.tasks.language_modelling.icons import IconModelling

ICONS, SEEN_ICONS, PLAIN_WORDS, DIMENSION = 6420, 2100, 2800, 100
REPEATS = 300


def generated(folder: Path) -> Path:
    words = [f"word{number}" for number in range(ICONS + PLAIN_WORDS)]
    task = IconModelling(min_count=1, icons=tuple(Icon(str(n), word) for n, word in enumerate(words[:ICONS])))
    train = [task.example("", words[ICONS - SEEN_ICONS :], "")]
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(len(words), DIMENSION)).astype(np.float32))
    data = deeplo.Data({"main": deeplo.Target(task, train)}, vectors=vectors)
    network = IconLstm().network(data, "main", deeplo.Context(), {})
    deeplo.save_model(network, folder / "model", task=task.name, task_settings=asdict(task))
    return folder


torch.set_num_threads(1)
with tempfile.TemporaryDirectory() as scratch:
    predictor = deeplo.load(sys.argv[1] if len(sys.argv) > 1 else generated(Path(scratch)))
    ids, rng = [icon.id for icon in predictor.task.icons], random.Random(0)
    predictor.predict([[]])  # the first call indexes the icons
    for length in (0, 3, 10, 30):
        seconds = []
        for _ in range(REPEATS):
            prefix, started = rng.choices(ids, k=length), time.process_time()
            predictor.predict([prefix])
            seconds.append(time.process_time() - started)
        median, slow = 1000 * np.percentile(seconds, [50, 99])
        print(f"{length:2} icons so far: median {median:.1f} ms, 99th percentile {slow:.1f} ms of CPU time")
