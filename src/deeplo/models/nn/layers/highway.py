"""The encoders of `highway_lstm`. B is the batch, T positions, W words and C characters."""

import torch
from torch import Tensor, nn

from deeplo.models.nn.layers.encoders import SymbolEmbedding
from deeplo.models.nn.layers.padding import length_mask, reverse_padded
from deeplo.models.nn.layers.passthrough import carried
from deeplo.models.nn.layers.recurrent import PLAIN_LSTM, recurrent_layer
from deeplo.models.nn.recurrence import Recurrence


class CharacterConvolution(nn.Module):
    """v = max_i tanh(W [c_i; …; c_i+width-1] + b), over windows centred on each character (Ma and Hovy 2016).

    Characters [W, C] with lengths [W] give [W, size].
    """

    def __init__(self, characters: int, size: int, width: int) -> None:
        super().__init__()
        self.embedding = SymbolEmbedding(characters, size)
        self.convolution = nn.Conv1d(size, size, width, padding=width // 2)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        mask = length_mask(lengths, characters.shape[1])[:, None, :]
        windows = self.convolution(self.embedding(characters).transpose(1, 2) * mask)
        return windows.masked_fill(~mask, -torch.inf).amax(2).tanh()


class HighwayLayer(nn.Module):
    """h_t = r_t ∘ s_t + (1 - r_t) ∘ W x_t, with s = LSTM(x) and r_t = σ(U s_t-1 + V x_t + b) (He et al. 2017).

    The paper feeds h back into the LSTM. Here the LSTM keeps its own state s, so that a layer is a single call.
    """

    def __init__(self, input_size: int, hidden_size: int, recurrence: Recurrence = PLAIN_LSTM) -> None:
        super().__init__()
        self.lstm = recurrent_layer(input_size, hidden_size, recurrence)
        self.from_input = nn.Linear(input_size, 2 * hidden_size)
        self.from_state = nn.Linear(hidden_size, hidden_size, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        states = self.lstm(inputs)[0]
        skipped, gate = self.from_input(inputs).chunk(2, dim=2)
        previous = nn.functional.pad(states[:, :-1], (0, 0, 1, 0))
        return carried(skipped, states, (gate + self.from_state(previous)).sigmoid())


class HighwayStack(nn.Module):
    """Layers that read forwards and backwards in turn (Zhou and Xu 2015), with dropout before each."""

    def __init__(
        self, input_size: int, hidden_size: int, layers: int, dropout: float, recurrence: Recurrence = PLAIN_LSTM
    ) -> None:
        super().__init__()
        sizes = [input_size] + [hidden_size] * (layers - 1)
        self.layers = nn.ModuleList(HighwayLayer(size, hidden_size, recurrence) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        states = inputs
        for number, layer in enumerate(self.layers):
            states = layer(self.dropout(reverse_padded(states, lengths) if number else states))
        return states if len(self.layers) % 2 else reverse_padded(states, lengths)
