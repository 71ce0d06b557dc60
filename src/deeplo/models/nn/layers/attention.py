"""Attention. B is the batch, S source positions, T target positions, M and Q the sizes of a memory and a query."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Memory(NamedTuple):
    """An encoder's states [B, S, M], their keys, which are computed once for all queries, and a mask [B, S]."""

    states: Tensor
    keys: Tensor
    mask: Tensor


class AdditiveAttention(nn.Module):
    """c_t = Σ_s α_ts h_s, with α_t = softmax_s(vᵀ tanh(W q_t + U h_s)) (Bahdanau et al. 2015)."""

    def __init__(self, memory_size: int, query_size: int, size: int) -> None:
        super().__init__()
        self.key = nn.Linear(memory_size, size)
        self.query = nn.Linear(query_size, size, bias=False)
        self.energy = nn.Linear(size, 1, bias=False)

    def remember(self, states: Tensor, mask: Tensor) -> Memory:
        return Memory(states, self.key(states), mask)

    def weights(self, queries: Tensor, memory: Memory) -> Tensor:
        """Return the attention weights α [B, T, S] for queries [B, T, Q]."""
        energies = self.energy((self.query(queries)[:, :, None] + memory.keys[:, None]).tanh_())[..., 0]
        return energies.masked_fill(~memory.mask[:, None], -torch.inf).softmax(2)

    def forward(self, queries: Tensor, memory: Memory) -> Tensor:
        """Return the contexts [B, T, M] for queries [B, T, Q]."""
        return self.weights(queries, memory) @ memory.states
