"""Cuts each chunk, which is the text between two spaces, into tokens."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import regex

from deeplo.core.segmentation.contractions import Contractions, Words
from deeplo.core.segmentation.decision_list import Question, decide, learn_rules
from deeplo.core.segmentation.marks import atoms, questions
from deeplo.core.segmentation.units import UNSPACED, Remembered, Span, is_word
from deeplo.core.segmentation.unspaced import UnspacedWords
from deeplo.core.segmentation.writing import Written

_MAY_BE_UNSPACED = re.compile("[\u0e00-\u1fff\u2e00-\U0010ffff]")  # much quicker to rule out than `UNSPACED`
_CHUNK = re.compile(r"\S+")
# French sets a space before ? ! : and ; in ordinary text, so those say nothing about whether it has been tokenized.
_LONE_STOP = regex.compile(r"(?<=[^\s.]\s+)[\p{Term}--[?!:;]](?!\S)", regex.V1)
_ATTACHED_PAUSE = regex.compile(r"[\p{L}\p{M}](?:[,;!?،؟](?!\S)|[、，。])|[\p{L}\p{M}]{3}\.\s*$")


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """`rules` decide where to cut beside marks, `fused` between letters (`can|not`), and `unspaced` in Chinese etc."""

    rules: Mapping[str, bool] = field(default_factory=dict)
    fused: Contractions = field(default_factory=Contractions)
    unspaced: UnspacedWords = field(default_factory=UnspacedWords)

    @classmethod
    def learn(cls, sentences: Sequence[Written]) -> Self:
        chunks = Counter(chunk for sentence in sentences for chunk in _training_chunks(sentence))
        examples: list[tuple[Question, bool]] = []
        fused: list[tuple[str, Words]] = []
        runs: list[Words] = []
        for (chunk, cuts), count in chunks.items():
            parts = atoms(chunk)
            asked = dict(questions(parts))
            examples += [(question, at in cuts) for at, question in asked.items()] * count
            for start, text, kind in parts:
                if kind == "unspaced":
                    runs.append(_pieces(chunk, start, start + len(text), cuts))
            for start, end in pairwise([0, *(at for at in cuts if at in asked), len(chunk)]):
                if is_word(chunk[start:end]) and not UNSPACED.search(chunk, start, end):
                    fused += [(chunk[start:end], _pieces(chunk, start, end, cuts))] * count
        return cls(learn_rules(examples), Contractions.learn(fused), UnspacedWords.learn(runs))

    def spans(self, text: str) -> list[Span]:
        """The offsets of the tokens. Text that is tokenized already is cut at its spaces only."""
        if self._is_tokenized(text):
            return [match.span() for match in _CHUNK.finditer(text)]
        spans: list[Span] = []
        for match in _CHUNK.finditer(text):
            if len(pieces := self._pieces_of[match[0]]) == 1:
                spans.append(match.span())
            else:
                spans += pairwise(accumulate(map(len, pieces), initial=match.start()))
        return spans

    @cached_property
    def _pieces_of(self) -> Remembered[Sequence[str]]:
        return Remembered(self._split)

    def _is_tokenized(self, text: str) -> bool:
        """Whether full stops and commas stand alone, or a script that needs no spaces has them between its words."""
        chunks = text.split() if _MAY_BE_UNSPACED.search(text) else []
        runs = [chunk for chunk in chunks if UNSPACED.search(chunk)]
        if runs and sum(map(len, runs)) >= 2 * max(self.unspaced.word_length, 2) * len(runs):
            return False
        spaced_out = len(runs) > max(2, len(chunks) / 2)
        return (spaced_out or bool(_LONE_STOP.search(text))) and not _ATTACHED_PAUSE.search(text)

    def _split(self, chunk: str) -> Sequence[str]:
        if chunk.isalpha() and (chunk.isascii() or not UNSPACED.search(chunk)):
            return self._unfuse(chunk)
        parts = atoms(chunk)
        cuts = [at for at, question in questions(parts) if decide(self.rules, question)]
        cuts += [start + at for start, text, kind in parts if kind == "unspaced" for at in self.unspaced.cuts(text)]
        return [token for piece in _pieces(chunk, 0, len(chunk), sorted(cuts)) for token in self._unfuse(piece)]

    def _unfuse(self, piece: str) -> Words:
        tokens = self.fused.words(piece)
        return tokens if "".join(tokens) == piece and all(tokens) else (piece,)


def _training_chunks(sentence: Written) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield each chunk with the offsets in it at which a new token starts."""
    starts = {start for start, _ in sentence.spans}
    for match in _CHUNK.finditer(sentence.text):
        start, end = match.span()
        yield match[0], tuple(at - start for at in range(start + 1, end) if at in starts)


def _pieces(text: str, start: int, end: int, cuts: Sequence[int]) -> Words:
    return tuple(text[a:b] for a, b in pairwise([start, *(at for at in cuts if start < at < end), end]))
