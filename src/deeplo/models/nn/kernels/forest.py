"""A fast CPU path for `nn.LSTM`. It skips padding, and computes a prefix that sequences share only once."""

from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn

HAS_NUMBA = find_spec("numba") is not None
_LEAST_HIDDEN_SIZE = 32  # a smaller network is done before the kernels have loaded


def suits_kernels(tensor: Tensor) -> bool:
    return HAS_NUMBA and tensor.is_cpu and tensor.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


def runs_as_forest(layer: nn.Module) -> bool:
    """Return whether the compiled kernels can run this layer. They use one thread, so torch must too."""
    if not isinstance(layer, nn.LSTM) or layer.num_layers > 1 or layer.bidirectional:
        return False
    is_worthwhile = layer.hidden_size >= _LEAST_HIDDEN_SIZE
    return is_worthwhile and suits_kernels(next(layer.parameters())) and torch.get_num_threads() == 1


def forest_states(
    lstm: nn.Module, inputs: Tensor, ids: Tensor, lengths: Tensor, start: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Run a one-layer `nn.LSTM` over the sequences `ids` [B, T], which point into `inputs` [K, M].

    `start` [B, H] is the first cell state, and its tanh the first hidden one. It gives states [S, H], and the
    number of each position's [B, T]; beyond a sequence's length, that of its last.
    """
    from deeplo.models.nn.kernels import forest_kernels

    on_input, on_state, *biases = lstm.parameters()
    cell = inputs.new_zeros(1, on_state.shape[1]) if start is None else start
    forest, positions = forest_kernels.grow(ids.contiguous().numpy(), lengths.contiguous().numpy(), len(cell))
    table = nn.functional.linear(inputs, on_input, biases[0] + biases[1])
    states = _Forest.apply(forest, torch.is_grad_enabled(), table, on_state, cell.tanh(), cell)
    return states, torch.from_numpy(positions)


class _Forest(torch.autograd.Function):
    """The LSTM kernels as an autograd function, with the shapes of `forest_kernels`. It allows one backward pass."""

    @staticmethod
    def forward(
        context: Any, forest: Any, keeps_gates: bool, table: Tensor, weights: Tensor, hidden: Tensor, cell: Tensor
    ) -> Tensor:
        from deeplo.models.nn.kernels import forest_kernels

        roots, nodes = len(cell), len(forest[0])
        hiddens, cells = (cell.new_empty(roots + nodes, cell.shape[1]) for _ in range(2))
        hiddens[:roots], cells[:roots] = hidden, cell
        gates = table.new_empty(nodes if keeps_gates else forest_kernels.BLOCK, table.shape[1])
        forest_kernels.forward(forest, *as_arrays(table, weights.T, hiddens, cells, gates))
        context.forest, context.table_shape = forest, table.shape
        context.save_for_backward(weights, hiddens, cells, gates)
        return hiddens

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        from deeplo.models.nn.kernels import forest_kernels

        weights, hiddens, cells, gates = context.saved_tensors
        d_hidden, d_cells = d_states.clone(memory_format=torch.contiguous_format), torch.zeros_like(cells)
        d_table, roots = gates.new_zeros(context.table_shape), len(cells) - len(gates)
        forest_kernels.backward(context.forest, *as_arrays(weights, cells, gates, d_hidden, d_cells, d_table))
        d_weights = gates.T @ hiddens.index_select(0, torch.from_numpy(context.forest[1]))
        torch.autograd.graph.increment_version(gates)  # makes a second backward pass raise an error
        return None, None, d_table, d_weights, d_hidden[:roots], d_cells[:roots]


def as_arrays(*tensors: Tensor) -> Any:
    return tuple(tensor.detach().contiguous().numpy() for tensor in tensors)
