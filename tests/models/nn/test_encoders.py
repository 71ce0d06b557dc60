import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from deeplo.models.nn.layers.encoders import CharacterEncoder, SymbolEmbedding
from deeplo.models.nn.layers.padding import length_mask
from deeplo.models.nn.layers.recurrent import BiLSTM


def packed_twin(lstm):
    twin = nn.LSTM(lstm.forwards.input_size, lstm.forwards.hidden_size, bidirectional=True, batch_first=True).double()
    reverse = {f"{name}_reverse": weight for name, weight in lstm.backwards.state_dict().items()}
    twin.load_state_dict(lstm.forwards.state_dict() | reverse)
    return lambda inputs, lengths: twin(pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False))


def test_dropout_by_count_hides_rare_symbols_most_and_can_be_left_off():
    torch.manual_seed(0)
    embedding, ids = SymbolEmbedding(3, 2, dropout=0.25), torch.tensor([1, 2]).repeat(20_000, 1)
    embedding.drop_by_count([1, 9])
    assert (embedding.drop(ids) == 0).double().mean(0).tolist() == pytest.approx([0.25 / 1.25, 0.25 / 9.25], rel=0.1)
    assert torch.equal(embedding.drop(ids, at_random=False), ids)
    assert "rates" not in embedding.state_dict()


def test_the_padded_bilstm_equals_a_packed_one():
    torch.manual_seed(0)
    lstm, inputs, lengths = BiLSTM(3, 4).double(), torch.randn(3, 5, 3).double(), torch.tensor([2, 5, 1])
    expected = pad_packed_sequence(packed_twin(lstm)(inputs, lengths)[0], batch_first=True)[0]
    mask = length_mask(lengths, 5)
    assert torch.allclose(lstm(inputs, lengths)[mask], expected[mask])


@pytest.mark.parametrize("embedding_size", [4, 30], ids=["plain", "folded"])
@pytest.mark.parametrize("is_sorted", [True, False])
def test_the_character_encoder_equals_the_obvious_one(embedding_size, is_sorted):
    torch.manual_seed(0)
    encoder = CharacterEncoder(10, embedding_size, 5, dropout=0).double()
    lengths = torch.randint(1, 21, [400])
    lengths = lengths.sort().values if is_sorted else lengths
    characters = torch.randint(10, [400, 20])

    last_states = packed_twin(encoder.lstm)(encoder.embedding(characters), lengths)[1][0]
    expected, found = torch.cat([*last_states], dim=1), encoder(characters, lengths)
    assert torch.allclose(found, expected)
    gradients = [torch.autograd.grad(each.square().sum(), encoder.embedding.weight)[0] for each in (found, expected)]
    assert torch.allclose(*gradients)


def test_symbols_are_dropped_only_in_training():
    torch.manual_seed(0)
    embedding, ids = SymbolEmbedding(5, 2, dropout=0.25), torch.full([4000], 3)
    assert (embedding.drop(ids) == 0).float().mean().item() == pytest.approx(0.25, abs=0.03)
    assert torch.equal(embedding.eval().drop(ids), ids)
    assert embedding.drop(torch.tensor([2])).item() == 0  # never met in training
