"""The segmenter, which finds tokens, then the words of contractions, and then the ends of sentences."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from deeplo.core.segmentation.contractions import Contractions, Words
from deeplo.core.segmentation.phrases import Phrases
from deeplo.core.segmentation.sentence_ends import SentenceEnds
from deeplo.core.segmentation.stored import from_json, to_json
from deeplo.core.segmentation.tokenizer import Tokenizer
from deeplo.core.segmentation.units import Remembered, Segmented, Span, Token
from deeplo.core.segmentation.writing import write_out

_TRAINING_TOKENS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Segmenter:
    """Splits text as its training sentences were split. `Segmenter()` has learnt nothing, and uses the defaults."""

    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    phrases: Phrases = field(default_factory=Phrases)
    contractions: Contractions = field(default_factory=Contractions)
    sentence_ends: SentenceEnds = field(default_factory=SentenceEnds)

    @classmethod
    def learn(cls, sentences: Iterable[Segmented]) -> Self:
        """Learn from the sentences, or from evenly spaced ones among them if they are very many."""
        given = list(sentences)
        step = math.ceil(sum(len(sentence.forms) for sentence in given) / _TRAINING_TOKENS)
        written = write_out(given[:: max(step, 1)])
        contractions = Contractions.learn(
            (text[start:end], words.get((start, end), (text[start:end],)))
            for text, spans, words in written
            for start, end in spans
        )
        return cls(Tokenizer.learn(written), Phrases.learn(written), contractions, SentenceEnds.learn(written))

    def tokens(self, text: str) -> list[Token]:
        """Return the tokens in order. Together they hold every character of the text that is not a space."""
        return self._tokens_at(text, self._spans(text))

    def _spans(self, text: str) -> list[Span]:
        return self.phrases.join(text, self.tokenizer.spans(text))

    def _tokens_at(self, text: str, spans: Sequence[Span]) -> list[Token]:
        words, new = self._words_of, tuple.__new__  # which takes half the time of a NamedTuple's constructor
        return [new(Token, (start, end, words[text[start:end]])) for start, end in spans]

    @cached_property
    def _words_of(self) -> Remembered[Words]:
        return Remembered(self.contractions.words)

    def sentences(self, text: str) -> list[list[Token]]:
        """Return the tokens of each sentence."""
        spans = self._spans(text)
        tokens, cuts = self._tokens_at(text, spans), self.sentence_ends.cuts(text, spans)
        return [tokens[first:last] for first, last in pairwise([0, *cuts, len(tokens)])] if tokens else []

    def as_json(self) -> dict[str, Any]:
        return to_json(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Restore what `as_json` gave. Damaged input raises KeyError, TypeError or ValueError."""
        segmenter = from_json(cls, stored)
        segmenter.contractions.require_writable()
        segmenter.tokenizer.fused.require_writable()
        return segmenter
