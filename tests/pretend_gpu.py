"""A CPU that is as strict as a GPU about where tensors are, so that code for one can be tested without it."""

from contextlib import contextmanager
from itertools import chain

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("cpu", 1)
_DOUBLES = (torch.float64, torch.complex128)
_PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}
_MAY_MIX = {"copy_", "to", "view_as", "expand_as", *_PACKING}
_TAKE_INDICES = {"__getitem__", "__setitem__", "index_put", "index_put_"}


def is_there(tensor):
    return getattr(tensor, "on_pretend_gpu", False)


@contextmanager
def holding(module):
    """As `Module.to` would, it moves weights and buffers, and no other attribute."""
    tensors = list(chain(module.parameters(), module.buffers()))
    for tensor in tensors:
        tensor.on_pretend_gpu = True
    try:
        with PretendGpu():
            yield
    finally:
        for tensor in tensors:
            tensor.on_pretend_gpu = False


class PretendGpu(TorchFunctionMode):
    """What is made from a tensor on `DEVICE`, or with that device, is on it too."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        name = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
        given = tree_leaves((arguments, keywords))
        tensors = [each for each in given if isinstance(each, Tensor)]
        is_on_gpu = any(map(is_there, tensors))
        if is_on_gpu:
            if name in ("device", "is_cpu"):
                return DEVICE if name == "device" else False
            assert name not in ("numpy", "__array__"), "a tensor on the GPU cannot become an array"
            checked = () if name in _MAY_MIX else _without_indices(name, arguments, tensors)
            assert all(is_there(each) or not each.dim() for each in checked), f"{name} has tensors on two devices"
        result = function(*arguments, **(keywords or {}))
        if name in _PACKING:
            assert not is_there(arguments[1]), "the lengths of packed sequences stay on the CPU"
            result[0].on_pretend_gpu = is_on_gpu
            return result
        devices = [torch.device(each) for each in given if _is_device(each)] + [torch.device("cpu")] * (name == "cpu")
        if name == "to" and isinstance(arguments[-1], Tensor):
            is_on_gpu = is_there(arguments[-1])
        elif devices:
            is_on_gpu = devices[0] == DEVICE
        if name in ("to", "cpu", "as_tensor") and any(result is each for each in tensors):
            result = result.view_as(result)
        for tensor in tree_leaves(result):
            if isinstance(tensor, Tensor) and not any(tensor is each for each in tensors):
                tensor.on_pretend_gpu = is_on_gpu
                assert not (is_on_gpu and tensor.dtype in _DOUBLES), f"{name} gives float64, which Apple's GPUs lack"
        return result


def _is_device(value):
    return isinstance(value, torch.device) or (isinstance(value, str) and value == "cpu")


def _without_indices(name, arguments, tensors):
    """A tensor on the GPU may be indexed from the CPU, but not the other way round."""
    if name in _TAKE_INDICES and is_there(arguments[0]):
        return [each for each in arguments[2:] if isinstance(each, Tensor)]
    return tensors
