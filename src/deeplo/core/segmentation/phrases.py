"""Joins tokens that hold spaces, such as Vietnamese `Hà Nội` and the number `10 000`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from deeplo.core.segmentation.units import Span, fold
from deeplo.core.segmentation.writing import Written

_NO_BREAK = re.compile(r"(?<=[^\s!-/:-@«»])[\u00a0\u202f\u2007](?=\w)")
_DIGIT = re.compile(r"\d")
_LONGEST = 8


@dataclass(frozen=True, eq=False)
class Phrases:
    """`known` has the phrases, with every digit as 0. With `no_break_joins`, a no-break space joins any two words."""

    known: frozenset[str] = frozenset()
    no_break_joins: bool = True

    @classmethod
    def learn(cls, sentences: Sequence[Written]) -> Self:
        """Keep the phrases that are one token at least as often as they are several."""
        forms = [text[start:end] for text, spans, _ in sentences for start, end in spans]
        joined = Counter(_key(form) for form in forms if len(form.split()) > 1)
        every = cls(frozenset(joined))
        apart = Counter(key for text, spans, _ in sentences for _, _, key in every._matches(text, spans))
        inside = sum(len(_NO_BREAK.findall(form)) for form in forms)
        anywhere = sum(len(_NO_BREAK.findall(sentence.text)) for sentence in sentences)
        return cls(frozenset(key for key, count in joined.items() if count >= apart[key]), 2 * inside >= anywhere)

    def join(self, text: str, spans: list[Span]) -> list[Span]:
        """Merge the tokens of each phrase, taking the longest phrase from the left."""
        inner, reached = set(), 0
        for first, last in {first: last for first, last, _ in self._matches(text, spans)}.items():
            if first >= reached:
                inner |= {start for start, _ in spans[first + 1 : last + 1]}
                reached = last + 1
        if self.no_break_joins and not text.isprintable():  # a no-break space is not printable
            inner |= {match.end() for match in _NO_BREAK.finditer(text)}
        if not inner:
            return spans
        merged = spans[:1]
        for (_, previous_end), (start, end) in pairwise(spans):
            joins = start in inner and "\n" not in text[previous_end:start]
            merged.append((merged.pop()[0] if joins else start, end))
        return merged

    @cached_property
    def _first_words(self) -> frozenset[str]:
        return frozenset(phrase.partition(" ")[0] for phrase in self.known)

    def _matches(self, text: str, spans: Sequence[Span]) -> Iterator[tuple[int, int, str]]:
        """Yield the first token, the last token and the spelling of each known phrase in the text."""
        for first, (start, end) in enumerate(spans if self.known else ()):
            if _key(text[start:end]) in self._first_words:
                for last in range(first + 1, min(first + _LONGEST, len(spans))):
                    if (key := _key(text[start : spans[last][1]])) in self.known:
                        yield first, last, key


def _key(text: str) -> str:
    return fold(text) if text.isalpha() else _DIGIT.sub("0", " ".join(fold(text).split()))
