"""Heads that label each position. B is the batch, T positions, D features and K labels; a text is one position."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

_IMPOSSIBLE = -1e9  # the logarithm of 0, but with a finite gradient
_MOST_LABELS_FOR_HALVING = 32  # it holds T × K³ numbers for each sentence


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
        halves = emissions.device.type != "cpu" and len(self.start) <= _MOST_LABELS_FOR_HALVING
        last_alphas = self._last_alphas_by_halving(emissions, mask) if halves else self._alphas(emissions, mask)[-1]
        return score - (last_alphas + self.end).logsumexp(1)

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

    def _last_alphas_by_halving(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Return the last of `_alphas` from log T rounds of products of neighbouring steps' matrices, [B, T, K, K].

        That is far more arithmetic, but a GPU's time goes into the number of calls. Padding is the identity.
        """
        batch, length, labels = emissions.shape
        first = (self.start + emissions[:, :1])[:, :, None].expand(-1, -1, labels, -1)
        steps = torch.cat([first, self.transitions + emissions[:, 1:, None]], dim=1)
        extra = 2 ** (length - 1).bit_length() - length
        steps = torch.cat([steps, steps.new_zeros(batch, extra, labels, labels)], dim=1)
        identity = (1 - torch.eye(labels, device=steps.device)) * _IMPOSSIBLE
        steps = torch.where(nn.functional.pad(mask, (0, extra))[:, :, None, None], steps, identity)
        while steps.shape[1] > 1:
            earlier, later = steps.unflatten(1, (-1, 2)).unbind(2)
            steps = (earlier[..., None] + later[:, :, None]).logsumexp(3)
        return steps[:, 0, 0]


def _log_product(scores: Tensor, factors: Tensor) -> Tensor:
    """log(exp(scores) @ factors). It takes B × K exponentials, where logsumexp would take B × K × K."""
    highest = scores.detach().amax(1, keepdim=True)
    return ((scores - highest).exp() @ factors).log() + highest


HEADS: dict[str, type[Head]] = {"softmax": SoftmaxHead, "crf": LinearChainHead}
