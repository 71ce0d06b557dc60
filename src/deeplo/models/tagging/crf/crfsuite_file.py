"""Reading the weights in a CRFsuite model. Its own `dump` would round them, and takes seconds for a large model."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_OFFSETS = struct.Struct("<28x3I")  # in the header: of the weights, the labels and the attributes
_CHUNK = struct.Struct("<8xI")  # the number of weights, which follow
_NAMES = struct.Struct("<16x2I")  # the number of names, and the offset of the list of their offsets
_NAME = struct.Struct("<4xI")  # its length with a closing zero byte
_WEIGHT = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("value", "<f8")])


class ChainWeights(NamedTuple):
    """`emissions` is [features, K], with each feature's row in `rows`. `transitions` is [K, K], from row to column."""

    rows: dict[str, int]
    emissions: sparse.csr_array
    transitions: NDArray[np.float64]


def read_weights(model: bytes) -> ChainWeights:
    """Read a model whose K labels are the numbers from 0. Those numbers become the columns."""
    at_weights, at_labels, at_features = _OFFSETS.unpack_from(model)
    weights = np.frombuffer(model, _WEIGHT, _CHUNK.unpack_from(model, at_weights)[0], at_weights + _CHUNK.size)
    columns, features = np.array(list(map(int, _names(model, at_labels)))), _names(model, at_features)
    steps, states = weights[weights["is_transition"] == 1], weights[weights["is_transition"] == 0]
    transitions = np.zeros((len(columns), len(columns)))
    transitions[columns[steps["source"]], columns[steps["label"]]] = steps["value"]
    cells = states["source"], columns[states["label"]]
    emissions = sparse.csr_array((states["value"], cells), shape=(len(features), len(columns)))
    return ChainWeights({name: row for row, name in enumerate(features)}, emissions, transitions)


def _names(model: bytes, start: int) -> list[str]:
    """List the strings of one of the file's dictionaries, in the order of their numbers."""
    count, at_offsets = _NAMES.unpack_from(model, start)
    names = []
    for offset in np.frombuffer(model, "<u4", count, start + at_offsets).tolist():
        (length,) = _NAME.unpack_from(model, start + offset)
        begin = start + offset + _NAME.size
        names.append(model[begin : begin + length - 1].decode())
    return names
