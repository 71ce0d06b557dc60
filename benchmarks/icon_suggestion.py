"""How long a loaded icon model takes for one suggestion: python benchmarks/icon_suggestion.py RUN"""

import random
import sys
import time

import numpy as np
import torch

import deeplo

REPEATS = 500

torch.set_num_threads(1)
predictor = deeplo.load(sys.argv[1])
ids, rng = [icon.id for icon in predictor.task.icons], random.Random(0)
predictor.predict([[]])  # the first call indexes the icons
for length in (0, 3, 10, 30):
    seconds = []
    for _ in range(REPEATS):
        prefix, started = rng.sample(ids, min(length, len(ids))), time.process_time()
        predictor.predict([prefix])
        seconds.append(time.process_time() - started)
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    print(f"{length:2} icons so far: median {median:.1f} ms, 99th percentile {slow:.1f} ms of CPU time")
