"""Splitting rare words into pieces by byte-pair encoding (Sennrich et al. 2016), as SentencePiece does it."""

import base64
import functools
import io
from collections.abc import Sequence
from typing import Any

from deeplo.core.text.tokens import JOINER, tokenized


def learn_subwords(texts: Sequence[str], size: int) -> str:
    """Train a BPE model of about `size` pieces, with at least every character. Return it as base64 text."""
    import sentencepiece

    lines = [" ".join(tokenized(text)).replace(JOINER, "") for text in texts]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, len(set("".join(lines))) + 4),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        max_sentence_length=1 << 20,
        num_threads=1,
        minloglevel=2,
    )
    return base64.b64encode(model.getvalue()).decode()


class SubwordSplitter:
    """Splits a text into tokens, and further into pieces if it has a `subwords` model. `joined` undoes this."""

    def __init__(self, subwords: str | None) -> None:
        self._pieces: dict[str, list[str]] = {}
        self._subwords = subwords

    def __call__(self, text: str) -> list[str]:
        tokens = tokenized(text)
        return tokens if self._subwords is None else [piece for token in tokens for piece in self._split(token)]

    def _split(self, token: str) -> list[str]:
        if token not in self._pieces:
            word = token.strip(JOINER)
            found = _processor(self._subwords).encode(word, out_type=str)
            pieces = [each for piece in found if (each := piece.lstrip("▁"))]
            self._pieces[token] = token.replace(word, f" {JOINER}".join(pieces or [word])).split(" ")
        return self._pieces[token]


@functools.lru_cache(maxsize=4)
def _processor(subwords: str) -> Any:
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_proto=base64.b64decode(subwords))
