"""The loops over time of `Passthrough`'s GRU and LSTM, forwards and backwards, compiled by numba.

T is the steps, B the batch, G the gates, N the state and D the rank, which is 0 for full matrices.

- `trace` is `gates`, `hidden`, `cells`, `narrow`, and recurrent dropout's `mask` [B, N].
- `gates` [T, B, G, N] comes in as the projected inputs. Going forwards overwrites it with the gates' values, and
  going backwards with the gradient of the projected inputs.
- `hidden` and `cells` [T + 1, B, N] start with the first state. `narrow` [T, G, B, D] keeps each R h.
- `weights` is R, L and the diagonal, each by gate. R and L are laid out to multiply from the right.
- A name that starts with `d_` is the loss's gradient with respect to the rest of that name.

No loop writes two gates of a step. LLVM cannot tell that they lie apart, and would fall back to scalar code.
"""

from numpy import float32

from deeplo.models.nn.kernels.kernel_maths import HALF, ONE, Array, flushed, helper, kernel, tanh
from deeplo.models.nn.kernels.small_products import add_product

Trace = tuple[Array, Array, Array, Array, Array]
Weights = tuple[Array, Array, Array]


@helper
def _multiply(product: Array, first: Array, second: Array) -> None:
    for b in range(len(product)):
        for n in range(product.shape[1]):
            product[b, n] = first[b, n] * second[b, n]


@helper
def _gate(g: int, step: Array, narrow: Array, seen: Array, weights: Weights) -> None:
    """Add (L R + diagonal) `seen` to gate g, and squash it: the last by tanh, others by σ(x) = ½ + ½ tanh(x / 2)."""
    (right, left, diagonal), own = weights, narrow[g]
    if own.size:
        add_product(own, seen, right[g])
    add_product(step[:, g], own if own.size else seen, left[g])
    scale = ONE if g == len(left) - 1 else HALF
    for b in range(len(seen)):
        for n in range(seen.shape[1]):
            step[b, g, n] = ONE - scale + scale * tanh(scale * (step[b, g, n] + diagonal[g, n] * seen[b, n]))


@helper
def _gate_back(
    g: int,
    step: Array,
    narrow: Array,
    seen: Array,
    weights: Weights,
    d_values: Array,
    d_seen: Array,
    d_weights: Weights,
) -> None:
    """From the gradient of gate g's value, add its share to `d_seen` and `d_weights`."""
    (right, left, diagonal), (d_right, d_left, d_diagonal), own = weights, d_weights, narrow[g]
    is_tanh = float32(g == len(left) - 1)
    for b in range(len(seen)):
        for n in range(seen.shape[1]):
            step[b, g, n] = d_sum = d_values[g, b, n] * (ONE - step[b, g, n]) * (is_tanh + step[b, g, n])
            d_seen[b, n] += d_sum * diagonal[g, n]
            d_diagonal[g, n] += d_sum * seen[b, n]
    add_product(d_left[g], (own if own.size else seen).T, step[:, g])
    own.fill(0)  # the buffer is reused for its own gradient
    add_product(own if own.size else d_seen, step[:, g], left[g])
    if own.size:
        add_product(d_right[g], own.T, seen)
        add_product(d_seen, own, right[g])


@kernel
def gru_forward(trace: Trace, weights: Weights, scratch: Array) -> None:
    (gates, hidden, _, narrow, mask), seen = trace, scratch[0]
    for t in range(len(gates)):
        step, before, after = gates[t], hidden[t], hidden[t + 1]
        _multiply(seen, before, mask)
        for g in range(3):
            if g == 2:
                for b in range(len(mask)):
                    for n in range(mask.shape[1]):
                        seen[b, n] *= step[b, 1, n]
            _gate(g, step, narrow[t], seen, weights)
        for b in range(len(mask)):
            for n in range(mask.shape[1]):
                after[b, n] = step[b, 2, n] + step[b, 0, n] * (before[b, n] - step[b, 2, n])


@kernel
def gru_backward(
    trace: Trace, weights: Weights, scratch: Array, d_outputs: Array, d_state: Array, d_weights: Weights
) -> None:
    (gates, hidden, _, narrow, mask), d_hidden = trace, d_state[0]
    seen, d_seen, d_values = scratch[0], scratch[1], scratch[2:]
    for t in range(len(gates) - 1, -1, -1):
        step, before, d_output = gates[t], hidden[t], d_outputs[t]
        for b in range(len(mask)):
            for n in range(mask.shape[1]):
                carry, d_after = step[b, 0, n], d_hidden[b, n] + d_output[b, n]
                d_values[0, b, n] = d_after * (before[b, n] - step[b, 2, n])
                d_values[2, b, n] = d_after * (ONE - carry)
                d_hidden[b, n] = d_after * carry
            for n in range(mask.shape[1]):
                seen[b, n], d_seen[b, n] = before[b, n] * mask[b, n] * step[b, 1, n], 0
        for g in range(2, -1, -1):
            if g == 1:
                _multiply(seen, before, mask)
                for b in range(len(mask)):
                    for n in range(mask.shape[1]):
                        d_values[1, b, n] = d_seen[b, n] * seen[b, n]
                        d_seen[b, n] *= step[b, 1, n]
            _gate_back(g, step, narrow[t], seen, weights, d_values, d_seen, d_weights)
        for b in range(len(mask)):
            for n in range(mask.shape[1]):
                d_hidden[b, n] = flushed(d_hidden[b, n] + d_seen[b, n] * mask[b, n])


@kernel
def lstm_forward(trace: Trace, weights: Weights, scratch: Array) -> None:
    (gates, hidden, cells, narrow, mask), seen = trace, scratch[0]
    for t in range(len(gates)):
        step, output = gates[t], hidden[t + 1]
        _multiply(seen, hidden[t], mask)
        for g in range(4):
            _gate(g, step, narrow[t], seen, weights)
        for b in range(len(mask)):
            for n in range(mask.shape[1]):
                cells[t + 1, b, n] = cell = step[b, 0, n] * cells[t, b, n] + step[b, 1, n] * step[b, 3, n]
                output[b, n] = step[b, 2, n] * tanh(cell)


@kernel
def lstm_backward(
    trace: Trace, weights: Weights, scratch: Array, d_outputs: Array, d_state: Array, d_weights: Weights
) -> None:
    (gates, hidden, cells, narrow, mask), d_hidden, d_cell = trace, d_state[0], d_state[1]
    seen, d_values = scratch[0], scratch[2:]
    for t in range(len(gates) - 1, -1, -1):
        step, before, after, d_output = gates[t], cells[t], cells[t + 1], d_outputs[t]
        for b in range(len(mask)):
            for n in range(mask.shape[1]):
                shown, d_shown = tanh(after[b, n]), flushed(d_hidden[b, n] * mask[b, n]) + d_output[b, n]
                d_values[2, b, n] = d_shown * shown
                d_cell[b, n] += d_shown * step[b, 2, n] * (ONE - shown * shown)
            for n in range(mask.shape[1]):
                d_after = d_cell[b, n]
                d_values[0, b, n] = d_after * before[b, n]
                d_values[1, b, n] = d_after * step[b, 3, n]
                d_values[3, b, n] = d_after * step[b, 1, n]
                d_cell[b, n] = flushed(d_after * step[b, 0, n])
        _multiply(seen, hidden[t], mask)
        d_hidden.fill(0)
        for g in range(4):
            _gate_back(g, step, narrow[t], seen, weights, d_values, d_hidden, d_weights)
    _multiply(d_hidden, d_hidden, mask)
