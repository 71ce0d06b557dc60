"""The compiled LSTM against torch's own."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from deeplo.models.nn.kernels import forest
from deeplo.models.nn.layers.encoders import CharacterEncoder, read_symbols
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.layers.recurrent import BiLSTM
from deeplo.training.seeding import reproducibly

SIZE = 37  # the tiles of the matrix product do not divide it
words = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=7), min_size=1, max_size=80)


@pytest.fixture(autouse=True)
def one_thread():
    with reproducibly(0, 1):
        yield


def agrees(compute, *leaves):
    """In its output, with and without a graph, and in the gradients of a random sum of it."""
    found = []
    for has_numba in (True, False):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(forest, "HAS_NUMBA", has_numba)
            assert forest.runs_as_forest(nn.LSTM(1, SIZE)) == has_numba
            output = compute()
            weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(0))
            with torch.no_grad():
                unrecorded = compute()
            found.append([output, unrecorded, *torch.autograd.grad((output * weights).sum(), leaves)])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    return True


def tensors_of(words):
    return padded(words), torch.tensor([len(word) for word in words])


@given(words)
def test_last_states_of_words_that_share_their_ends(words):
    encoder = CharacterEncoder(5, 4, SIZE, dropout=0)
    assert agrees(lambda: encoder(*tensors_of(words)), *encoder.parameters())


@given(words)
def test_every_state_of_both_directions(words):
    (ids, lengths), layer = tensors_of(words), BiLSTM(3, SIZE)
    inputs = torch.randn(*ids.shape, 3, requires_grad=True)
    assert agrees(lambda: layer(inputs, lengths)[length_mask(lengths, ids.shape[1])], inputs, *layer.parameters())


@given(words)
def test_sequences_with_first_states_of_their_own(words):
    (ids, lengths), lstm = tensors_of(words), nn.LSTM(4, SIZE, batch_first=True)
    table, start = torch.randn(3, 4, requires_grad=True), torch.randn(len(words), SIZE, requires_grad=True)
    mask = length_mask(lengths, ids.shape[1])
    assert agrees(lambda: read_symbols(lstm, table, ids, lengths, start)[mask], table, start, *lstm.parameters())


def test_a_shared_prefix_is_computed_once_and_padding_never():
    ids, lengths = tensors_of([[0, 1, 2], [0, 1], [0, 2, 2], [1]])
    states, positions = forest.forest_states(nn.LSTM(2, SIZE), torch.randn(3, 2), ids, lengths)
    assert len(states) == 1 + len(["0", "1", "01", "02", "012", "022"])
    assert positions[1].tolist() == positions[0, [0, 1, 1]].tolist()


def test_a_second_pass_backwards_is_refused():
    total = BiLSTM(2, SIZE)(torch.randn(1, 3, 2), torch.tensor([3])).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()
