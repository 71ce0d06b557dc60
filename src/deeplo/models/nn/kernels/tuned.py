"""A fast CPU path for `Passthrough`. All time steps form one autograd node, with a hand-derived gradient."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from deeplo.models.nn.kernels import passthrough_kernels as kernels
from deeplo.models.nn.kernels.forest import as_arrays

_KERNELS = {"gru": (kernels.gru_forward, kernels.gru_backward), "lstm": (kernels.lstm_forward, kernels.lstm_backward)}


class TunedSteps(torch.autograd.Function):
    """Shapes are as in `passthrough_kernels`, with `right` [G, D, N] and `left` [G, N, D], or [G, N, N] if D is 0.

    It overwrites `projected`, which saves most of the memory traffic but allows only one backward pass.
    """

    @staticmethod
    def forward(
        context: Any, cell_kind: str, projected: Tensor, hidden: Tensor, cell: Tensor, mask: Tensor, *weights: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the hidden states [T, B, N] and the last cell state. A GRU returns `cell` unchanged."""
        (steps, batch, gates, size), (right, left, diagonal) = projected.shape, weights
        hiddens = hidden.new_empty(steps + 1, batch, size)
        cells = cell.new_empty(steps + 1 if cell_kind == "lstm" else 1, batch, size)
        hiddens[0], cells[0] = hidden, cell
        trace = projected, hiddens, cells, hidden.new_zeros(steps, gates, batch, right.shape[1]), mask
        _KERNELS[cell_kind][0](as_arrays(*trace), as_arrays(right.mT, left.mT, diagonal), _scratch(mask))
        context.cell_kind = cell_kind
        context.save_for_backward(*trace, *weights)
        return hiddens[1:], cells[-1]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, d_outputs: Tensor, d_cell: Tensor) -> tuple[Tensor | None, ...]:
        *trace, right, left, diagonal = context.saved_tensors
        d_projected, mask = trace[0], trace[-1]
        d_state = torch.stack([torch.zeros_like(d_cell), d_cell])
        d_right, d_left, d_diagonal = (each.new_zeros(each.shape) for each in (right, left.mT, diagonal))
        _KERNELS[context.cell_kind][1](
            as_arrays(*trace),
            as_arrays(right, left, diagonal),
            _scratch(mask),
            d_outputs.contiguous().numpy(),
            d_state.numpy(),
            as_arrays(d_right, d_left, d_diagonal),
        )
        torch.autograd.graph.increment_version(d_projected)  # makes a second backward pass raise an error
        return None, d_projected, d_state[0], d_state[1], None, d_right, d_left.mT, d_diagonal


def _scratch(mask: Tensor) -> kernels.Array:
    """Allocate space for the masked state, its gradient, and the gradients of up to four gates."""
    return np.empty((2 + 4, *mask.shape), np.float32)
