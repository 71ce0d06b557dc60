"""Heads that label each position. B is the batch, T positions, D features and K labels; a text is one position."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class Head(nn.Module, ABC):
    """Scores labels. Each method takes states [B, T, D] and a mask [B, T] of the real positions, which come first."""

    def __init__(self, input_size: int, labels: int) -> None:
        super().__init__()
        self.output = nn.Linear(input_size, labels)
        self.sums_loss = False

    @abstractmethod
    def log_likelihood(self, states: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        """log p(labels | states), [B]."""

    @abstractmethod
    def decode(self, states: Tensor, mask: Tensor) -> Tensor:
        """Return the most probable labels, [B, T]."""

    @abstractmethod
    def marginals(self, states: Tensor, mask: Tensor) -> Tensor:
        """p(y_t = k | states), [B, T, K]."""

    def loss(self, states: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        """Return the mean negative log-likelihood per position, or the batch's sum if `sums_loss` is set."""
        total = -self.log_likelihood(states, labels, mask).sum()
        return total if self.sums_loss else total / mask.sum()


class SoftmaxHead(Head):
    """p(y | h) = ∏_t softmax(W h_t + b)[y_t]."""

    def log_likelihood(self, states: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        return (self.output(states).log_softmax(2).gather(2, labels[:, :, None])[:, :, 0] * mask).sum(1)

    def decode(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.output(states).argmax(2)

    def marginals(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.output(states).softmax(2)


class LinearChainHead(Head):
    """A conditional random field (Lafferty et al. 2001).

    p(y | h) ∝ exp(start[y_1] + Σ_t (W h_t + b)[y_t] + Σ_t transitions[y_t-1, y_t] + end[y_T]).
    """

    def __init__(self, input_size: int, labels: int) -> None:
        super().__init__(input_size, labels)
        self.start = nn.Parameter(torch.zeros(labels))
        self.end = nn.Parameter(torch.zeros(labels))
        self.transitions = nn.Parameter(torch.zeros(labels, labels))

    def log_likelihood(self, states: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
        emissions = self.output(states)
        last = labels.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
        score = (
            self.start[labels[:, 0]]
            + (emissions.gather(2, labels[:, :, None])[:, :, 0] * mask).sum(1)
            + (self.transitions[labels[:, :-1], labels[:, 1:]] * mask[:, 1:]).sum(1)
            + self.end[last]
        )
        return score - (self._alphas(emissions, mask)[-1] + self.end).logsumexp(1)

    def decode(self, states: Tensor, mask: Tensor) -> Tensor:
        """Find the most probable labels with the Viterbi algorithm."""
        emissions = self.output(states)
        best = self.start + emissions[:, 0]
        stay = torch.arange(len(self.start), device=states.device)
        pointers = []
        for step in range(1, mask.shape[1]):
            score, previous = (best[:, :, None] + self.transitions).max(1)
            best = torch.where(mask[:, step, None], score + emissions[:, step], best)
            pointers.append(torch.where(mask[:, step, None], previous, stay))
        path = [(best + self.end).argmax(1, keepdim=True)]
        for previous in reversed(pointers):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)

    def marginals(self, states: Tensor, mask: Tensor) -> Tensor:
        """Compute each label's probability with the forward-backward algorithm."""
        emissions = self.output(states)
        factors = self.transitions.exp().T
        betas = [self.end.expand(len(states), -1)]
        for step in range(mask.shape[1] - 1, 0, -1):
            earlier = _log_product(emissions[:, step] + betas[-1], factors)
            betas.append(torch.where(mask[:, step, None], earlier, betas[-1]))
        return (torch.stack(self._alphas(emissions, mask), 1) + torch.stack(betas[::-1], 1)).softmax(2)

    def _alphas(self, emissions: Tensor, mask: Tensor) -> list[Tensor]:
        """Return the forward log-scores [B, K] of each position. Padding repeats the last ones."""
        first, *later = emissions.unbind(1)
        factors = self.transitions.exp()
        alphas = [self.start + first]
        for step, emission in enumerate(later, 1):
            advanced = _log_product(alphas[-1], factors) + emission
            alphas.append(torch.where(mask[:, step, None], advanced, alphas[-1]))
        return alphas


def _log_product(scores: Tensor, factors: Tensor) -> Tensor:
    """log(exp(scores) @ factors). It takes B × K exponentials, where logsumexp would take B × K × K."""
    highest = scores.detach().amax(1, keepdim=True)
    return ((scores - highest).exp() @ factors).log() + highest


HEADS: dict[str, type[Head]] = {"softmax": SoftmaxHead, "crf": LinearChainHead}
