"""The GRU with variational dropout. B is the batch, T positions, H the hidden size."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from deeplo.models.nn.layers.padding import reverse_padded
from deeplo.models.nn.layers.passthrough import carried


def dropout_mask(like: Tensor, rate: float, training: bool) -> Tensor:
    """Draw one dropout mask for use at every position of a sequence (Gal and Ghahramani 2016)."""
    ones = torch.ones_like(like)
    return ones.bernoulli_(1 - rate) / (1 - rate) if training and rate else ones


class GRUCell(nn.Module):
    """h' = z ⊙ h + (1 - z) ⊙ tanh(W x + r ⊙ U (m ⊙ h)), with gates [r, z] = σ(W x + U (m ⊙ h)) (Cho et al. 2014).

    The dropout mask m is not applied to the carried state, which torch's cell cannot arrange. U starts orthogonal.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.input = nn.Linear(input_size, 3 * size)
        self.recurrent = nn.Linear(size, 3 * size)
        for gate in self.recurrent.weight.detach().chunk(3):
            nn.init.orthogonal_(gate)

    def forward(self, projected: Tensor, hidden: Tensor, mask: Tensor) -> Tensor:
        """Take one step. `projected` is W x, [B, 3H], which the caller computes for all positions at once."""
        sizes = [2 * hidden.shape[1], hidden.shape[1]]
        (gates, new), (own_gates, own_new) = projected.split(sizes, 1), self.recurrent(hidden * mask).split(sizes, 1)
        reset, update = (gates + own_gates).sigmoid().chunk(2, 1)
        return carried(torch.addcmul(new, reset, own_new).tanh(), hidden, update)


class BiGRU(nn.Module):
    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.forwards, self.backwards = GRUCell(input_size, size), GRUCell(input_size, size)
        self.dropout = dropout

    def forward(self, inputs: Tensor, lengths: Tensor, first: Tensor) -> Tensor:
        """Return states [B, T, 2H] for inputs [B, T, input_size], starting both directions from `first` [B, 2H]."""
        forward_first, backward_first = first.chunk(2, 1)
        backward_states = self._run(self.backwards, reverse_padded(inputs, lengths), lengths, backward_first)
        states = self._run(self.forwards, inputs, lengths, forward_first)
        return torch.cat([states, reverse_padded(backward_states, lengths)], 2)

    def _run(self, cell: GRUCell, inputs: Tensor, lengths: Tensor, first: Tensor) -> Tensor:
        """Run one direction on packed sequences, so that each step computes only those that have not ended."""
        input_mask, mask = (dropout_mask(like, self.dropout, self.training) for like in (inputs[:, :1], first))
        packed = pack_padded_sequence(inputs * input_mask, lengths.cpu(), batch_first=True, enforce_sorted=False)
        hidden, states = first[packed.sorted_indices], []
        for projected in cell.input(packed.data).split(packed.batch_sizes.tolist()):
            hidden = cell(projected, hidden[: len(projected)], mask[: len(projected)])
            states.append(hidden)
        return pad_packed_sequence(packed._replace(data=torch.cat(states)), batch_first=True)[0]
