"""The unitary-evolution RNN of Arjovsky et al. 2016. B is the batch, T the steps, and N counts complex units."""

import math

import torch
from torch import Tensor, nn

from deeplo.data.errors import require
from deeplo.models.layers.passthrough import State

_MOST_UNITS_FOR_A_MATRIX = 192  # up to here, one product with W is faster than its eight factors


class UnitaryRNN(nn.Module):
    """h' = modReLU(W h + V x), with W = D₃ R₂ F⁻¹ D₂ Π R₁ F D₁ and modReLU(z) = ReLU(|z| + b) z / |z|.

    Each D is a diagonal of phases, each R a reflection, F the Fourier transform and Π a fixed permutation.
    `hidden_size` is 2N, since the outputs are the real and imaginary parts.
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
        units, hidden, states = len(self.bias), _complex(first), []
        turns = torch.polar(torch.ones_like(self.phases), self.phases).unbind()
        mirrors = torch.view_as_complex(self.mirrors / self.mirrors.norm(dim=(1, 2), keepdim=True)).unbind()

        def evolved(rows: Tensor) -> Tensor:
            rows = _reflected(torch.fft.fft(rows * turns[0], norm="ortho"), mirrors[0])[:, self.permutation]
            return _reflected(torch.fft.ifft(rows * turns[1], norm="ortho"), mirrors[1]) * turns[2]

        matrix = evolved(torch.eye(units, device=hidden.device)) if units <= _MOST_UNITS_FOR_A_MATRIX else None
        for given in _complex(inputs @ self.on_input.T).unbind(1):
            total = given + evolved(hidden) if matrix is None else torch.addmm(given, hidden, matrix)
            length = ((total * total.conj()).real + 1e-10).sqrt()
            hidden = total * ((length + self.bias).relu() / length)
            states.append(hidden)
        outputs = torch.view_as_real(torch.stack(states, dim=1)).flatten(2)
        return outputs, (outputs[None, :, -1], first[None] if state is None else state[1])


def _complex(parts: Tensor) -> Tensor:
    return torch.view_as_complex(parts.unflatten(-1, (-1, 2)).contiguous())


def _reflected(rows: Tensor, mirror: Tensor) -> Tensor:
    return rows - 2 * (rows @ mirror.conj())[:, None] * mirror
