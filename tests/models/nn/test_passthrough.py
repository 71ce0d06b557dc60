import copy
import itertools
import math

import numpy as np
import pytest
import torch
from torch import nn

from deeplo import InputError
from deeplo.models.nn.kernels.small_products import add_product
from deeplo.models.nn.layers import unitary
from deeplo.models.nn.layers.passthrough import Passthrough
from deeplo.models.nn.layers.recurrent import recurrent_layer
from deeplo.models.nn.recurrence import Recurrence

MATRICES = {
    "full": {},
    "low_rank": {"rank": 7, "diagonal": False},
    "diagonal": {"rank": 7},
    "tied": {"rank": 7, "tied": True, "diagonal": False},
    "tied_diagonal": {"rank": 7, "tied": True},
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def layer(size=39, inputs=5, **settings):
    """With every weight moved, since some start at 0 or 1."""
    made = Passthrough(inputs, size, Recurrence(**settings))
    for weight in made.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    return made


def outputs_and_gradients(layer, inputs, state):
    given = [each.clone().requires_grad_() for each in (inputs, *state)]
    torch.manual_seed(1)
    states, last = layer(given[0], tuple(given[1:]))
    loss = sum((each * torch.randn_like(each.contiguous())).sum() for each in (states, *last))
    return states, *last, *torch.autograd.grad(loss, [*given, *layer.parameters()])


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("matrices", MATRICES)
@pytest.mark.parametrize("weight_norm", [False, True])
@pytest.mark.parametrize("dropout", [0, 0.3])
def test_the_tuned_path_equals_the_plain_one(cell, matrices, weight_norm, dropout):
    tuned = layer(cell=cell, weight_norm=weight_norm, dropout=dropout, carry_bias=1, **MATRICES[matrices])
    plain = copy.deepcopy(tuned)
    plain.is_tuned = False
    given = torch.randn(6, 9, 5), torch.randn(2, 1, 6, 39)
    found, expected = outputs_and_gradients(tuned, *given), outputs_and_gradients(plain, *given)
    assert "Tuned" in found[0].grad_fn.next_functions[0][0].name()
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)


def test_the_paths_agree_over_750_steps_and_on_saturated_gates():
    tuned = Passthrough(2, 16, Recurrence(cell="gru", rank=4, carry_bias=4))
    plain = copy.deepcopy(tuned)
    plain.is_tuned = False
    given = torch.randn(2, 750, 2) * torch.tensor([1, 100])[:, None, None], torch.zeros(2, 1, 2, 16)
    for found, expected in zip(*(outputs_and_gradients(each, *given) for each in (tuned, plain)), strict=True):
        assert (found - expected).norm() <= 1e-3 * expected.norm()


def test_the_tuned_path_keeps_a_nan_and_refuses_a_second_backward_pass():
    gru, inputs = layer(cell="gru", rank=2), torch.randn(2, 4, 5)
    inputs[0, 1, 0] = math.nan
    states = gru(inputs)[0]
    assert states.isnan().all(2).tolist() == [[False, True, True, True], [False] * 4]
    states.sum().backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        states.sum().backward()


def test_small_products_at_every_edge_of_a_tile():
    rng = np.random.default_rng(0)
    for rows, columns, depth in itertools.product((1, 4, 7), range(1, 72), (0, 3)):
        a, b, whole = (rng.random(shape, np.float32) for shape in ((depth, rows), (depth, columns), (9, 74)))
        expected = whole.copy()
        expected[1 : rows + 1, 1 : columns + 1] += a.T @ b
        add_product(whole[1 : rows + 1, 1 : columns + 1], a.T, b)
        assert np.allclose(whole, expected)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("tied", [False, True])
def test_at_full_rank_the_factored_layer_equals_a_dense_one(cell, tied):
    dense, factored = layer(6, cell=cell), layer(6, cell=cell, rank=6, tied=tied)
    with torch.no_grad():
        factored.right.copy_(torch.linalg.qr(factored.right).Q)
        factored.left.copy_((dense.left - factored.diagonal.diag_embed()) @ factored.right.mT)
    factored.on_input, factored.bias, inputs = dense.on_input, dense.bias, torch.randn(3, 8, 5)
    torch.testing.assert_close(factored(inputs), dense(inputs))


