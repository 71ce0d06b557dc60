"""Masked language modelling (Devlin et al. 2019), made cheap enough for a laptop."""

import random
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from deeplo.core.countdown import Emit
from deeplo.core.errors import InputError, Notice
from deeplo.core.events import Point, Progress
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.frozen import device_of
from deeplo.encoders.new_pieces import pieces_for_unknown_letters
from deeplo.encoders.onednn import use_onednn
from deeplo.encoders.transformer import BUILT_IN_CODE, loading, quietly
from deeplo.training.precision import has_fast_bfloat16
from deeplo.training.seeding import reproducibly

_LONGEST = 128  # pieces; attention is quadratic, and longer contexts teach little about a language's words
_PIECES_IN_A_BATCH = 512
_MASKED_SHARE = 0.25  # more than BERT's 15%, to learn more from each piece that is read (Wettig et al. 2023)
_WARM_UP_SHARE = 0.05
_EMBEDDING_RATE_FACTOR = 10  # a piece's embedding gets a gradient of its own in only a few batches


class SomeEmbeddings(nn.Module):
    """The embeddings of the pieces in `kept` alone. `rows` gives each piece's row in `weight`."""

    rows: Tensor

    def __init__(self, whole: Tensor, kept: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(whole.detach()[kept])
        rows = torch.zeros(len(whole), dtype=torch.long).index_put((kept,), torch.arange(len(kept)))
        self.register_buffer("rows", rows)

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(self.rows[pieces], self.weight)


def adapt(
    base: Checkpoint,
    texts: Sequence[str],
    folder: Path,
    accelerator: str,
    emit: Emit,
    *,
    epochs: int,
    minutes: float | None,
    learning_rate: float,
    new_pieces: int,
) -> None:
    """Train `base` on `texts`, and save it into `folder`. The result does not depend on the run's seed.

    The vocabulary is cut to the pieces of these texts while training, which for XLM-R removes two thirds of the
    weights and of the arithmetic. The other pieces keep their embeddings in the saved encoder.
    """
    with reproducibly(0, torch.get_num_threads()):
        with loading(base, "masked language model"):
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base.folder, trust_remote_code=False)
            loader: Any = transformers.AutoModelForMaskedLM
            model, read = loader.from_pretrained(
                base.folder, dtype=torch.float32, output_loading_info=True, **BUILT_IN_CODE
            )
        if read["missing_keys"]:
            message = f"{base} was saved without the layer that predicts masked words, so that layer starts at random. "
            emit(Notice(f"{message}Adapting may harm it: compare with strategy=supervised."))
        if tokenizer.mask_token_id is None:
            raise InputError(f"{base} has no mask token, so it cannot be adapted. Name another.", key="model.encoder")
        _add_pieces(model, tokenizer, pieces_for_unknown_letters(tokenizer, texts, new_pieces), emit)
        longest = min(_LONGEST, model.config.max_position_embeddings - 2)
        with quietly():
            split = tokenizer(list(texts), max_length=longest, truncation=True, return_overflowing_tokens=True)
        kept = torch.tensor(sorted({*tokenizer.all_special_ids}.union(*split["input_ids"])))
        whole = _cut_vocabulary(model, kept)
        batches = _batches(split["input_ids"], tokenizer.pad_token_id)
        _train(model.to(device_of(accelerator)), tokenizer, batches, epochs, minutes, learning_rate, emit)
    whole.weight.data[kept] = model.cpu().get_input_embeddings().weight.data
    model.set_input_embeddings(whole)
    with quietly():
        model.base_model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


def _add_pieces(model: Any, tokenizer: Any, pieces: list[str], emit: Emit) -> None:
    """New embeddings are drawn with the mean and the deviation of the old ones."""
    if pieces and tokenizer.add_tokens(pieces):
        old = model.get_input_embeddings().weight.detach()
        deviation, mean = torch.std_mean(old, dim=0)
        with quietly():
            weight = model.resize_token_embeddings(max(len(tokenizer), len(old)), mean_resizing=False).weight
        weight.data[len(old) :] = mean + deviation * torch.randn_like(weight[len(old) :])
        emit(Notice(f"The encoder lacks some letters of your text, so it was given {len(pieces):,} new pieces."))


