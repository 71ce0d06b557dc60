"""The two recurrent halves of an encoder-decoder. B is the batch, S and T source and target positions, H hidden."""

import torch
from torch import Tensor, nn

from deeplo.models.nn.layers.recurrent import PLAIN_LSTM, BiLSTM, recurrent_layer
from deeplo.models.nn.recurrence import Recurrence


class Encoder(nn.Module):
    """h = BiLSTM(E x): symbols [B, S] with lengths [B] give [B, S, 2H]."""

    def __init__(
        self, symbols: int, embedding_size: int, hidden_size: int, dropout: float, recurrence: Recurrence = PLAIN_LSTM
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, embedding_size)
        self.dropout = nn.Dropout(dropout)
        self.lstm = BiLSTM(embedding_size, hidden_size, recurrence)
        self.output_size = self.lstm.output_size

    def forward(self, symbols: Tensor, lengths: Tensor) -> Tensor:
        return self.lstm(self.dropout(self.embedding(symbols)), lengths)


class Decoder(nn.Module):
    """s_t = LSTM(s_t-1, E y_t-1), and o_t = tanh(W [s_t; c_t]) for a context c_t (Luong et al. 2015).

    The context is not fed back into the LSTM, so in training all steps are one call.
    """

    def __init__(
        self,
        symbols: int,
        embedding_size: int,
        hidden_size: int,
        memory_size: int,
        dropout: float,
        recurrence: Recurrence = PLAIN_LSTM,
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, embedding_size)
        self.dropout = nn.Dropout(dropout)
        self.bridge = nn.Linear(memory_size, hidden_size)
        self.lstm = recurrent_layer(embedding_size, hidden_size, recurrence)
        self.mix = nn.Linear(hidden_size + memory_size, hidden_size)

    def start(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """Return the first hidden and cell states, each [B, H], from the encoder's state at the first position."""
        cell = self.bridge(encoded[:, 0])
        return cell.tanh(), cell

    def forward(self, previous: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Read symbols [B, T]. Return the states s [B, T, H], and the last hidden and cell states."""
        states, (hidden, cell) = self.lstm(self.dropout(self.embedding(previous)), (hidden[None], cell[None]))
        return states, hidden[0], cell[0]

    def output(self, states: Tensor, contexts: Tensor) -> Tensor:
        """Combine states and contexts into the outputs o, [B, T, H]."""
        return self.dropout(self.mix(torch.cat([states, contexts], dim=2)).tanh())
