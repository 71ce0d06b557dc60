"""A pretrained text encoder, without the layers above a chosen one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from deeplo.core.errors import InputError, require
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.pieces import NOBODY, PieceSplitter, Window
from deeplo.encoders.usage import PLAIN, Usage

_LONGEST_WINDOW = 512  # attention is quadratic, so even an encoder that could read more is given this many pieces
_RESERVED_POSITIONS = 2  # RoBERTa counts positions from 2

BUILT_IN_CODE: dict[str, Any] = {
    "trust_remote_code": False,
    "attn_implementation": None,
    "experts_implementation": None,
}
"""Arguments of every `from_pretrained` of a model. A config can name a kernel on the hub as its attention, which would
be downloaded and run. None overrules that with the library's own: PyTorch's fused attention, or else the plain one."""


class Shape(NamedTuple):
    depth: int
    width: int


def shape_of(checkpoint: Checkpoint) -> Shape:
    with loading(checkpoint):
        config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
        return Shape(config.num_hidden_layers, config.hidden_size)


class Transformer(nn.Module):
    """A word's vector is the mean of its pieces' states after `layer` layers; 0 is the embeddings alone.

    A whole text's vector is pooled as `usage` says.
    """

    def __init__(self, checkpoint: Checkpoint, layer: int, usage: Usage = PLAIN) -> None:
        super().__init__()
        # Loading draws random weights. The caller's generator is protected, or caching would change results.
        with loading(checkpoint), torch.random.fork_rng(devices=[]):
            self.model = _cut_model(checkpoint, layer)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
            positions = getattr(self.model.config, "max_position_embeddings", None) or _LONGEST_WINDOW
            longest = min(self.tokenizer.model_max_length, positions - _RESERVED_POSITIONS, _LONGEST_WINDOW)
            longest = min(longest, usage.length or longest)
            self.splitter = PieceSplitter(
                self.tokenizer.backend_tokenizer, self.tokenizer.unk_token_id or 0, longest, usage
            )
        self.width: int = self.model.config.hidden_size
        self.eval()

    def collate(self, texts: Sequence[Sequence[Window]], words: int) -> dict[str, Tensor]:
        """Return `pieces`, `attention` and `slots`, each [windows, longest]. A slot is text × `words` + word."""
        windows = [(number, window) for number, text in enumerate(texts) for window in text]
        slots = [[NOBODY if owner == NOBODY else n * words + owner for owner in each.owners] for n, each in windows]
        return {
            "pieces": _padded([each.pieces for _, each in windows], self.tokenizer.pad_token_id or 0),
            "attention": _padded([[1] * len(each.pieces) for _, each in windows], 0),
            "slots": _padded(slots, NOBODY),
        }

    def states(self, pieces: Tensor, attention: Tensor) -> Tensor:
        """Return the last layer's states, [windows, longest, width]."""
        return self.model(input_ids=pieces, attention_mask=attention, return_dict=True).last_hidden_state

    def forward(self, batch: dict[str, Tensor], texts: int, words: int) -> Tensor:
        """Return word vectors, [texts, words, width]. To bound memory, it reads at most `texts` windows at a time."""
        chunks = zip(batch["pieces"].split(texts), batch["attention"].split(texts), strict=True)
        states = torch.cat([self.states(*chunk) for chunk in chunks]).flatten(0, 1)
        slots = batch["slots"].flatten() % (texts * words + 1)  # this sends NOBODY to a spare last slot
        sums = states.new_zeros(texts * words + 1, self.width).index_add(0, slots, states)
        if self.splitter.usage.pooling == "max":
            largest = torch.zeros_like(sums).scatter_reduce(
                0, slots[:, None].expand_as(states), states, "amax", include_self=False
            )
            return largest[:-1].view(texts, words, self.width)
        counts = states.new_zeros(len(sums)).index_add(0, slots, states.new_ones(len(slots)))
        return (sums / counts.clamp(min=1)[:, None])[:-1].view(texts, words, self.width)

    def save(self, folder: Path) -> None:
        with quietly():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


def _cut_model(checkpoint: Checkpoint, layer: int) -> Any:
    """Load the model's first `layer` layers. The others are never read from the file."""
    config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    depth = config.num_hidden_layers
    require(layer <= depth, f"{checkpoint} has {depth} layers, so there is no layer={layer}. Lower it.")
    config.num_hidden_layers = layer
    if isinstance(getattr(config, "layer_types", None), list):
        config.layer_types = config.layer_types[:layer]
    has_own_class = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    require(has_own_class or not config.is_encoder_decoder, f"{checkpoint} is an encoder-decoder. Name an encoder.")
    loader: Any = transformers.AutoModelForTextEncoding if has_own_class else transformers.AutoModel
    model, report = loader.from_pretrained(
        checkpoint.folder, config=config, dtype=torch.float32, output_loading_info=True, **BUILT_IN_CODE
    )
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise InputError(f"{checkpoint} has no weights for {missing[0]}. Check that they belong to its config.json.")
    return model


def _padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)


@contextmanager
def loading(name: object, what: str = "text encoder") -> Iterator[None]:
    try:
        with quietly():
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each file has its own reader, and each reader its own errors
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise InputError(f"Could not load {name} as a {what} ({reason}). Check its files, or name another.") from error


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers, which would list every layer that was left out and draw its own progress bar."""
    logging = transformers.utils.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
