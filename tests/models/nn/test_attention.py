import torch

from deeplo.models.nn.layers.attention import AdditiveAttention
from deeplo.models.nn.layers.padding import length_mask


def test_contexts_follow_the_equation_and_ignore_padding():
    torch.manual_seed(0)
    attention = AdditiveAttention(memory_size=4, query_size=3, size=5)
    states, queries, lengths = torch.randn(2, 6, 4), torch.randn(2, 3, 3), torch.tensor([6, 2])
    contexts = attention(queries, attention.remember(states, length_mask(lengths, 6)))
    for row, length in enumerate(lengths):
        for query, context in zip(queries[row], contexts[row], strict=True):
            own = states[row, :length]
            energies = torch.cat([attention.energy((attention.query(query) + attention.key(h)).tanh()) for h in own])
            torch.testing.assert_close(context, energies.softmax(0) @ own)
