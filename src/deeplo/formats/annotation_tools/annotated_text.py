"""A text with labelled stretches of characters, and its conversion to tagged sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from deeplo.core.spans import OUTSIDE
from deeplo.formats.sentences.sentence import Sentence, require_sentence_length

Token = tuple[int, int]
_LINE_BREAK = re.compile(r"\r\n?|\n")


class CharacterSpan(NamedTuple):
    """`text[start:end]` has this label."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class AnnotatedText:
    text: str
    spans: Sequence[CharacterSpan] | None  # sorted and disjoint, or None if nobody has annotated the text
    path: Path
    line: int
    tokens: Sequence[Token] = ()  # their offsets, if the tool gives them; the text is then one sentence
    record: Mapping[str, Any] = field(default_factory=dict)  # the JSON object or CSV row that it came from
    is_whole_file: bool = False  # whether the lines of the text are the lines of `path`


def tagged_sentences(text: AnnotatedText, split: Sequence[Sequence[Token]], bio: bool = True) -> list[Sentence]:
    """Turn a text into sentences with BIO tags. `split` has the offsets of each sentence's tokens.

    A span that cuts a token splits it, and no sentence ends inside a span. With `bio=False`, as for parts of speech,
    a word's tag is the label of its span, and a sentence in which some word has no span is unlabelled.
    """
    spans = text.spans or ()
    starts = [span.start for span in spans]
    breaks = [match.start() for match in _LINE_BREAK.finditer(text.text)] if text.is_whole_file else []
    sentences = []
    for tokens in _fitted(split, text.text, spans):
        lines = [text.line + bisect_left(breaks, start) for start, _ in tokens]
        require_sentence_length(len(tokens), text.path, lines[0])
        covering = [_span_at(start, spans, starts) for start, _ in tokens]
        if bio:
            tags = [_bio_tag(span, before) for before, span in pairwise([None, *covering])]
        else:
            tags = [span.label for span in covering if span]
        is_labelled = text.spans is not None and len(tags) == len(tokens)
        words = [text.text[start:end] for start, end in tokens]
        running = _LINE_BREAK.sub(" ", text.text[tokens[0][0] : tokens[-1][1]])
        sentences.append(Sentence(words, lines, tags if is_labelled else [], text=running))
    return sentences


def _span_at(position: int, spans: Sequence[CharacterSpan], starts: Sequence[int]) -> CharacterSpan | None:
    index = bisect_right(starts, position) - 1
    return spans[index] if index >= 0 and position < spans[index].end else None


def _bio_tag(span: CharacterSpan | None, before: CharacterSpan | None) -> str:
    return OUTSIDE if span is None else f"{'I' if span == before else 'B'}-{span.label}"


def _fitted(sentences: Sequence[Sequence[Token]], text: str, spans: Sequence[CharacterSpan]) -> list[list[Token]]:
    """Cut the tokens at the edges of spans, and join the sentences that share a span."""
    starts = [span.start for span in spans]
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    fitted: list[list[Token]] = []
    for sentence in sentences:
        tokens = []
        for start, end in sentence:
            cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
            tokens += [token for piece in pairwise(cuts) if (token := without_spaces(text, *piece))]
        if not tokens:
            continue
        span = _span_at(tokens[0][0], spans, starts)
        if fitted and span and span.start < fitted[-1][-1][1]:
            fitted[-1] += tokens
        else:
            fitted.append(tokens)
    return fitted


def without_spaces(text: str, start: int, end: int) -> Token | None:
    """Move the offsets past any white space at both ends. Return None if nothing is left."""
    piece = text[start:end]
    if not piece.strip():
        return None
    return end - len(piece.lstrip()), start + len(piece.rstrip())
