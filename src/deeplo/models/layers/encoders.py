"""Encoders of words: by identity, and by spelling."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.models.layers.recurrent import BiLSTM, reverse_padded
from deeplo.models.vocabulary import UNKNOWN


def padded(sequences: Sequence[Sequence[int]], padding: int = 0) -> Tensor:
    """[sequences, longest], filled from the left."""
    table = np.full((len(sequences), max(map(len, sequences))), padding, np.int64)
    for row, sequence in zip(table, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(table)


def length_mask(lengths: Tensor, longest: int) -> Tensor:
    return torch.arange(longest, device=lengths.device) < lengths[:, None]


class SymbolEmbedding(nn.Embedding):
    """In training, a share of the symbols is replaced by the unknown one (Kiperwasser and Goldberg 2016)."""

    def __init__(self, symbols: int, size: int, dropout: float) -> None:
        super().__init__(symbols, size)
        self.dropout = dropout

    def drop(self, ids: Tensor) -> Tensor:
        if not self.training or not self.dropout:
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.dropout, UNKNOWN)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.drop(input))


class CharacterEncoder(nn.Module):
    """v = [LSTM_f(c_1..c_m); LSTM_b(c_m..c_1)], the two last states (Kann et al. 2018, equation 1).

    Characters [W, C] with lengths [W] give [W, 2 × hidden_size].
    """

    # Words are encoded in bands of length, up to these limits and then all the rest, to save padding.
    _BAND_LIMITS = (4, 8, 16, 64)
    _FEWEST_WORDS_IN_A_BAND = 48

    def __init__(self, characters: int, embedding_size: int, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.embedding = SymbolEmbedding(characters, embedding_size, dropout)
        self.lstm = BiLSTM(embedding_size, hidden_size)
        self.output_size = self.lstm.output_size

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """Fastest when the words come sorted by length."""
        characters = self.embedding.drop(characters)
        directions = ((self.lstm.forwards, characters), (self.lstm.backwards, reverse_padded(characters, lengths)))
        bands = self._bands(lengths.tolist())
        return torch.cat([self._last_states(lstm, ids, lengths, bands) for lstm, ids in directions], dim=1)

    def _bands(self, lengths: list[int]) -> list[tuple[slice, int]]:
        """Runs of words, each with its longest length."""
        cuts = [0]
        for limit in self._BAND_LIMITS:
            cut = sum(length <= limit for length in lengths)
            is_worthwhile = len(lengths) - cut >= self._FEWEST_WORDS_IN_A_BAND or max(lengths) > 2 * limit
            if cut - cuts[-1] >= self._FEWEST_WORDS_IN_A_BAND and cut < len(lengths) and is_worthwhile:
                cuts.append(cut)
        ends = [*cuts[1:], len(lengths)]
        return [(slice(start, end), max(lengths[start:end])) for start, end in zip(cuts, ends, strict=True)]

    def _last_states(self, lstm: nn.LSTM, ids: Tensor, lengths: Tensor, bands: list[tuple[slice, int]]) -> Tensor:
        table: Tensor = self.embedding.weight
        weights: list[Tensor] = list(lstm.parameters())  # those on the input come first
        # With a small alphabet it is cheaper to project each character once, and feed the LSTM one-hot vectors.
        # cuDNN wants the LSTM's own weights, so this is for the CPU.
        is_folded = len(table) < table.shape[1] and table.device.type == "cpu"
        if is_folded:
            weights[0] = weights[0] @ table.T
            table = torch.eye(len(table), dtype=table.dtype, device=table.device)
        last = []
        for band, longest in bands:
            inputs = nn.functional.embedding(ids[band, :longest], table)
            zeros = inputs.new_zeros(1, len(inputs), lstm.hidden_size)
            if is_folded:
                states = torch.lstm(inputs, (zeros, zeros), weights, True, 1, 0.0, self.training, False, True)[0]
            else:
                states = lstm(inputs)[0]
            last.append(states[torch.arange(len(inputs), device=ids.device), lengths[band] - 1])
        return torch.cat(last)
