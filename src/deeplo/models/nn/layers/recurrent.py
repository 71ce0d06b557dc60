"""Recurrent layers as `model.recurrence` describes them, one-way and bidirectional."""

import torch
from torch import Tensor, nn

from deeplo.models.nn.kernels.forest import forest_states, runs_as_forest
from deeplo.models.nn.layers.padding import length_mask, reverse_padded
from deeplo.models.nn.layers.passthrough import Passthrough, State
from deeplo.models.nn.layers.unitary import UnitaryRNN
from deeplo.models.nn.recurrence import Recurrence

PLAIN_LSTM = Recurrence()


def recurrent_layer(
    input_size: int, hidden_size: int, recurrence: Recurrence, layers: int = 1, dropout: float = 0.0
) -> nn.Module:
    """Build a layer with the interface of a batch-first `nn.LSTM`. `dropout` applies between layers."""
    if recurrence == PLAIN_LSTM:
        return nn.LSTM(input_size, hidden_size, layers, batch_first=True, dropout=dropout if layers > 1 else 0.0)
    if layers > 1:
        sizes = [input_size] + [hidden_size] * (layers - 1)
        return _Stack([recurrent_layer(size, hidden_size, recurrence) for size in sizes], dropout)
    if recurrence.cell == "unitary":
        return UnitaryRNN(input_size, hidden_size)
    return Passthrough(input_size, hidden_size, recurrence)


class _Stack(nn.Module):
    def __init__(self, layers: list[nn.Module], dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        last = []
        for n, layer in enumerate(self.layers):
            own = None if state is None else (state[0][n, None], state[1][n, None])
            inputs, own = layer(self.dropout(inputs) if n else inputs, own)
            last.append(own)
        hidden, cell = map(torch.cat, zip(*last, strict=True))
        return inputs, (hidden, cell)


class BiLSTM(nn.Module):
    """Two one-way layers on padded input. It equals a packed `nn.LSTM`, and on small batches is much faster."""

    def __init__(self, input_size: int, hidden_size: int, recurrence: Recurrence = PLAIN_LSTM) -> None:
        super().__init__()
        self.forwards = recurrent_layer(input_size, hidden_size, recurrence)
        self.backwards = recurrent_layer(input_size, hidden_size, recurrence)
        self.output_size = 2 * hidden_size

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Return states [B, T, 2 × hidden_size] for inputs [B, T, input_size]. Those at padding are undefined."""
        if runs_as_forest(self.forwards):
            is_real = length_mask(lengths, inputs.shape[1])
            real = inputs.flatten(0, 1).index_select(0, is_real.flatten().nonzero()[:, 0])
            return self.over_symbols(real, is_real.flatten().cumsum(0).view_as(is_real) - 1, lengths)
        backward_states = self.backwards(reverse_padded(inputs, lengths))[0]
        return torch.cat([self.forwards(inputs)[0], reverse_padded(backward_states, lengths)], dim=2)

    def over_symbols(self, table: Tensor, ids: Tensor, lengths: Tensor, last_only: bool = False) -> Tensor:
        """Run the kernels on `ids` [B, T], which index `table`. With `last_only`, return only the final states."""
        ahead, in_ahead = forest_states(self.forwards, table, ids, lengths)
        back, in_back = forest_states(self.backwards, table, reverse_padded(ids, lengths), lengths)
        wanted = (in_ahead[:, -1], in_back[:, -1]) if last_only else (in_ahead, reverse_padded(in_back, lengths))
        return torch.cat([*map(nn.functional.embedding, wanted, (ahead, back))], dim=-1)
