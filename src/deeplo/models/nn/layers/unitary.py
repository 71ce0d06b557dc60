"""The unitary-evolution RNN of Arjovsky et al. 2016. B is the batch, T the steps, and N counts complex units."""

import math

import torch
from torch import Tensor, nn

from deeplo.core.errors import require
from deeplo.models.nn.layers.passthrough import State

_MOST_UNITS_FOR_A_MATRIX = 128  # up to here, one product with W is faster than its eight factors


class UnitaryRNN(nn.Module):
    """h' = modReLU(W h + V x), with W = D₃ R₂ F⁻¹ D₂ Π R₁ F D₁ and modReLU(z) = ReLU(|z| + b) z / |z|.

    Each D is a diagonal of phases, each R a reflection, F the Fourier transform and Π a fixed permutation.
    `hidden_size` is 2N, since the outputs are the real parts and then the imaginary ones.
    """

    permutation: Tensor

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        require(hidden_size % 2 == 0, "A unitary cell has two outputs for each unit. Make model.hidden_size even.")
        self.hidden_size, units = hidden_size, hidden_size // 2
        self.on_input = nn.Parameter(nn.init.xavier_uniform_(torch.empty(hidden_size, input_size)))
        self.phases = nn.Parameter(torch.empty(3, units).uniform_(-math.pi, math.pi))
        self.mirrors = nn.Parameter(torch.empty(2, units, 2).uniform_(-1, 1))
        self.bias = nn.Parameter(torch.zeros(units))
        self.first = nn.Parameter(torch.empty(1, hidden_size).uniform_(-1, 1) * math.sqrt(3 / hidden_size))
        self.register_buffer("permutation", torch.randperm(units))

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """[B, T, input_size] gives [B, T, 2N] and the last state."""
        first = self.first.expand(len(inputs), -1) if state is None else state[0][0]
        is_small = len(self.bias) <= _MOST_UNITS_FOR_A_MATRIX
        matrix = self._evolved(torch.eye(self.hidden_size, device=inputs.device)) if is_small else None
        hidden, states = first, []
        for given in (inputs @ self.on_input.T).unbind(1):
            total = given + self._evolved(hidden) if matrix is None else torch.addmm(given, hidden, matrix)
            parts = total.view(len(total), 2, -1)
            inverse_length = ((parts * parts).sum(1, keepdim=True) + 1e-10).rsqrt()
            hidden = (parts * (self.bias * inverse_length + 1).relu()).view_as(total)
            states.append(hidden)
        return torch.stack(states, dim=1), (hidden[None], first[None] if state is None else state[1])

    def _evolved(self, states: Tensor) -> Tensor:
        """W h for each row of [rows, 2N]."""
        turns = torch.complex(self.phases.cos(), self.phases.sin())
        mirrors = torch.view_as_complex(self.mirrors / self.mirrors.norm(dim=(1, 2), keepdim=True))
        rows = torch.complex(*states.chunk(2, dim=1))
        rows = _reflected(torch.fft.fft(rows * turns[0], norm="ortho"), mirrors[0])[:, self.permutation]
        rows = _reflected(torch.fft.ifft(rows * turns[1], norm="ortho"), mirrors[1]) * turns[2]
        return torch.cat([rows.real, rows.imag], dim=1)


def _reflected(rows: Tensor, mirror: Tensor) -> Tensor:
    return rows - 2 * (rows @ mirror.conj())[:, None] * mirror
