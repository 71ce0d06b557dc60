"""Making torch's results repeat. This module does not import Lightning."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def reproducibly(seed: int, threads: int) -> Iterator[None]:
    """Seed torch and fix its thread count, which affects rounding. Both are restored afterwards."""
    before = torch.get_num_threads()
    with torch.random.fork_rng(devices=[0] if torch.cuda.is_available() else []):
        torch.manual_seed(seed % 2**63)
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)
