"""Faster linear layers for an encoder on a CPU."""

import platform

import torch
from torch import Tensor, nn

_FEWEST_ROWS = 16  # with fewer, converting the input and the output costs more than is saved


class OneDnnLinear(nn.Linear):
    """The same layer, computed by oneDNN in full precision.

    torch's usual product comes from MKL, which leaves AVX-512 unused on AMD's processors. The weights stay as they
    were loaded, mapped from their file, so that all processes share one copy.
    """

    def forward(self, input: Tensor) -> Tensor:
        if input.is_cpu and input.numel() >= _FEWEST_ROWS * self.in_features and not torch.is_autocast_enabled("cpu"):
            rows = input.reshape(-1, self.in_features).to_mkldnn()
            return super().forward(rows).to_dense().view(*input.shape[:-1], -1)
        return super().forward(input)


def use_onednn(model: nn.Module) -> None:
    """Change the model's plain linear layers in place, on the processors that oneDNN is tuned for."""
    if torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64"):
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = OneDnnLinear
