"""What the processor can do in bfloat16."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch


def has_fast_bfloat16() -> bool:
    """Return whether the processor multiplies in bfloat16 itself. Others would emulate that, slowly."""
    with suppress(AttributeError):  # torch does not promise these two functions
        return torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return False


@contextmanager
def kernels_for(precision: str) -> Iterator[None]:
    """Turn oneDNN off in bfloat16 unless the processor has that type, because its LSTM would fail without it."""
    backend: Any = torch.backends.mkldnn
    was_enabled = backend.enabled
    backend.enabled = was_enabled and (precision != "bf16-mixed" or has_fast_bfloat16())
    try:
        yield
    finally:
        backend.enabled = was_enabled