def test_the_lstm_is_torchs_in_a_stack_too():
    ours, theirs = recurrent_layer(5, 6, Recurrence(carry_bias=1), 2), nn.LSTM(5, 6, 2, batch_first=True)
    for own, weights in zip(ours.layers, theirs.all_weights, strict=True):
        for weight, value in zip(weights, (own.on_input, own.left, own.bias, 0 * own.bias), strict=True):
            weight.data = value.detach()[[1, 0, 3, 2]].flatten(0, 1)
    inputs, state = torch.randn(3, 8, 5), (torch.randn(2, 3, 6), torch.randn(2, 3, 6))
    torch.testing.assert_close(ours(inputs, state), theirs(inputs, state))


def test_the_gru_resets_the_state_before_the_matrix():
    gru, inputs = layer(4, cell="gru"), torch.randn(1, 3, 5)
    (w, u, b), x = (gru.on_input, gru.left, gru.bias), torch.zeros(4)
    for given in inputs[0]:
        carry, reset = (w[:2] @ given + u[:2] @ x + b[:2]).sigmoid()
        x = (w[2] @ given + u[2] @ (x * reset) + b[2]).tanh() * (1 - carry) + x * carry
    torch.testing.assert_close(gru(inputs)[0][0, -1], x)


def test_the_papers_count_of_parameters():
    assert layer(128, cell="gru", rank=50).recurrent_parameters() == 39_168
    assert layer(128, cell="gru", rank=50, tied=True, diagonal=False).recurrent_parameters() == 4 * 128 * 50 + 3 * 128


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_the_carry_bias_keeps_the_state(cell):
    made, state = Passthrough(1, 8, Recurrence(cell=cell, carry_bias=20)), torch.rand(2, 1, 2, 8)
    made.left.data.zero_()
    last = made(torch.zeros(2, 30, 1), tuple(state))[1]
    torch.testing.assert_close(last[cell == "lstm"], state[int(cell == "lstm")], atol=1e-4, rtol=0)


def test_max_norm_shortens_only_long_rows_and_weight_normalisation_does_not_notice():
    gru, inputs = layer(cell="gru", rank=7, weight_norm=True, max_norm=0.8), torch.randn(2, 4, 5)
    matrices = gru.on_input, gru.left, gru.right
    before, limited = gru(inputs), [matrix.norm(dim=2).clamp(max=0.8) for matrix in matrices]
    assert limited[0].min() < 0.8 < gru.on_input.norm(dim=2).max()
    gru.constrain()
    torch.testing.assert_close([matrix.norm(dim=2) for matrix in matrices], limited)
    torch.testing.assert_close(gru(inputs), before)


def test_dropout_hides_the_same_units_at_every_step_and_only_in_training():
    gru, inputs = layer(cell="gru", dropout=0.5), torch.randn(1, 20, 5)
    gru(inputs)[0].sum().backward()
    assert 10 < (gru.left.grad.abs().sum((0, 1)) == 0).sum() < 29
    assert torch.equal(gru.eval()(inputs)[0], gru(inputs)[0])


def test_the_unitary_layer_keeps_the_states_length_as_a_matrix_and_as_factors(monkeypatch):
    rnn = recurrent_layer(3, 14, Recurrence(cell="unitary"))
    states = rnn(torch.zeros(1, 50, 3))[0][0]
    torch.testing.assert_close(states.norm(dim=1), rnn.first.norm().expand(50), atol=1e-4, rtol=0)
    assert not torch.allclose(states[0], states[1], atol=0.01)
    rnn.bias.data -= 0.3
    inputs = torch.randn(2, 6, 3)
    whole = rnn(inputs)[0]
    assert (whole == 0).any()
    monkeypatch.setattr(unitary, "_MOST_UNITS_FOR_A_MATRIX", 0)
    torch.testing.assert_close(rnn(inputs[:, 4:], rnn(inputs[:, :4])[1])[0], whole[:, 4:])


@pytest.mark.parametrize("settings", [{"rank": 2, "dropout": 0.1}, {"cell": "gru", "weight_norm": True}], ids=str)
def test_no_tensor_is_made_off_the_weights_device(settings):
    states = layer(**settings).to("meta")(torch.zeros(2, 3, 5, device="meta"))[0]
    assert states.shape == (2, 3, 39)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rank": 0}, "rank"),
        ({"tied": True}, "Give a rank"),
        ({"max_norm": 0}, "above 0"),
        ({"cell": "unitary", "rank": 2}, "rank is for"),
        ({"cell": "unitary"}, "even"),
    ],
    ids=str,
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        recurrent_layer(2, 3, Recurrence(**settings))
