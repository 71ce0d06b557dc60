"""The network of `window_bilstm`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.layers.recurrent import PLAIN_LSTM, BiLSTM
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch

_CASING = (str.istitle, str.isupper, str.islower, str.isalpha, lambda word: any(map(str.isdigit, word)))
_VECTOR_LENGTH = 7.0  # about that of the paper's GloVe vectors


class WindowLSTMs(nn.Module):
    """The last states of two LSTMs that read a window from opposite ends.

    A word stands in many windows, so its input projection is computed once. Both directions advance in one product.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(input_size, 2 * 4 * hidden_size)
        self.recurrent = nn.Parameter(torch.empty(2, hidden_size, 4 * hidden_size))
        for weights in self.parameters():
            nn.init.uniform_(weights, -(hidden_size**-0.5), hidden_size**-0.5)

    def forward(self, words: Tensor, windows: Tensor) -> Tensor:
        """`windows` [N, width] points into `words` [W, input_size]. Returns [N, 2H]; the gates' order is i, f, o, g."""
        size = self.recurrent.shape[1]
        projected = self.projection(words).view(-1, 4 * size)
        rows = torch.stack([2 * windows.T, 2 * windows.T.flip(0) + 1], dim=1)
        hidden = cell = None
        for inputs in nn.functional.embedding(rows, projected).unbind():
            gates = inputs if hidden is None else torch.baddbmm(inputs, hidden, self.recurrent)
            switches, candidate = gates.split([3 * size, size], dim=2)
            enter, forget, leave = switches.sigmoid().chunk(3, dim=2)
            cell = enter * candidate.tanh() if cell is None else torch.addcmul(forget * cell, enter, candidate.tanh())
            hidden = leave * cell.tanh()
        assert hidden is not None
        return hidden.transpose(0, 1).flatten(1)


class WindowLayers(BiLSTM):
    """The counterpart of `WindowLSTMs` for recurrent layers other than the plain LSTM."""

    def forward(self, words: Tensor, windows: Tensor) -> Tensor:
        inputs = nn.functional.embedding(windows, words)
        return torch.cat([self.forwards(inputs)[0][:, -1], self.backwards(inputs.flip(1))[0][:, -1]], dim=1)


class WindowBilstmNetwork(Labeller):
    """h = ReLU(W BiLSTM(v_i-3 … v_i+3) + b), with v fixed word vectors and zeros beyond the sentence's ends.

    Hedderich and Klakow 2018, section 5. `windows` [tokens, width] points into `words` [1 + types, dimension].
    """

    kind = "window_bilstm"
    vectors: Vectors

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        sizes = self.vectors.dimension + len(_CASING) * spec["casing"], spec["hidden_size"]
        recurrence = Recurrence.of(spec)
        context = WindowLSTMs(*sizes) if recurrence == PLAIN_LSTM else WindowLayers(*sizes, recurrence)
        dense = nn.Sequential(nn.Linear(2 * spec["hidden_size"], spec["dense_size"]), nn.ReLU())
        self.parts = nn.ModuleDict({"context": context, "dense": dense})
        self.dropout = nn.Dropout(spec["dropout"])
        self.add_head(spec["dense_size"])

    def inputs(self, examples: Sequence[Example]) -> Batch:
        reach = self.spec["window"]
        numbers: dict[str, int] = {}
        text = [0] * reach
        for example in examples:
            text += [numbers.setdefault(word, len(numbers) + 1) for word in example.input] + [0] * reach
        windows = np.lib.stride_tricks.sliding_window_view(np.array(text), 2 * reach + 1)
        words = self.vectors.lookup(list(numbers)) * (_VECTOR_LENGTH / self.vectors.typical_length)
        if self.spec["casing"]:
            casing = np.array([[test(word) for test in _CASING] for word in numbers], np.float32)
            words = np.hstack([words, casing * (_VECTOR_LENGTH / 2)])
        return {
            "words": torch.from_numpy(np.vstack([np.zeros_like(words[:1]), words])),
            "windows": torch.from_numpy(windows[windows[:, reach] > 0]),
        }

    def encode(self, batch: Batch) -> Tensor:
        context = self.parts["context"](self.dropout(batch["words"]), batch["windows"])
        states, mask = self.parts["dense"](self.dropout(context)), batch["mask"]
        return states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states)
