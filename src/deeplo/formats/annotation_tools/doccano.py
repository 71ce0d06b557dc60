"""doccano's JSON Lines, and other objects with a text and a list of spans, such as spaCy's training data."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, CharacterSpan
from deeplo.formats.annotation_tools.label_studio import is_task
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan, utf16_length
from deeplo.formats.annotation_tools.records import (
    Record,
    records_of,
    span_key,
    span_keys,
    spans_in,
    text_in,
    text_key,
)
from deeplo.formats.annotation_tools.settling import Draft, Reading, Tally, settle, unreached, without_unannotated
from deeplo.formats.text_file import TextFile

_OWN_KEYS = {"Comments", "cats", "relations", "annotation_approver"}


def read_doccano(path: Path, options: ReadOptions, labelled: bool) -> Reading:
    records = list(records_of(TextFile(path, options.encoding)))
    if not records:
        return [], []
    key = span_key(records, options.label_column, path) if labelled else None
    marked = [_by_annotator(record.get(key) if key else None, path, line) for line, record in records]
    where = text_key(records, [spans[0] if spans else [] for spans in marked], options.text_column, path)
    drafts = [
        Draft(AnnotatedText(text_in(record, where, path, line), None, path, line, record=record), annotations)
        for (line, record), annotations in zip(records, marked, strict=True)
    ]
    tally = Tally()
    if key in ("label", "labels", "annotations") or _OWN_KEYS & records[0][1].keys():
        texts = settle(drafts, Counting.UTF16, tally)
        texts = without_unannotated(texts, unreached(texts), "doccano", options, tally)
    else:
        texts = settle(drafts, Counting.CODE_POINTS, tally)
    return texts, tally.notices()


def _by_annotator(items: Any, path: Path, line: int) -> list[list[RawSpan]]:
    """Group the spans by annotator. doccano 1.0 put them all in one list, each with its `user`."""
    if items is None or items == "":
        return []
    spans: defaultdict[str, list[RawSpan]] = defaultdict(list)
    for item in items if isinstance(items, list) else [items]:
        spans[str(item.get("user")) if isinstance(item, dict) else ""] += spans_in([item], path, line)
    return list(spans.values()) or [[]]


def doccano_record(text: str, answer: str | Sequence[CharacterSpan], record: Record) -> dict[str, Any]:
    """Build a line for doccano to import, with a class or spans. The other keys of `record` become its metadata.

    A record from a project with relations or intents keeps that project's layout. Its old relations are dropped,
    since they link spans that are replaced.
    """
    written = {**(record["data"] if is_task(record) else record), "text": text}
    if not {"cats", "relations"} & written.keys():  # or a reader would find two sets of spans
        written = {key: value for key, value in written.items() if key not in span_keys(written) or key == "label"}
    has_intents = "cats" in written and "entities" in written
    if isinstance(answer, str):
        return written | {"cats" if has_intents else "label": [answer]}
    # doccano's editor counts UTF-16 units.
    triples = [[utf16_length(text[:start]), utf16_length(text[:end]), label] for start, end, label in answer]
    if "relations" in written and "entities" in written:
        keys = ("start_offset", "end_offset", "label")
        entities = [{"id": number, **dict(zip(keys, span, strict=True))} for number, span in enumerate(triples)]
        return written | {"entities": entities, "relations": []}
    return written | {"entities" if has_intents else "label": triples}
