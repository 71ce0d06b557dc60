from itertools import product

import pytest
import torch

from deeplo.models.nn.layers.heads import LinearChainHead, SoftmaxHead
from deeplo.models.nn.layers.padding import length_mask

LABELS, LENGTHS = 3, [4, 1, 3, 2]


def path_score(head, states, path):
    emissions = head.output(states)
    score = sum(emissions[position, label] for position, label in enumerate(path))
    if isinstance(head, LinearChainHead):
        score = score + head.start[path[0]] + head.end[path[-1]]
        score = score + sum(head.transitions[path[n], path[n + 1]] for n in range(len(path) - 1))
    return score


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("head_class", [LinearChainHead, SoftmaxHead])
def test_a_head_equals_enumeration(head_class, seed):
    torch.manual_seed(seed)
    head = head_class(5, LABELS).double()
    for weight in head.parameters():
        torch.nn.init.normal_(weight)
    states = torch.randn(len(LENGTHS), max(LENGTHS), 5, dtype=torch.double)
    mask = length_mask(torch.tensor(LENGTHS), max(LENGTHS))
    gold = torch.randint(LABELS, mask.shape)

    expected = []
    for row, length in enumerate(LENGTHS):
        paths = list(product(range(LABELS), repeat=length))
        log_probabilities = torch.stack([path_score(head, states[row], path) for path in paths]).log_softmax(0)
        marginals = torch.einsum("p,ptk->tk", log_probabilities.exp(), torch.eye(LABELS).double()[torch.tensor(paths)])
        expected.append(log_probabilities[paths.index(tuple(gold[row, :length].tolist()))])
        assert tuple(head.decode(states, mask)[row, :length].tolist()) == paths[log_probabilities.argmax()]
        assert torch.allclose(head.marginals(states, mask)[row, :length], marginals)

    assert torch.allclose(head.log_likelihood(states, gold, mask), torch.stack(expected))
    found = torch.autograd.grad(head.loss(states, gold, mask), list(head.parameters()))
    wanted = torch.autograd.grad(-sum(expected) / sum(LENGTHS), list(head.parameters()))
    assert all(torch.allclose(a, b) for a, b in zip(found, wanted, strict=True))


@pytest.mark.parametrize("longest", [1, 2, 5, 8])
def test_halving_gives_the_forward_algorithm_s_sums_and_gradients(longest):
    torch.manual_seed(longest)
    head = LinearChainHead(5, LABELS).double()
    for weight in head.parameters():
        torch.nn.init.normal_(weight)
    emissions = (30 * torch.randn(longest, longest, LABELS, dtype=torch.double)).requires_grad_()
    mask = length_mask(torch.arange(1, longest + 1), longest)
    found, wanted = head._last_alphas_by_halving(emissions, mask), head._alphas(emissions, mask)[-1]
    assert torch.allclose(found, wanted)
    assert torch.allclose(*(torch.autograd.grad(each.logsumexp(1).sum(), emissions)[0] for each in (found, wanted)))
