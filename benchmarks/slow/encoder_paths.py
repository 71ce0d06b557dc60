"""Other ways to compute the frozen encoder: their speed, and what they cost in accuracy. About five minutes.

It needs requirements.txt of this folder. For each way, the default head is trained on that way's features of the first
478 tokens of four languages, and scored on 2,000 tokens of dev. Speeds are from CPU seconds on one thread.
"""

import copy
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor

from deeplo import Context, Data, Target
from deeplo.core.records import Records
from deeplo.core.sampling import take_budget
from deeplo.corpora.tagging.ud import Treebank
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.frozen import FrozenEncoder, TunedEncoder
from deeplo.encoders.transformer import Transformer
from deeplo.models.pretrained.linear_fitting import fit_head
from deeplo.tasks import task_named

POS, LANGUAGES = task_named("pos"), ("estonian", "hungarian", "latvian", "turkish")
States = Callable[[Tensor, Tensor], Tensor]


class StatesOnly(torch.nn.Module):
    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, pieces: Tensor, attention: Tensor) -> Tensor:
        return self.transformer.states(pieces, attention)


def in_onnx_runtime(path: Path) -> States:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda pieces, mask: torch.from_numpy(session.run(None, {"pieces": pieces.numpy(), "mask": mask.numpy()})[0])


def ways(frozen: FrozenEncoder, folder: Path) -> Iterator[tuple[str, States]]:
    yield "oneDNN, the default", frozen.transformer.states
    plain = Transformer(frozen.checkpoint, frozen.layer)
    yield "torch's usual product", plain.states
    halved = copy.deepcopy(plain).bfloat16()
    yield "torch, bfloat16", lambda pieces, mask: halved.states(pieces, mask).float()
    by_channel = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    yield "torch, int8", torch.ao.quantization.quantize_dynamic(plain, by_channel).states
    example = torch.full((2, 8), 5), torch.tensor([[1] * 8, [1] * 5 + [0] * 3])
    axes = {name: {0: "windows", 1: "pieces"} for name in ("pieces", "mask")}
    whole, small = folder / "whole.onnx", folder / "int8.onnx"
    torch.onnx.export(StatesOnly(plain).eval(), example, whole, input_names=list(axes), dynamic_axes=axes, dynamo=False)
    yield "ONNX Runtime", in_onnx_runtime(whole)
    quantize_dynamic(whole, small, ["MatMul"], per_channel=True, reduce_range=True)
    yield "ONNX Runtime, int8", in_onnx_runtime(small)


def main() -> None:
    torch.set_num_threads(1)
    frozen = FrozenEncoder(Checkpoint.on_hub("FacebookAI/xlm-roberta-base", None, None), 8, 768, accelerator="cpu")
    corpora = [Treebank(language=language).load(POS) for language in LANGUAGES]
    sizes = {"train": 478, "dev": 2000}
    splits = [[take_budget(own[name].examples, POS, size, None)[0] for name, size in sizes.items()] for own in corpora]
    print(f"{'':24}words a second  accuracy, %  largest change of a probability with the batch")
    with tempfile.TemporaryDirectory() as scratch:
        for name, states in ways(frozen, Path(scratch)):
            transformer = copy.copy(frozen.transformer)
            transformer.states = states
            encoder, began = TunedEncoder(frozen, transformer), time.process_time()
            words = sum(map(len, encoder([each.input for own in splits for part in own for each in part])))
            speed, scores = words / (time.process_time() - began), []
            for train, dev in splits:
                head = fit_head(Data({"main": Target(POS, train)}), encoder, 10, 0.18, False, Context())
                scores.append(POS.score(Records(POS.records(dev, together := list(head.predict(dev)))))["accuracy"])
            encoder.forget()
            pairs = zip(together, (next(head.predict([example])) for example in dev[:20]), strict=False)
            change = max(np.abs(first.probabilities - second.probabilities).max() for first, second in pairs)
            print(f"{name:24}{speed:14,.0f}{100 * statistics.mean(scores):13.1f}{change:11.5f}", flush=True)


if __name__ == "__main__":
    main()