def _cut_vocabulary(model: Any, kept: Tensor) -> nn.Embedding:
    """Make the model read and predict only the `kept` pieces, with one matrix. Return its whole embeddings."""
    whole, old_output = model.get_input_embeddings(), model.get_output_embeddings()
    some, output = SomeEmbeddings(whole.weight, kept), nn.Linear(whole.weight.shape[1], len(kept))
    output.weight = some.weight
    output.bias.data = torch.zeros(len(kept)) if old_output.bias is None else old_output.bias.data[kept]
    model.set_input_embeddings(some)
    model.set_output_embeddings(output)
    return whole


def _batches(sequences: Sequence[list[int]], padding: int) -> list[Tensor]:
    """Group sequences of like length, each group as [B, T]."""
    groups: list[list[Tensor]] = [[]]
    for sequence in sorted(sequences, key=len):
        if groups[-1] and (len(groups[-1]) + 1) * len(sequence) > _PIECES_IN_A_BATCH:
            groups.append([])
        groups[-1].append(torch.tensor(sequence))
    return [pad_sequence(group, batch_first=True, padding_value=padding) for group in groups]


def masked(pieces: Tensor, special: Tensor, mask: int) -> tuple[Tensor, Tensor]:
    """Return the input, and which positions to predict. A tenth of those stay as they are, and the rest are masked."""
    chosen = (torch.rand(pieces.shape) < _MASKED_SHARE) & ~torch.isin(pieces, special)
    return pieces.masked_fill(chosen & (torch.rand(pieces.shape) < 0.9), mask), chosen


def _train(
    model: Any, tokenizer: Any, batches: list[Tensor], epochs: int, minutes: float | None, rate: float, emit: Emit
) -> None:
    some, special = model.get_input_embeddings(), torch.tensor(tokenizer.all_special_ids)
    others = [weight for weight in model.train().parameters() if weight is not some.weight]
    optimizer = torch.optim.Adam([{"params": others}, {"params": [some.weight]}], betas=(0.9, 0.98), fused=True)
    use_onednn(model)
    is_halved = model.device.type == "cpu" and has_fast_bfloat16()
    for step, (pieces, progress) in enumerate(_schedule(batches, epochs, minutes, emit), 1):
        inputs, chosen = masked(pieces, special, tokenizer.mask_token_id)
        if not chosen.any():
            continue
        pieces, inputs, chosen = (each.to(model.device) for each in (pieces, inputs, chosen))
        with torch.autocast("cpu", torch.bfloat16, enabled=is_halved):
            logits = model(input_ids=inputs, attention_mask=pieces != tokenizer.pad_token_id).logits
        loss = nn.functional.cross_entropy(logits[chosen].float(), some.rows[pieces[chosen]])
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        share = min(progress / _WARM_UP_SHARE, 1 - progress)
        for group, factor in zip(optimizer.param_groups, (1, _EMBEDDING_RATE_FACTOR), strict=True):
            group["lr"] = rate * factor * share
        optimizer.step()
        optimizer.zero_grad()
        emit(Point("adaptation", step, {"masked_loss": loss.item()}))


def _schedule(batches: list[Tensor], epochs: int, minutes: float | None, emit: Emit) -> Iterator[tuple[Tensor, float]]:
    """Yield each batch with the share of training that is done: of the steps or of the time, whichever is larger."""
    rng, began = random.Random(0), time.monotonic()
    order = (batch for _ in range(epochs) for batch in rng.sample(batches, len(batches)))
    for step, batch in enumerate(order):
        spent = time.monotonic() - began
        progress = max((step + 0.5) / (epochs * len(batches)), spent / (60 * minutes) if minutes else 0)
        if progress >= 1:
            emit(Notice(f"Adapting the encoder ran out of time after {step / len(batches):.2f} of {epochs} passes."))
            return
        left = f", about {timedelta(seconds=round(spent / progress - spent))} left" if step else ""
        emit(Progress(f"adapting the encoder{left}: percent", int(100 * progress), 100))
        yield batch, progress
