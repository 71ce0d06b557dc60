"""A bidirectional LSTM over padded sequences."""

import torch
from torch import Tensor, nn


def reverse_padded(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sequence of [B, T, ...] within its length; the padding stays at the end."""
    steps = torch.arange(sequences.shape[1], device=sequences.device)
    sources = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    return sequences.gather(1, sources.view(*sources.shape, *[1] * (sequences.dim() - 2)).expand_as(sequences))


class BiLSTM(nn.Module):
    """Two one-way LSTMs on padded input. It equals a packed `nn.LSTM`, and on small batches is much faster."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.backwards = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.output_size = 2 * hidden_size

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, input_size] and [B] give [B, T, 2 × hidden_size]. States at padded positions mean nothing."""
        backward_states = self.backwards(reverse_padded(inputs, lengths))[0]
        return torch.cat([self.forwards(inputs)[0], reverse_padded(backward_states, lengths)], dim=2)
