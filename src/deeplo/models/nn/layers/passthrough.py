"""GRU and LSTM layers with full, low-rank, or low-rank plus diagonal recurrent matrices (Miceli Barone 2018).

B is the batch, T the steps, G the gates, M the input, N the state and D the rank.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from deeplo.core.errors import Notice
from deeplo.models.nn.kernels.forest import HAS_NUMBA, suits_kernels
from deeplo.models.nn.recurrence import Recurrence
from deeplo.training.network import Constrained

State = tuple[Tensor, Tensor]
"""Hidden and cell states, each [layers, B, N], as `nn.LSTM` has them. A layer without a cell leaves that as it is."""

_GATES = {"gru": 3, "lstm": 4}


class Passthrough(Constrained):
    """Gate k is a function of W_k x + b_k + U_k h, with U_k = L_k R_k + diag(d_k) (equations 2 to 4).

    GRU:  γ, ω = σ(…), π = tanh(W x + b + U (ω ∘ h)), h' = γ ∘ h + (1 - γ) ∘ π. `nn.GRU` applies ω after U.
    LSTM: γ, i, o = σ(…), π = tanh(…), c' = γ ∘ c + i ∘ π, h' = o ∘ tanh(c').

    The gates are in those orders. Without a rank, `left` is U itself. Weight normalisation (Salimans and Kingma 2016)
    gives every row of W, L and R length 1, and then those of W and L a trained scale (section 3.5.1).
    """

    def __init__(self, input_size: int, hidden_size: int, recurrence: Recurrence) -> None:
        super().__init__()
        self.hidden_size, self.recurrence = hidden_size, recurrence
        self.is_tuned = True
        gates, rank = _GATES[recurrence.cell], recurrence.rank
        self.on_input = _glorot(gates, hidden_size, input_size)
        self.left = _glorot(gates, hidden_size, rank or hidden_size)
        self.right = _glorot(1 if recurrence.tied else gates, rank, hidden_size) if rank else None
        self.diagonal = nn.Parameter(torch.zeros(gates, hidden_size)) if rank and recurrence.diagonal else None
        self.scales = nn.Parameter(torch.ones(2, gates, hidden_size, 1)) if recurrence.weight_norm else None
        self.bias = nn.Parameter(torch.zeros(gates, hidden_size))
        nn.init.constant_(self.bias[0], recurrence.carry_bias)

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """Read inputs [B, T, M]. Return the hidden states [B, T, N] and the last state."""
        on_input, left, right = self._matrices()
        ones = inputs.new_ones(len(inputs), self.hidden_size)
        hidden, cell = (0 * ones, 0 * ones) if state is None else (state[0][0], state[1][0])
        mask = nn.functional.dropout(ones, self.recurrence.dropout, self.training)
        # As one more input, the bias saves two passes over the largest tensor.
        steps = nn.functional.pad(inputs.transpose(0, 1), (0, 1), value=1)
        projected = steps @ torch.cat([on_input, self.bias[:, :, None]], dim=2).flatten(0, 1).T.contiguous()
        run = self._tuned if self.is_tuned and suits_kernels(inputs) and inputs.shape[1] > 1 else self._plain
        states, cell = run(projected.unflatten(2, self.bias.shape), hidden, cell, mask, left, right)
        return states.transpose(0, 1), (states[-1:], cell[None])

    def _matrices(self) -> tuple[Tensor, Tensor, Tensor | None]:
        """Return W [G, N, M], L [G, N, D] and R [G, D, N], after any weight normalisation."""
        right = None if self.right is None else self.right.expand(len(self.left), -1, -1)
        if self.scales is None:
            return self.on_input, self.left, right
        on_input, left = self.scales[0] * _unit_rows(self.on_input), self.scales[1] * _unit_rows(self.left)
        return on_input, left, None if right is None else _unit_rows(right)

    def _plain(
        self, projected: Tensor, hidden: Tensor, cell: Tensor, mask: Tensor, left: Tensor, right: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Run the equations in plain torch on inputs [T, B, G, N]. Return [T, B, N] and the last cell state."""
        lefts = left.mT.unbind()
        rights = None if right is None else right.mT.unbind()
        diagonals = None if self.diagonal is None else self.diagonal.unbind()

        def gate(k: int, given: tuple[Tensor, ...], seen: Tensor) -> Tensor:
            total = torch.addmm(given[k], seen if rights is None else seen @ rights[k], lefts[k])
            return total if diagonals is None else torch.addcmul(total, seen, diagonals[k])

        states = []
        for step in projected.unbind():
            given, seen = step.unbind(1), hidden * mask if self.recurrence.dropout else hidden
            if self.recurrence.cell == "gru":
                carry, reset = (gate(k, given, seen).sigmoid() for k in range(2))
                hidden = carried(gate(2, given, reset * seen).tanh(), hidden, carry)
            else:
                carry, enter, leave = (gate(k, given, seen).sigmoid() for k in range(3))
                cell = torch.addcmul(carry * cell, enter, gate(3, given, seen).tanh())
                hidden = leave * cell.tanh()
            states.append(hidden)
        return torch.stack(states), cell

    def _tuned(
        self, projected: Tensor, hidden: Tensor, cell: Tensor, mask: Tensor, left: Tensor, right: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        from deeplo.models.nn.kernels.tuned import TunedSteps

        right = left[:, :0].detach() if right is None else right
        diagonal = torch.zeros_like(self.bias) if self.diagonal is None else self.diagonal
        return TunedSteps.apply(self.recurrence.cell, projected, hidden, cell, mask, right, left, diagonal)

    def recurrent_parameters(self) -> int:
        """Count the parameters of the recurrent matrices and the biases, as the paper does."""
        return sum(each.numel() for each in (self.left, self.right, self.diagonal, self.bias) if each is not None)

    def notices(self) -> Iterator[Notice]:
        if not HAS_NUMBA:
            yield Notice("On a CPU, these recurrent layers are several times faster after: pip install numba")
        if self.right is not None and self.left.numel() + self.right.numel() >= len(self.left) * self.hidden_size**2:
            yield Notice(f"A rank of {len(self.right[0])} saves no parameters with {self.hidden_size} units. Lower it.")

    @torch.no_grad()
    def constrain(self) -> None:
        """Clip each row to `max_norm`. Otherwise R could grow while L shrinks, until it overflows."""
        for matrix in (self.on_input, self.left, self.right):
            if matrix is not None and self.recurrence.max_norm is not None:
                matrix.mul_((self.recurrence.max_norm / matrix.norm(dim=2, keepdim=True)).clamp(max=1))


def carried(proposal: Tensor, hidden: Tensor, carry: Tensor) -> Tensor:
    """Return γ ∘ h + (1 - γ) ∘ π. In mixed precision, the result keeps the precision of the state h."""
    return torch.lerp(proposal.to(hidden.dtype), hidden, carry.to(hidden.dtype))


def _glorot(gates: int, rows: int, columns: int) -> nn.Parameter:
    bound = (6 / (rows + columns)) ** 0.5
    return nn.Parameter(torch.empty(gates, rows, columns).uniform_(-bound, bound))


def _unit_rows(matrices: Tensor) -> Tensor:
    return matrices * matrices.square().sum(2, keepdim=True).rsqrt()
