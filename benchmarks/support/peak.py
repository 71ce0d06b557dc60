"""The most that this machine can multiply on one thread."""

import time

import torch


def peak() -> float:
    """In operations a second: the best of several products of 1,024 × 1,024 matrices, by MKL or oneDNN."""
    matrix, seconds = torch.randn(1024, 1024), []
    for left in [matrix, *([matrix.to_mkldnn()] if torch.backends.mkldnn.is_available() else [])] * 20:
        started = time.process_time()
        torch.nn.functional.linear(left, matrix)
        seconds.append(time.process_time() - started)
    return 2 * 1024**3 / min(seconds)
