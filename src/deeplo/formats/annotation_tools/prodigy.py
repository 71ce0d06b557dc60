"""The JSON Lines that Prodigy's `db-out` writes."""

from itertools import chain, pairwise
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, Token, without_spaces
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan
from deeplo.formats.annotation_tools.records import Record, records_of, span_key, spans_in, text_in, text_key
from deeplo.formats.annotation_tools.settling import Draft, Reading, Tally, settle
from deeplo.formats.text_file import TextFile

_BINARY_VIEWS = ("ner", "spans", "pos")
SPAN_VIEWS = (*_BINARY_VIEWS, "ner_manual", "spans_manual", "pos_manual")


def read_prodigy(path: Path, options: ReadOptions, labelled: bool) -> Reading:
    """Records of the same text are merged. One annotator's records add up, since a pass often covers one label."""
    records = list(records_of(TextFile(path, options.encoding)))
    if not records:
        return [], []
    key = (labelled and span_key(records, options.label_column, path)) or "spans"
    where = text_key(records, [()] * len(records), options.text_column, path)
    tally = Tally()
    found: dict[object, tuple[AnnotatedText, dict[str, list[RawSpan]]]] = {}
    for number, (line, record) in enumerate(records):
        string = text_in(record, where, path, line)
        text = AnnotatedText(string, None, path, line, _tokens(record, string), record)
        _, by_annotator = found.setdefault(string if "_input_hash" in record else number, (text, {}))
        if not labelled:
            continue
        items = record.get(key)
        if record.get("answer", "accept") != "accept":
            tally.add("Rejected or ignored answers, which give no labels: {}.", text)
        elif record.get("_view_id") in _BINARY_VIEWS:
            tally.add("Answers about one suggested span, which leave the rest of their text unlabelled: {}.", text)
        elif items is not None or "answer" in record:
            if isinstance(items, list):
                items = [item for item in items if not (isinstance(item, dict) and item.get("answer") == "reject")]
            annotator = str(record.get("_annotator_id") or record.get("_session_id"))
            by_annotator.setdefault(annotator, []).extend(spans_in(items or [], path, line))
    if labelled and all(record.get("_view_id") in _BINARY_VIEWS for _, record in records):
        raise InputError(
            "Each answer here accepts or rejects one suggested span, so the other entities of its text are unknown. "
            "Complete the texts with Prodigy's ner.silver-to-gold, and export that dataset.",
            path,
        )
    drafts = [Draft(text, list(by_annotator.values())) for text, by_annotator in found.values()]
    return settle(drafts, Counting.CODE_POINTS, tally), tally.notices()


def _tokens(record: Record, text: str) -> list[Token]:
    """Return the record's tokens, provided that they are in order and make up the text."""
    try:
        tokens = [(int(token["start"]), int(token["end"])) for token in record["tokens"]]
    except (KeyError, TypeError, ValueError, OverflowError):
        return []
    in_order = all(0 <= left <= right <= len(text) for left, right in pairwise([0, *chain.from_iterable(tokens)]))
    joined = "".join(text[start:end] for start, end in tokens) if in_order else ""
    if "".join(joined.split()) != "".join(text.split()):
        return []
    return [token for start, end in tokens if (token := without_spaces(text, start, end))]
