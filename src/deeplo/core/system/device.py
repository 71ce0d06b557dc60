"""The device on which saved models predict. This module imports torch only to look for a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

from deeplo.core.errors import InputError

Device = Literal["auto", "cpu", "cuda"]

_wanted: ContextVar[Device] = ContextVar("wanted", default="auto")


@contextmanager
def loading_onto(device: Device) -> Iterator[None]:
    """Have the models that are loaded in this block predict on `device`."""
    if device not in get_args(Device):
        raise InputError(f"device is {device}. Choose from: {', '.join(get_args(Device))}.", key="device")
    if device == "cuda" and not _has_gpu():
        raise InputError("device is cuda, but torch sees no CUDA GPU. Leave the key out to use the CPU.", key="device")
    token = _wanted.set(device)
    try:
        yield
    finally:
        _wanted.reset(token)


def device_for(is_encoder: bool) -> str:
    """Name the device of a network that is being loaded. Under `auto`, only an encoder is large enough for a GPU."""
    wanted = _wanted.get()
    return "cuda" if wanted == "cuda" or (wanted == "auto" and is_encoder and _has_gpu()) else "cpu"


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()
