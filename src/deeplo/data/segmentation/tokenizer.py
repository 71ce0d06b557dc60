"""Cuts each chunk, which is the text between two spaces, into tokens."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, Self

import regex

from deeplo.data.segmentation.contractions import Contractions, Words
from deeplo.data.segmentation.decision_list import Question, decide, learn_rules
from deeplo.data.segmentation.marks import atoms, questions
from deeplo.data.segmentation.sentence_ends import SentenceEnds
from deeplo.data.segmentation.units import UNSPACED, Span, checked, checked_strings, checked_table, fold, is_word
from deeplo.data.segmentation.unspaced import UnspacedWords
from deeplo.data.segmentation.writing import Written

_CHUNK = re.compile(r"\S+")
_NEXT_LETTER = re.compile(r"\s*(\S?)")
# French sets a space before ? ! : and ; in ordinary text, so those say nothing about whether it has been tokenized.
_LONE_STOP = regex.compile(r"(?<=[^\s.]\s+)[\p{Term}--[?!:;]](?!\S)", regex.V1)
_ATTACHED_PAUSE = regex.compile(r"[\p{L}\p{M}](?:[,;!?،؟](?!\S)|[、，。])|[\p{L}\p{M}]{3}\.\s*$")


@dataclass(frozen=True, eq=False)
class Tokenizer:
    rules: Mapping[str, bool] = field(default_factory=dict)
    whole: frozenset[str] = frozenset()  # training tokens that the rules would cut if they stood alone
    fused: Contractions = field(default_factory=Contractions)  # tokens that meet between letters: `do` and `n't`
    unspaced: UnspacedWords = field(default_factory=UnspacedWords)

    @classmethod
    def learn(cls, sentences: Sequence[Written], ends: SentenceEnds) -> Self:
        chunks = Counter(chunk for sentence in sentences for chunk in _training_chunks(sentence, ends))
        examples: list[tuple[Question, bool]] = []
        fused: list[tuple[str, Words]] = []
        runs: list[Words] = []
        for (chunk, cuts, continues), count in chunks.items():
            parts = atoms(chunk)
            asked = dict(questions(parts, continues))
            examples += [(question, at in cuts) for at, question in asked.items()] * count
            for start, text, kind in parts:
                if kind == "unspaced":
                    runs.append(_pieces(chunk, start, start + len(text), cuts))
            for start, end in pairwise([0, *(at for at in cuts if at in asked), len(chunk)]):
                if is_word(chunk[start:end]) and not UNSPACED.search(chunk, start, end):
                    fused += [(chunk[start:end], _pieces(chunk, start, end, cuts))] * count
        learnt = cls(learn_rules(examples), frozenset(), Contractions.learn(fused), UnspacedWords.learn(runs))
        forms = Counter(text[start:end] for text, spans, _ in sentences for start, end in spans)
        for (chunk, cuts, _), count in chunks.items():
            forms[chunk] -= count if cuts else 0
        whole = {fold(form) for form, count in forms.items() if count > 0 and len(learnt._split(form, False)) > 1}
        return cls(learnt.rules, frozenset(form for form in whole if " " not in form), learnt.fused, learnt.unspaced)

    def spans(self, text: str, capitals: bool) -> list[Span]:
        chunks = [match.span() for match in _CHUNK.finditer(text)]
        if self._is_tokenized(text):
            return chunks
        spans: list[Span] = []
        for start, end in chunks:
            chunk = text[start:end]
            pieces = self._split(chunk, capitals and _continues(text, end))
            spans += [(start, end)] if len(pieces) == 1 else pairwise(accumulate(map(len, pieces), initial=start))
        return spans

    def _is_tokenized(self, text: str) -> bool:
        """Full stops and commas stand alone, or a script that needs no spaces has one after every word or so."""
        chunks = [] if text.isascii() else text.split()
        runs = [chunk for chunk in chunks if UNSPACED.search(chunk)]
        if runs and sum(map(len, runs)) >= 2 * max(self.unspaced.word_length, 2) * len(runs):
            return False
        spaced_out = len(runs) > max(2, len(chunks) / 2)
        return (spaced_out or bool(_LONE_STOP.search(text))) and not _ATTACHED_PAUSE.search(text)

    def _split(self, chunk: str, continues: bool) -> Sequence[str]:
        if fold(chunk) in self.whole:
            return (chunk,)
        if chunk.isalpha() and (chunk.isascii() or not UNSPACED.search(chunk)):
            return self._unfuse(chunk)
        parts = atoms(chunk)
        cuts = [at for at, question in questions(parts, continues) if decide(self.rules, question)]
        cuts += [start + at for start, text, kind in parts if kind == "unspaced" for at in self.unspaced.cuts(text)]
        return [token for piece in _pieces(chunk, 0, len(chunk), sorted(cuts)) for token in self._unfuse(piece)]

    def _unfuse(self, piece: str) -> Words:
        tokens = self.fused.words(piece)
        return tokens if "".join(tokens) == piece and all(tokens) else (piece,)

    def as_json(self) -> dict[str, Any]:
        return {
            "rules": dict(self.rules),
            "whole": sorted(self.whole),
            "fused": self.fused.as_json(),
            "unspaced": self.unspaced.as_json(),
        }

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return cls(
            checked_table(checked(stored, dict)["rules"], bool),
            frozenset(checked_strings(stored["whole"])),
            Contractions.from_json(stored["fused"]),
            UnspacedWords.from_json(stored["unspaced"]),
        )


def _continues(text: str, end: int) -> bool:
    """Whether a chunk ends with a full stop, and the next one starts in lower case."""
    following = _NEXT_LETTER.match(text, end) if text[end - 1] == "." else None
    return following is not None and following[1].islower() and following[1].title() != following[1]


def _training_chunks(sentence: Written, ends: SentenceEnds) -> Iterator[tuple[str, tuple[int, ...], bool]]:
    """Each chunk, the offsets in it at which tokens start, and whether the sentence visibly goes on after it."""
    starts = {start for start, _ in sentence.spans}
    capitals = ends.has_capitals(sentence.text)
    for match in _CHUNK.finditer(sentence.text):
        start, end = match.span()
        cuts = tuple(at - start for at in range(start + 1, end) if at in starts)
        yield match[0], cuts, capitals and _continues(sentence.text, end)


def _pieces(text: str, start: int, end: int, cuts: Sequence[int]) -> Words:
    return tuple(text[a:b] for a, b in pairwise([start, *(at for at in cuts if start < at < end), end]))
