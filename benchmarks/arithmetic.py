"""Each network's share of the machine's peak for matrix products, at its default size on generated data.

The operations are those of the products that one fit computes, padding included. The time is that whole fit's.
"""

import time
from contextlib import ExitStack
from unittest.mock import patch

import torch
from torch.utils.flop_counter import FlopCounterMode

from deeplo.config.compose import Configs
from deeplo.datasets.splits import Partition
from deeplo.models.nn.kernels import forest_kernels
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from support.peak import peak

VECTORS = "embeddings=svd embeddings.dimension=50"
NETWORKS = {
    "char_bilstm": "task=pos dataset=toy",
    "window_bilstm": f"task=ner dataset=toy {VECTORS}",
    "highway_lstm": "task=srl dataset=toy dataset.sentences=60",
    "bilstm_max": f"task=classification dataset=toy {VECTORS}",
    "fasttext": "task=classification dataset=toy",
    "seq2seq": "task=normalization dataset=toy dataset.sentences=100",
    "nmt": "task=translation dataset=toy",
    "lstm": "task=language_modelling dataset=toy",
    "log_bilinear": "task=language_modelling dataset=toy",
    "icon_lstm": f"task=language_modelling dataset=toy dataset.icons=toy {VECTORS}",
    "rnn": "task=copying dataset=copying dataset.sequences=400",
}


def operations(run: Run, trial: Partition) -> int:
    """Torch's counter sees neither into oneDNN's LSTM, which is therefore turned off, nor into the forest's kernels."""
    with ExitStack() as stack:
        stack.enter_context(torch.backends.mkldnn.flags(enabled=False, allow_tf32=None))
        forward, backward = (
            stack.enter_context(patch.object(forest_kernels, name, wraps=getattr(forest_kernels, name)))
            for name in ("forward", "backward")
        )
        counter = stack.enter_context(FlopCounterMode(display=False))
        run._fit_and_score(trial, None)
    calls = [(call.args[0], call.args[2]) for call in forward.mock_calls] + [
        call.args[:2] for call in backward.mock_calls
    ]
    return counter.get_total_flops() + sum(2 * len(forest[0]) * weights.size for forest, weights in calls)


def main() -> None:
    torch.set_num_threads(1)
    best, configs = peak(), Configs()
    print(f"Peak: {best / 1e9:.0f} GFLOP/s on one thread")
    for model, keys in NETWORKS.items():
        job = make_plan([*keys.split(), f"model={model}", "trainer.max_epochs=2"], False, configs).jobs[0]
        run = Run(job, lambda progress: None)
        trial = Partition(run.splits.whole.labelled, {})
        count, started = operations(run, trial), time.process_time()
        run._fit_and_score(trial, None)
        rate = count / (time.process_time() - started)
        print(f"{model:15}{rate / 1e9:6.1f} GFLOP/s{rate / best:6.0%}", flush=True)


if __name__ == "__main__":
    main()
