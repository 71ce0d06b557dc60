"""Labelled spans, and the tag schemes that encode them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

OUTSIDE = "O"
_SPAN_TAG = re.compile(r"[BIESLU]-.+", re.DOTALL)


class Span(NamedTuple):
    type: str
    start: int
    end: int  # one past the last token


def is_span_tag(tag: str) -> bool:
    return tag == OUTSIDE or _SPAN_TAG.fullmatch(tag) is not None


def spans_of(tags: Sequence[str]) -> list[Span]:
    """Decode IOB1, BIO, BIOES or BILOU tags as conlleval does: a tag that cannot continue a span starts one."""
    spans: list[Span] = []
    is_open = False
    for position, tag in enumerate(tags):
        if tag == OUTSIDE:
            is_open = False
            continue
        prefix, span_type = tag[:1], tag[2:]
        if is_open and prefix in "IEL" and spans[-1].type == span_type:
            spans[-1] = Span(span_type, spans[-1].start, position + 1)
        else:
            spans.append(Span(span_type, position, position + 1))
        is_open = prefix in "BI"
    return spans


def to_bio(tags: Sequence[str]) -> tuple[str, ...]:
    """The same spans, each as one B- tag followed by I- tags."""
    return bio_tags(spans_of(tags), len(tags))


def bio_tags(spans: Iterable[Span], length: int) -> tuple[str, ...]:
    bio = [OUTSIDE] * length
    for span in spans:
        bio[span.start : span.end] = [f"B-{span.type}"] + [f"I-{span.type}"] * (span.end - span.start - 1)
    return tuple(bio)


def as_inside(tag: str) -> str:
    return f"I-{tag[2:]}" if tag.startswith("B-") else tag


def detect_scheme(sentences: Iterable[Sequence[str]]) -> str:
    prefixes: set[str] = set()
    opened_by_inside = opened_by_begin = 0
    for tags in sentences:
        prefixes.update(tag[0] for tag in tags)
        for span in spans_of(tags):
            follows_same_type = span.start > 0 and tags[span.start - 1][2:] == span.type
            opened_by_inside += tags[span.start][0] == "I"
            opened_by_begin += tags[span.start][0] == "B" and not follows_same_type
    if prefixes & {"L", "U"}:
        return "BILOU"
    if prefixes & {"E", "S"}:
        return "BIOES"
    if "B" not in prefixes and opened_by_inside:
        return "IO"
    return "IOB1" if opened_by_inside > opened_by_begin else "BIO"
