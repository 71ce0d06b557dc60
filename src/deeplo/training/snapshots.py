"""Weights and optimiser state, kept in memory to stop early and to continue later."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Snapshot:
    """The trained weights, the buffers and the optimiser's moments, on the CPU, by name."""

    weights: Mapping[str, Tensor]
    moments: Mapping[str, Mapping[str, Tensor]]

    @classmethod
    def of(cls, module: nn.Module, optimizer: torch.optim.Optimizer) -> "Snapshot":
        trained = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
        return cls(
            {name: _copy(tensor) for name, tensor in (*trained.items(), *module.named_buffers())},
            {
                name: {key: _copy(moment) for key, moment in optimizer.state[weight].items()}
                for name, weight in trained.items()
                if optimizer.state.get(weight)
            },
        )

    @torch.no_grad()
    def restore_weights(self, module: nn.Module) -> None:
        """Copy the weights into `module`. If a vocabulary has grown, its new rows keep their initial values."""
        for name, tensor in (*module.named_parameters(), *module.named_buffers()):
            if name in self.weights:
                _fill_corner(tensor, self.weights[name])

    def restore_moments(self, module: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        for name, weight in module.named_parameters():
            for key, moment in self.moments.get(name, {}).items():
                grown = weight.new_zeros(weight.shape if moment.dim() else (), dtype=moment.dtype)
                optimizer.state[weight][key] = _fill_corner(grown, moment)


def _copy(tensor: Tensor) -> Tensor:
    return tensor.detach().to("cpu", copy=True)


def _fill_corner(tensor: Tensor, values: Tensor) -> Tensor:
    tensor[tuple(slice(size) for size in values.shape)].copy_(values)
    return tensor
