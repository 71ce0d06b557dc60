"""brat's standoff format: each document is a .txt file, with its annotations in the .ann file beside it."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan
from deeplo.formats.annotation_tools.records import exact_text, files_in
from deeplo.formats.annotation_tools.settling import (
    CHANCE,
    Draft,
    Reading,
    Tally,
    settle,
    unreached,
    without_unannotated,
)
from deeplo.formats.text_file import TextFile

_ENTITY = re.compile(r"T\S*\s+([^\t]+?) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*)| *)")
_OTHER_LINE = re.compile(r"[REAMN#*]\S*\s")


def read_brat(path: Path, options: ReadOptions, labelled: bool) -> Reading:
    files = files_in(path, ".ann", ".txt") if path.is_dir() else [path]
    tally = Tally()
    drafts = [_document(file, options, tally, labelled) for file in dict.fromkeys(map(_text_file, files))]
    texts = settle(drafts, Counting.CODE_POINTS, tally)
    texts = without_unannotated(texts, unreached(texts) | _too_long_to_be_empty(texts), "brat", options, tally)
    return texts, tally.notices()


def _text_file(path: Path) -> Path:
    return _beside(path, ".txt") if path.suffix.lower() == ".ann" else path


def _beside(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _document(path: Path, options: ReadOptions, tally: Tally, labelled: bool) -> Draft:
    annotations = _beside(path, ".ann")
    if not path.exists() and annotations.exists():
        raise InputError(f"The text of these annotations is missing. Put {path.name} beside them.", annotations)
    content = exact_text(TextFile(path, options.encoding))
    text = AnnotatedText(content.removeprefix("\ufeff"), None, path, 1, is_whole_file=True)
    if not (labelled and annotations.exists()):
        tally.add("Texts without an .ann file, which are unlabelled: {}.", text, labelled)
        return Draft(text, [])
    lines = TextFile(annotations, options.encoding).lines()
    entities = [fragments for number, line in lines if (fragments := _fragments(line, number, annotations))]
    if content != text.text and _counts_byte_order_mark(entities, text.text):
        entities = [[s._replace(start=max(s.start - 1, 0), end=s.end - 1) for s in spans] for spans in entities]
    return Draft(text, [[span for spans in entities for span in spans]], annotations)


def _fragments(line: str, number: int, path: Path) -> list[RawSpan]:
    """Read the parts of the span on a `T` line. The line ends with the texts of those parts, joined by spaces."""
    if not line.strip() or _OTHER_LINE.match(line):
        return []
    if (entity := _ENTITY.fullmatch(line)) is None:
        message = "This is no brat annotation. Write a span as T1, a tab, 'PER 0 4', a tab, and its text."
        raise InputError(message, path, number)
    label, offsets, quote = entity.groups()
    parts = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    has_quotes = quote is not None and len(quote) == sum(end - start + 1 for start, end in parts) - 1
    spans: list[RawSpan] = []
    position = 0
    for start, end in parts:
        part = quote[position : position + end - start] if has_quotes else quote if len(parts) == 1 else None
        spans.append(RawSpan(start, end, label, number, part and part.lstrip("\ufeff"), continues=bool(spans)))
        position += end - start + 1
    return spans


def _counts_byte_order_mark(entities: Sequence[Sequence[RawSpan]], text: str) -> bool:
    """Whether the offsets count the byte-order mark. brat does, but an editor may have added the mark later."""
    spans = [span for spans in entities for span in spans if span.quote]
    with_mark, without = (
        sum(text[max(span.start - shift, 0) : span.end - shift] == span.quote for span in spans) for shift in (1, 0)
    )
    return with_mark >= without


def _too_long_to_be_empty(texts: Sequence[AnnotatedText]) -> set[int]:
    """Return the positions of the documents that are too long to have no entities.

    If the annotated documents have r spans per character, n characters have none with the probability exp(-r * n).
    """
    marked = [(len(text.spans), len(text.text)) for text in texts if text.spans]
    rate = sum(spans for spans, _ in marked) / max(sum(length for _, length in marked), 1)
    return {index for index, text in enumerate(texts) if math.exp(-rate * len(text.text)) < CHANCE}
