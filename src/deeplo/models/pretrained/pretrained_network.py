"""The network of `pretrained`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.system.device import device_for
from deeplo.core.system.files import read_json, write_json
from deeplo.core.system.libraries import require_library
from deeplo.encoders.usage import Usage
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch

require_library("transformers")  # before the imports that need it: a saved model may come from another machine

from deeplo.encoders.checkpoint import Checkpoint  # noqa: E402
from deeplo.encoders.frozen import FrozenEncoder  # noqa: E402
from deeplo.encoders.transformer import Transformer  # noqa: E402

_ENCODED_TOGETHER = 1024
_MEASURED_EXAMPLES = 2048


class PretrainedNetwork(Labeller):
    """p(y | x) = head(shared(z)), with z [B, T, width] the encoder's vectors, centred and scaled on the training set.

    The loss adds regularization / 2N × ‖W‖² over the matrices above the encoder, for N training labels. So with a
    frozen encoder, no shared layer and a softmax head, this is multinomial logistic regression with
    C = 1 / regularization.
    """

    kind = "pretrained"
    mean: Tensor
    deviation: Tensor

    def __init__(self, spec: Spec, encoder: FrozenEncoder | Transformer) -> None:
        super().__init__(spec)
        self.parts = nn.ModuleDict()
        self.frozen = encoder if isinstance(encoder, FrozenEncoder) else None
        if isinstance(encoder, Transformer):
            self.parts["encoder"] = encoder
        if spec["shared_size"]:
            self.parts["shared"] = nn.Sequential(nn.Linear(spec["width"], spec["shared_size"]), nn.Tanh())
        self.register_buffer("mean", torch.zeros(spec["width"]))
        self.register_buffer("deviation", torch.ones(()))
        self.add_head(spec["shared_size"] or spec["width"])
        nn.init.zeros_(self.head.output.weight)
        nn.init.zeros_(self.head.output.bias)

    @property
    def transformer(self) -> Transformer:
        transformer = self.parts["encoder"] if self.frozen is None else self.frozen.transformer
        assert isinstance(transformer, Transformer)
        return transformer

    def standardise_on(self, examples: Sequence[Example], encoder: FrozenEncoder) -> None:
        sample = examples[:: len(examples) // _MEASURED_EXAMPLES + 1]
        vectors = np.concatenate(encoder([example.input for example in sample]), dtype=np.float64)
        self.mean.copy_(torch.from_numpy(vectors.mean(axis=0)))
        # All dimensions share one scale, since a scale for each would amplify the noise in those of low variance.
        self.deviation.fill_(vectors.std(axis=0).mean() or 1)

    def inputs(self, examples: Sequence[Example]) -> Batch:
        """Return the encoder's inputs, or if it is frozen its `features`, [words of the batch, width]."""
        texts = [example.input for example in examples]
        if self.frozen is not None:
            return {"features": torch.from_numpy(np.concatenate(self.frozen(texts)))}
        words = max(map(len, texts)) if self.spec["per_token"] else 1
        return self.transformer.collate([self.transformer.splitter.windows(text) for text in texts], words)

    def encode(self, batch: Batch) -> Tensor:
        states, mask = self._unpadded_states(batch), batch["mask"]
        return states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states)

    def _unpadded_states(self, batch: Batch) -> Tensor:
        mask = batch["mask"]
        vectors = self.transformer(batch, *mask.shape)[mask] if self.frozen is None else batch["features"]
        states = (vectors - self.mean) / self.deviation
        return self.parts["shared"](states) if "shared" in self.parts else states

    def loss(self, batch: Batch) -> Tensor:
        if self.spec["head"] == "softmax":  # words are then independent, and one row of them all needs no padding
            labels = batch["labels"][batch["mask"]][None]
            loss = self.head.loss(self._unpadded_states(batch)[None], labels, torch.ones_like(labels, dtype=torch.bool))
        else:
            loss = super().loss(batch)
        return loss + self.penalty()

    def penalty(self) -> Tensor:
        penalty = self.head.output.weight.square().sum()
        if "shared" in self.parts:
            penalty = penalty + self.parts["shared"].get_parameter("0.weight").square().sum()
        return self.spec["regularization"] / (2 * self.spec["training_labels"]) * penalty

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        if self.frozen is not None and isinstance(examples, Sequence):
            self.frozen.prepare(example.input for example in examples)
        remaining = iter(examples)
        while chunk := list(islice(remaining, _ENCODED_TOGETHER)):
            if self.frozen is not None:
                self.frozen([example.input for example in chunk])
            yield from super().predict(chunk, target)

    def save(self, folder: Path) -> None:
        write_json(folder / "network.json", self.spec)
        safetensors.torch.save_file(self._weights_above_encoder(), folder / "weights.safetensors")
        if _holds_encoder(self.spec):
            self.transformer.save(folder / "encoder")

    @classmethod
    def load(cls, folder: Path) -> Self:
        spec = read_json(folder / "network.json")
        usage = Usage(**spec.get("usage", {}))  # a model that states none was trained with the defaults
        if _holds_encoder(spec):
            checkpoint = Checkpoint.of_folder(folder / "encoder")
        else:
            checkpoint = Checkpoint.on_hub(spec["encoder"], spec["revision"], None)
        with torch.random.fork_rng(devices=[]):
            if spec["fine_tune"]:
                network = cls(spec, Transformer(checkpoint, spec["layer"], usage))
            else:
                network = cls(spec, FrozenEncoder.for_predicting(checkpoint, spec["layer"], spec["width"], usage))
        network.load_state_dict(network.state_dict() | safetensors.torch.load_file(folder / "weights.safetensors"))
        return network.predicting_on(device_for(is_encoder=spec["fine_tune"]))

    def _weights_above_encoder(self) -> dict[str, Tensor]:
        weights = self.state_dict().items()
        return {name: tensor.cpu().contiguous() for name, tensor in weights if not name.startswith("parts.encoder.")}


def _holds_encoder(spec: Spec) -> bool:
    """Return whether a saved model includes its encoder. A frozen one from the hub is stored only by name."""
    return spec["fine_tune"] or spec["encoder"] is None
