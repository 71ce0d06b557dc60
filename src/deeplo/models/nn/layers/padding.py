"""Sequences of unequal length in one tensor. B is the batch and T the longest length."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def padded(sequences: Sequence[Sequence[int]], padding: int = 0) -> Tensor:
    """Stack sequences into [B, T], with padding at the end of each row."""
    table = np.full((len(sequences), max(map(len, sequences))), padding, np.int64)
    for row, sequence in zip(table, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(table)


def length_mask(lengths: Tensor, longest: int) -> Tensor:
    return torch.arange(longest, device=lengths.device) < lengths[:, None]


def reverse_padded(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sequence of [B, T, ...] within its length; the padding stays at the end."""
    steps = torch.arange(sequences.shape[1], device=sequences.device)
    sources = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    return sequences.gather(1, sources.view(*sources.shape, *[1] * (sequences.dim() - 2)).expand_as(sequences))
