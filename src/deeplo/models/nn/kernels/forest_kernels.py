"""An LSTM over a forest, compiled by numba. Each node reads one input, and continues from the state of its parent.

P is the nodes, R the roots, K the distinct inputs and H the state. The gates are in `nn.LSTM`'s order: i, f, g, o.

- Node p reads row `rows[p]` of `table` [K, 4H], the projected inputs, and follows state `parents[p]`.
- `hidden` and `cells` [R + P, H] have the roots' states first.
- Nodes are numbered by depth. `cuts` parts them into blocks that fit the cache, none of which spans two depths.
- A name that starts with `d_` is the loss's gradient with respect to the rest of that name.
"""

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from deeplo.models.nn.kernels.kernel_maths import HALF, ONE, Array, flushed, kernel, tanh
from deeplo.models.nn.kernels.small_products import add_product

Numbers = NDArray[np.int64]
Forest = tuple[Numbers, Numbers, Numbers]
"""`rows`, `parents` and `cuts`."""

BLOCK = 32


@kernel
def grow(ids: Numbers, lengths: Numbers, roots: int) -> tuple[Forest, Numbers]:
    """Build the trie of the sequences `ids` [B, T]. Return it and each position's state number, [B, T].

    The sequences start from one root, or each from its own. Padding repeats the last state.
    """
    most = roots + lengths.sum()
    rows, parents, cuts = np.empty(most, np.int64), np.empty(most, np.int64), np.zeros(most + 1, np.int64)
    eldest, sibling = np.zeros(most, np.int64), np.zeros(most, np.int64)  # no child has the number 0
    states, nodes, blocks = np.empty_like(ids), 0, 0
    for t in range(ids.shape[1]):
        for b in range(len(ids)):
            state = states[b, t - 1] if t else b % roots
            if t < lengths[b]:
                parent, state = state, eldest[state]
                while state and rows[state - roots] != ids[b, t]:
                    state = sibling[state]
                if not state:
                    state, rows[nodes], parents[nodes] = roots + nodes, ids[b, t], parent
                    eldest[parent], sibling[state], nodes = state, eldest[parent], nodes + 1
            states[b, t] = state
        while cuts[blocks] < nodes:
            cuts[blocks + 1] = min(cuts[blocks] + BLOCK, nodes)
            blocks += 1
    return (rows[:nodes], parents[:nodes], cuts[: blocks + 1]), states


@kernel
def forward(forest: Forest, table: Array, weights: Array, hidden: Array, cells: Array, gates: Array) -> None:
    """Run the LSTM with `weights` [H, 4H]. `gates` is [P, 4H] if `backward` will need it, or else [BLOCK, 4H]."""
    (rows, parents, cuts), size = forest, len(weights)
    roots, before = len(hidden) - len(rows), np.empty((BLOCK, size), float32)
    for block in range(len(cuts) - 1):
        first, count = cuts[block], cuts[block + 1] - cuts[block]
        own = gates[first : first + count] if len(gates) >= len(rows) else gates[:count]
        for b in range(count):
            given, state = table[rows[first + b]], hidden[parents[first + b]]
            for n in range(4 * size):
                own[b, n] = given[n]
            for n in range(size):
                before[b, n] = state[n]
        add_product(own, before[:count], weights)
        for b in range(count):
            enter, carry, proposal, leave = own[b].reshape(4, size)
            for gate in (own[b, : 2 * size], own[b, 3 * size :]):
                for n in range(len(gate)):
                    gate[n] = HALF + HALF * tanh(HALF * gate[n])
            for n in range(size):
                proposal[n] = tanh(proposal[n])
            old, cell, output = cells[parents[first + b]], cells[roots + first + b], hidden[roots + first + b]
            for n in range(size):
                cell[n] = carry[n] * old[n] + enter[n] * proposal[n]
            for n in range(size):
                output[n] = leave[n] * tanh(cell[n])


@kernel
def backward(
    forest: Forest, weights: Array, cells: Array, gates: Array, d_hidden: Array, d_cells: Array, d_table: Array
) -> None:
    """Add gradients to the `d_` arrays, with `weights` [4H, H]. `gates` is overwritten with its gradient."""
    (rows, parents, cuts), size = forest, weights.shape[1]
    roots, d_before, d_sums = len(cells) - len(rows), np.empty((BLOCK, size), float32), np.empty((4, size), float32)
    d_enter, d_carry, d_proposal, d_leave = d_sums
    for block in range(len(cuts) - 2, -1, -1):
        first, count = cuts[block], cuts[block + 1] - cuts[block]
        for p in range(first, first + count):
            enter, carry, proposal, leave = gates[p].reshape(4, size)
            cell, d_cell, d_output = cells[roots + p], d_cells[roots + p], d_hidden[roots + p]
            old, d_old = cells[parents[p]], d_cells[parents[p]]
            for n in range(size):
                shown, d_shown = tanh(cell[n]), flushed(d_output[n])
                d_leave[n] = d_shown * shown * leave[n] * (ONE - leave[n])
                d_cell[n] = flushed(d_cell[n] + d_shown * leave[n] * (ONE - shown * shown))
            for n in range(size):
                d_enter[n] = d_cell[n] * proposal[n] * enter[n] * (ONE - enter[n])
                d_proposal[n] = d_cell[n] * enter[n] * (ONE - proposal[n] * proposal[n])
            for n in range(size):
                d_carry[n] = d_cell[n] * old[n] * carry[n] * (ONE - carry[n])
                d_old[n] += d_cell[n] * carry[n]
            d_all, d_given = d_sums.reshape(4 * size), d_table[rows[p]]
            for n in range(4 * size):
                gates[p, n] = d_all[n]
                d_given[n] += d_all[n]
        d_before.fill(0)
        add_product(d_before[:count], gates[first : first + count], weights)
        for b in range(count):
            d_state = d_hidden[parents[first + b]]
            for n in range(size):
                d_state[n] += d_before[b, n]
