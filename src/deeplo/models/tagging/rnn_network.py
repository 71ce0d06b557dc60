"""The networks of `rnn`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import Example, Prediction
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.layers.padding import padded
from deeplo.models.nn.layers.passthrough import Passthrough
from deeplo.models.nn.layers.recurrent import recurrent_layer
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec
from deeplo.models.tagging.rnn_inputs import numbers_of, steps_of
from deeplo.models.vocabulary import Vocabulary
from deeplo.training.network import Batch


class RnnNetwork(Labeller):
    """p(y) = softmax(W h + b), with h the state after each token, or after the last step of a text.

    A batch has `sizes` [B], and either `numbers` [B, T, channels] or `symbols` [B, T]. An unknown symbol is all zeros.
    """

    kind = "rnn"
    inference_batch_size = 50_000  # a step of numbers takes several characters

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec)
        self.symbols = Vocabulary(spec["symbols"])
        context = recurrent_layer(spec["channels"] or len(spec["symbols"]), spec["hidden_size"], Recurrence.of(spec))
        self.parts = nn.ModuleDict({"context": context})
        self.add_head(spec["hidden_size"])
        nn.init.xavier_uniform_(self.head.output.weight)

    def inputs(self, examples: Sequence[Example]) -> Batch:
        if self.spec["channels"]:
            tables = [self._numbers(example) for example in examples]
            numbers = nn.utils.rnn.pad_sequence(tables, batch_first=True)
            return {"numbers": numbers, "sizes": torch.tensor([len(table) for table in tables])}
        rows = [self.symbols.encode(steps_of(example.input)) for example in examples]
        return {"symbols": padded(rows), "sizes": torch.tensor([len(row) for row in rows])}

    def _numbers(self, example: Example) -> Tensor:
        numbers, channels = numbers_of(example.input), self.spec["channels"]
        if numbers is None or numbers.shape[1] != channels:
            place, step = "" if example.line is None else f" in line {example.line}", ";".join(["0.5"] * channels)
            raise InputError(
                f"This model reads numbers, and {quoted(str(example.input))}{place} is something else. "
                f"Write each step as {step}, with spaces between the steps."
            )
        return torch.from_numpy(numbers)

    def encode(self, batch: Batch) -> Tensor:
        if "numbers" in batch:
            inputs = batch["numbers"]
        else:
            known = torch.arange(1, len(self.symbols), device=batch["symbols"].device)
            inputs = (batch["symbols"][:, :, None] == known).float()
        states = self.parts["context"](inputs)[0]
        if self.spec["per_token"]:
            return states
        return states.transpose(0, 1)[batch["sizes"] - 1, torch.arange(len(states), device=states.device), None]

    def measures(self) -> dict[str, float]:
        context = self.parts["context"]
        return {"recurrent parameters": context.recurrent_parameters()} if isinstance(context, Passthrough) else {}


class RnnRegressionNetwork(RnnNetwork):
    """y = w · h + b, fitted by least squares. It has no probability to give, so its confidence is always 0."""

    kind = "rnn_regressor"

    def label_numbers(self, examples: Sequence[Example], target: str) -> Tensor:
        return torch.tensor([float(str(example.labels[target])) for example in examples])

    def loss(self, batch: Batch) -> Tensor:
        return nn.functional.mse_loss(self._values(batch), batch["labels"])

    def decode(self, batch: Batch) -> list[Prediction]:
        return [Prediction(f"{value:.6g}", 0.0) for value in self._values(batch).tolist()]

    def _values(self, batch: Batch) -> Tensor:
        return self.head.output(self.encode(batch)).flatten()
