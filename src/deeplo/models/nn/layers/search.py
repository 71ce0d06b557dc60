"""Searches for the most probable output of any model that writes one symbol at a time."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

State = tuple[Tensor, ...]
"""All that a decoder carries from step to step. Each tensor has a row for each hypothesis."""

Step = Callable[[Tensor, State], tuple[Tensor, State]]
"""From the last symbols [rows] and a state, the next symbol's log-probabilities [rows, symbols] and the next state."""


class Hypothesis(NamedTuple):
    """An output without boundary symbols. If the length limit cut it off, the probability is that of the prefix."""

    symbols: list[int]
    log_probability: float


def search(step: Step, state: State, boundary: int, limits: Tensor, width: int) -> list[Hypothesis]:
    """Run beam search, or for a width of 1 greedy search, which gives the same result faster."""
    if width == 1:
        return greedy_search(step, state, boundary, limits)
    return beam_search(step, state, boundary, limits, width)


def greedy_search(step: Step, state: State, boundary: int, limits: Tensor) -> list[Hypothesis]:
    """Take the most probable symbol until it is `boundary`, which also starts an output, or for `limits` [B] steps."""
    written = limits.new_full((len(limits), int(limits.max()) + 1), boundary)
    scores = limits.new_zeros(len(limits), dtype=torch.float32)
    inputs = torch.arange(len(limits), device=limits.device)
    for length in range(1, written.shape[1]):
        log_probabilities, state = step(written[inputs, length - 1], state)
        best, symbols = log_probabilities.max(1)
        written[inputs, length] = symbols
        scores[inputs] += best
        goes_on = (symbols != boundary) & (length < limits[inputs])
        if not goes_on.any():
            break
        if not goes_on.all():
            inputs, state = inputs[goes_on], tuple(tensor[goes_on] for tensor in state)
    return _hypotheses(written, scores, boundary)


def beam_search(step: Step, state: State, boundary: int, limits: Tensor, width: int) -> list[Hypothesis]:
    """Keep each input's `width` most probable continuations at every step; those that end leave the beam.

    Probabilities only fall as an output grows, so a hypothesis below a finished one is dropped at no loss.
    """
    count = len(limits)
    best_written = limits.new_full((count, int(limits.max()) + 1), boundary)
    best_scores = limits.new_full((count,), -torch.inf, dtype=torch.float32)
    # Each live hypothesis is a row, with its input, its slot in that input's beam, its score and its symbols.
    inputs, slots = torch.arange(count, device=limits.device), torch.zeros_like(limits)
    scores, written = torch.zeros_like(best_scores), best_written[:, :1].clone()
    while len(inputs):
        length = written.shape[1]
        log_probabilities, state = step(written[:, -1], state)
        live, beams = inputs.unique_consecutive(return_inverse=True)
        choices, choice_symbols = log_probabilities.topk(min(width, log_probabilities.shape[1]))
        candidates = choices.new_full((len(live), int(slots.max()) + 1, choices.shape[1]), -torch.inf)
        candidates[beams, slots] = scores[:, None] + choices
        rows = slots.new_zeros(candidates.shape[:2])
        rows[beams, slots] = torch.arange(len(inputs), device=limits.device)

        kept, places = candidates.flatten(1).topk(min(width, candidates[0].numel()))
        parents = rows.gather(1, places // choices.shape[1])
        symbols = choice_symbols[parents, places % choices.shape[1]]
        continued = torch.cat([written[parents], symbols[:, :, None]], dim=2)

        ends = (symbols == boundary) | (length >= limits[live, None])
        finished, finished_slots = kept.masked_fill(~ends, -torch.inf).max(1)
        is_better = finished > best_scores[live]
        best_scores[live[is_better]] = finished[is_better]
        best_written[live[is_better], : length + 1] = continued[is_better, finished_slots[is_better]]

        beams, slots = (~ends & (kept > best_scores[live, None])).nonzero(as_tuple=True)
        inputs, scores, written = live[beams], kept[beams, slots], continued[beams, slots]
        state = tuple(tensor[parents[beams, slots]] for tensor in state)
    return _hypotheses(best_written, best_scores, boundary)


def _hypotheses(written: Tensor, scores: Tensor, boundary: int) -> list[Hypothesis]:
    return [
        Hypothesis([symbol for symbol in row if symbol != boundary], score)
        for row, score in zip(written.tolist(), scores.tolist(), strict=True)
    ]
