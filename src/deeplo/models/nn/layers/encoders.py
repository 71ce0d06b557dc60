"""Word embeddings, and an encoder that reads a word's characters."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from deeplo.models.nn.kernels.forest import forest_states, runs_as_forest
from deeplo.models.nn.layers.padding import reverse_padded
from deeplo.models.nn.layers.recurrent import PLAIN_LSTM, BiLSTM
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.vocabulary import UNKNOWN


def used_rows(table: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """Return the rows of `table` that `ids` uses, and `ids` renumbered to index those rows."""
    used, ids = ids.unique(return_inverse=True)
    return table.index_select(0, used), ids


def read_symbols(lstm: nn.Module, table: Tensor, ids: Tensor, lengths: Tensor, start: Tensor) -> Tensor:
    """Run an LSTM over embedded symbols by the fastest path. States at padded positions are undefined."""
    if not runs_as_forest(lstm):
        return SymbolReader(lstm, table)(ids, start)
    states, positions = forest_states(lstm, *used_rows(table, ids), lengths, start)
    return nn.functional.embedding(positions, states)


class SymbolEmbedding(nn.Embedding):
    """An embedding that replaces random symbols by the unknown one in training.

    In prediction, a symbol that training never saw is also read as unknown, such as a word of another task.
    """

    is_trained: Tensor
    rates: Tensor | None

    def __init__(self, symbols: int, size: int, dropout: float = 0.0) -> None:
        super().__init__(symbols, size)
        self.dropout = dropout
        self.register_buffer("is_trained", torch.zeros(symbols, dtype=torch.bool))
        self.register_buffer("rates", None, persistent=False)

    def drop_by_count(self, counts: Sequence[int]) -> None:
        """Hide a symbol of count n with probability α / (α + n), for α = `dropout` (Kiperwasser and Goldberg 2016)."""
        self.rates = self.dropout / (self.dropout + torch.tensor([1, *counts]).clamp(min=1))

    def drop(self, ids: Tensor, at_random: bool = True) -> Tensor:
        if not self.training:
            return ids.masked_fill(~self.is_trained[ids], UNKNOWN)
        self.is_trained[ids] = True
        if not at_random:
            return ids
        rates = self.dropout if self.rates is None else self.rates[ids]
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < rates, UNKNOWN)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.drop(input))


class SymbolReader:
    """Runs a one-way LSTM over embedded symbols.

    With a small alphabet it is cheaper to project each symbol once, and feed the LSTM one-hot vectors. cuDNN wants
    the LSTM's own weights, so that is done only on the CPU.
    """

    def __init__(self, lstm: nn.Module, table: Tensor) -> None:
        self._lstm, self._table = lstm, table
        self._folded: list[Tensor] | None = None
        if isinstance(lstm, nn.LSTM) and len(table) < table.shape[1] and table.device.type == "cpu":
            on_input, *others = lstm.parameters()
            self._folded = [on_input @ table.T, *others]
            self._table = torch.eye(len(table), dtype=table.dtype, device=table.device)

    def __call__(self, ids: Tensor, start: Tensor | None = None) -> Tensor:
        """Return the states [B, T, H] for symbols [B, T]. `start` [B, H] is the first cell state, zero by default."""
        inputs = nn.functional.embedding(ids, self._table)
        cell = inputs.new_zeros(1, len(ids), cast(int, self._lstm.hidden_size)) if start is None else start[None]
        if self._folded is None:
            return self._lstm(inputs, (cell.tanh(), cell))[0]
        return torch.lstm(inputs, (cell.tanh(), cell), self._folded, True, 1, 0.0, self._lstm.training, False, True)[0]


class CharacterEncoder(nn.Module):
    """v = [LSTM_f(c_1..c_m); LSTM_b(c_m..c_1)], the two last states (Kann et al. 2018, equation 1).

    Characters [W, C] with lengths [W] give [W, 2 × hidden_size].
    """

    # Words are encoded in bands of length, up to these limits and then all the rest, to save padding.
    _BAND_LIMITS = (4, 8, 16, 64)
    _FEWEST_WORDS_IN_A_BAND = 48

    def __init__(
        self,
        characters: int,
        embedding_size: int,
        hidden_size: int,
        dropout: float,
        recurrence: Recurrence = PLAIN_LSTM,
    ) -> None:
        super().__init__()
        self.embedding = SymbolEmbedding(characters, embedding_size, dropout)
        self.lstm = BiLSTM(embedding_size, hidden_size, recurrence)
        self.output_size = self.lstm.output_size

    def forward(self, characters: Tensor, lengths: Tensor, is_marked: bool = False, drops: bool = True) -> Tensor:
        """Encode words, fastest if they are sorted by length. If `is_marked`, dropout spares the first symbol."""
        dropped = self.embedding.drop(characters, at_random=drops)
        characters = torch.cat([characters[:, :1], dropped[:, 1:]], dim=1) if is_marked else dropped
        if runs_as_forest(self.lstm.forwards):
            return self.lstm.over_symbols(*used_rows(self.embedding.weight, characters), lengths, last_only=True)
        directions = ((self.lstm.forwards, characters), (self.lstm.backwards, reverse_padded(characters, lengths)))
        bands = self._bands(lengths.tolist())
        return torch.cat([self._last_states(lstm, ids, lengths, bands) for lstm, ids in directions], dim=1)

    def _bands(self, lengths: list[int]) -> list[tuple[slice, int]]:
        """Cut the words into slices of similar length. Return each slice with its longest length."""
        cuts = [0]
        for limit in self._BAND_LIMITS:
            cut = sum(length <= limit for length in lengths)
            is_worthwhile = len(lengths) - cut >= self._FEWEST_WORDS_IN_A_BAND or max(lengths) > 2 * limit
            if cut - cuts[-1] >= self._FEWEST_WORDS_IN_A_BAND and cut < len(lengths) and is_worthwhile:
                cuts.append(cut)
        ends = [*cuts[1:], len(lengths)]
        return [(slice(start, end), max(lengths[start:end])) for start, end in zip(cuts, ends, strict=True)]

    def _last_states(self, lstm: nn.Module, ids: Tensor, lengths: Tensor, bands: list[tuple[slice, int]]) -> Tensor:
        read, last = SymbolReader(lstm, self.embedding.weight), []
        for band, longest in bands:
            states = read(ids[band, :longest])
            last.append(states[torch.arange(len(states), device=ids.device), lengths[band] - 1])
        return torch.cat(last)
