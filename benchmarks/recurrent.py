"""The CPU time of one update on the addition task at the size of Miceli Barone 2018, on one thread."""

import sys
import time
from collections.abc import Callable
from statistics import median

import torch
from torch import nn

from deeplo.models.nn.layers.passthrough import Passthrough
from deeplo.models.nn.recurrence import Recurrence

STATE, RANK, STEPS, BATCH, ROUNDS = 128, 24, 750, 20, 11
LEAST_GAINS = {"plain path": 3.5, "nn.GRU": 4.0}


def updater(layer: nn.Module) -> Callable[[], float]:
    """A function that makes an update, from the inputs to the optimiser's step, and returns its seconds."""
    head = nn.Linear(STATE, 1)
    weights = [*layer.parameters(), *head.parameters()]
    optimizer = torch.optim.RMSprop(weights, 0.001, alpha=0.9)
    inputs, sums = torch.rand(BATCH, STEPS, 2), torch.rand(BATCH, 1)

    def update() -> float:
        started = time.process_time()
        optimizer.zero_grad()
        nn.functional.mse_loss(head(layer(inputs)[0][:, -1]), sums).backward()
        nn.utils.clip_grad_value_(weights, 1)
        optimizer.step()
        return time.process_time() - started

    return update


def main() -> int:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    tuned, plain = (Passthrough(2, STATE, Recurrence(cell="gru", rank=RANK, carry_bias=4)) for _ in range(2))
    plain.is_tuned = False
    gru = nn.GRU(2, STATE, batch_first=True)
    gru.bias_hh_l0.data[STATE : 2 * STATE] = 4  # or its gradient would vanish, and subnormal numbers slow it down
    updates = {"tuned path": updater(tuned), "plain path": updater(plain), "nn.GRU": updater(gru)}
    rounds = [{name: update() for name, update in updates.items()} for _ in range(1 + ROUNDS)][1:]
    seconds = {name: median(each[name] for each in rounds) for name in updates}
    gains = {name: own / seconds["tuned path"] for name, own in seconds.items()}
    for name in updates:
        print(f"{name}: {1000 * seconds[name]:.0f} ms an update, {gains[name]:.1f} times the tuned path's")
    return int(any(gains[name] < least for name, least in LEAST_GAINS.items()))


if __name__ == "__main__":
    sys.exit(main())
