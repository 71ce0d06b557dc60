"""Contrastive fine-tuning of a sentence encoder on a few labelled texts, as in SetFit (Tunstall et al. 2022)."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.countdown import Countdown
from deeplo.core.examples import Example
from deeplo.core.learner import Context
from deeplo.encoders.frozen import FrozenEncoder, TunedEncoder
from deeplo.encoders.onednn import use_onednn
from deeplo.encoders.transformer import Transformer
from deeplo.training.precision import has_fast_bfloat16

_PAIRS_IN_A_BATCH = 16
_LEARNING_RATE = 2e-5
_TEMPERATURE = 0.1
_WARM_UP_SHARE = 0.1


def contrastive_loss(vectors: Tensor, classes: Tensor) -> Tensor:
    """Return the supervised contrastive loss (Khosla et al. 2020) of `vectors` [B, width] with `classes` [B].

    It is the mean over texts i, and over the other texts j of i's class, of -log softmax_{k≠i}(cos(i, k) / τ)[j].
    SetFit scores one pair at a time. Here every two texts of a batch are a pair, so fewer steps are needed.
    """
    unit = nn.functional.normalize(vectors, dim=1)
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    logs = (unit @ unit.T / _TEMPERATURE).masked_fill(itself, -torch.inf).log_softmax(1)
    same = (classes[:, None] == classes) & ~itself
    return -(logs.masked_fill(~same, 0).sum(1) / same.sum(1).clamp(min=1)).mean()


def tuned(encoder: FrozenEncoder, examples: Sequence[Example], steps: int, context: Context) -> TunedEncoder:
    """Train a copy of the encoder, apart from its embeddings. A batch has pairs of texts from random classes."""
    transformer = Transformer(encoder.checkpoint, encoder.layer, encoder.usage).to(encoder.device).train()
    transformer.model.get_input_embeddings().requires_grad_(False)
    use_onednn(transformer)
    by_class = defaultdict(list)
    for example in examples:
        by_class[example.label].append(transformer.splitter.windows(example.input))
    classes, rng = list(by_class.values()), context.rng("contrastive")
    weights = [weight for weight in transformer.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, _LEARNING_RATE, fused=True)
    countdown = Countdown(context.emit, "contrastive fine-tuning", "steps", steps)
    is_halved = encoder.device == "cpu" and has_fast_bfloat16()
    for step in range(steps):
        order = rng.sample(range(len(classes)), len(classes))
        chosen = [order[pair % len(order)] for pair in range(_PAIRS_IN_A_BATCH)]
        texts = [(text, n) for n in chosen for text in rng.sample(classes[n], min(len(classes[n]), 2))]
        batch = transformer.collate([text for text, _ in texts], 1)
        with torch.autocast("cpu", torch.bfloat16, enabled=is_halved):
            vectors = transformer({name: each.to(encoder.device) for name, each in batch.items()}, len(texts), 1)[:, 0]
        contrastive_loss(vectors.float(), torch.tensor([n for _, n in texts], device=encoder.device)).backward()
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / (_WARM_UP_SHARE * steps), 1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()
        countdown.advance(1)
    return TunedEncoder(encoder, transformer)
