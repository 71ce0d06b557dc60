import itertools

import pytest
import torch

from deeplo.models.nn.layers.search import beam_search, greedy_search

BOUNDARY, SYMBOLS, INPUTS = 1, 4, 6


class TinyModel:
    """A random recurrent decoder, whose next symbol depends on its input and on all that it has written."""

    def __init__(self, seed):
        generator = torch.Generator().manual_seed(seed)
        self.embedding, self.recurrent, self.output, self.inputs = (
            torch.randn(shape, generator=generator) for shape in ((SYMBOLS, 5), (5, 5), (5, SYMBOLS), (INPUTS, 5))
        )
        self.limits = torch.randint(1, 5, (INPUTS,), generator=generator)
        self.rows_stepped = 0

    def step(self, previous, state):
        self.rows_stepped += len(previous)
        hidden = (self.embedding[previous] + state[0] @ self.recurrent).tanh()
        return (0.7 * hidden @ self.output).log_softmax(1), (hidden,)

    def search(self, function, *width, rows=slice(None)):
        return function(self.step, (self.inputs[rows],), BOUNDARY, self.limits[rows], *width)

    def log_probability(self, row, symbols):
        state, total = (self.inputs[row, None],), 0.0
        for previous, symbol in itertools.pairwise([BOUNDARY, *symbols, BOUNDARY][: self.limits[row] + 1]):
            log_probabilities, state = self.step(torch.tensor([previous]), state)
            total += log_probabilities[0, symbol].item()
        return total


def assert_same(found, expected):
    assert [each[0] for each in found] == [each[0] for each in expected]
    assert [each[1] for each in found] == pytest.approx([each[1] for each in expected], abs=1e-5)


@pytest.fixture(params=range(6))
def model(request):
    return TinyModel(request.param)


def test_a_wide_beam_finds_what_enumeration_finds(model):
    letters = [symbol for symbol in range(SYMBOLS) if symbol != BOUNDARY]
    expected = []
    for row, limit in enumerate(model.limits.tolist()):
        outputs = [list(each) for length in range(limit + 1) for each in itertools.product(letters, repeat=length)]
        scored = [(output, model.log_probability(row, output)) for output in outputs]
        assert torch.tensor([score for _, score in scored]).exp().sum().item() == pytest.approx(1, abs=1e-5)
        expected.append(max(scored, key=lambda each: each[1]))
    assert_same(model.search(beam_search, SYMBOLS**4), expected)


def test_a_beam_of_one_is_greedy(model):
    assert_same(model.search(beam_search, 1), model.search(greedy_search))


@pytest.mark.parametrize("search", [(greedy_search,), (beam_search, 2), (beam_search, 3)])
def test_batching_changes_nothing_and_scores_are_the_models(model, search):
    together = model.search(*search)
    assert_same(together, [model.search(*search, rows=slice(row, row + 1))[0] for row in range(INPUTS)])
    assert_same(together, [(each, model.log_probability(row, each)) for row, (each, _) in enumerate(together)])


def test_finished_rows_cost_nothing_more(model):
    found = model.search(greedy_search)
    steps = [min(len(each.symbols) + 1, limit) for each, limit in zip(found, model.limits.tolist(), strict=True)]
    assert model.rows_stepped == sum(steps)
