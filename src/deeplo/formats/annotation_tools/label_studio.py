"""Label Studio's exports (JSON, JSON-MIN, CSV and TSV), and the tasks with predictions that it imports."""

from collections.abc import Iterable, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, CharacterSpan
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan
from deeplo.formats.annotation_tools.records import (
    LABEL_KEY,
    Record,
    Records,
    named_key,
    records_of,
    several,
    span_keys,
    spans_in,
    text_in,
    text_key,
)
from deeplo.formats.annotation_tools.settling import Draft, Reading, Tally, settle
from deeplo.formats.text_file import TextFile

Annotation = dict[str, list[RawSpan]]
"""One annotator's spans, by the name of the `<Labels>` tag that made them."""

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_MODEL_VERSION = "deeplo"
_STOCK_NAMES = {"labels": ("label", "text"), "choices": ("sentiment", "text")}


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and not isinstance(record.get("text"), str)


def is_flat_row(record: Record) -> bool:
    """Whether this is a row of JSON-MIN or CSV, which has one annotation."""
    return "annotation_id" in record and "annotator" in record


def read_label_studio(path: Path, options: ReadOptions, labelled: bool) -> Reading:
    records = list(records_of(TextFile(path, options.encoding)))
    tasks = _tasks(records, path)
    if not tasks:
        return [], []
    annotations = [annotation for _, _, marked in tasks for annotation in marked]
    tags = list(dict.fromkeys(chain.from_iterable(annotations)))
    tags = _chosen_tags(tags, annotations, options.label_column, path) if labelled else tags
    spans = [[[span for tag in tags for span in one.get(tag, ())] for one in marked] for _, _, marked in tasks]
    data = [(line, _data(record)) for line, record, _ in tasks]
    key = text_key(data, [list(chain.from_iterable(marked)) for marked in spans], options.text_column, path)
    drafts = [
        Draft(AnnotatedText(text_in(_data(record), key, path, line), None, path, line, record=record), marked)
        for (line, record, _), marked in zip(tasks, spans, strict=True)
    ]
    if not labelled:
        return [draft.text for draft in drafts], []
    tally = Tally()
    for draft in drafts:
        tally.add("Texts whose labels are deeplo's unchecked predictions: {}.", draft.text, _is_ours(draft.text.record))
    return settle(drafts, Counting.CODE_POINTS, tally), tally.notices()


def _tasks(records: Records, path: Path) -> list[tuple[int, Record, list[Annotation]]]:
    """List each task with its annotations. Flat rows that share an id and data are annotations of one task."""
    tags = list(dict.fromkeys(key for _, record in records if not is_task(record) for key in span_keys(record)))
    tasks: dict[object, tuple[int, Record, list[Annotation]]] = {}
    for number, (line, record) in enumerate(records):
        if is_task(record):
            tasks[number] = (line, record, [_spans(result, path, line) for result in submitted_results(record)])
            continue
        annotation = {tag: spans_in(record[tag], path, line) for tag in tags if record.get(tag)}
        shared = [value for key, value in _data(record).items() if key not in tags and isinstance(value, str)]
        identity = (str(record["id"]), max(shared, key=len, default="")) if "id" in record else number
        task = tasks.setdefault(identity, (line, record, []))
        if annotation or record.get("annotation_id") not in (None, ""):
            task[2].append(annotation)
    return list(tasks.values())


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _is_ours(task: Record) -> bool:
    """Whether this is a task as `deeplo predict` wrote it. An export from the tool always has `annotations`."""
    versions = [one.get("model_version") for one in _objects(task.get("predictions"))]
    return versions == [_MODEL_VERSION] and "annotations" not in task


def submitted_results(task: Record) -> list[list[dict[str, Any]]]:
    """Return the results of the annotations that are marked as ground truth, or else of all that were not skipped."""
    annotations = _objects(
        task["predictions"] if _is_ours(task) else task.get("annotations") or task.get("completions")
    )
    done = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
    return [_objects(one.get("result")) for one in [one for one in done if one.get("ground_truth")] or done]


def _spans(result: list[dict[str, Any]], path: Path, line: int) -> Annotation:
    annotation: Annotation = {}
    for region in result:
        kind, value = str(region.get("type", "labels")).lower(), region.get("value")
        if not isinstance(value, dict):
            continue
        if "startOffset" in value:
            message = "These spans are in HTML or paragraphs. Only spans in a <Text> tag can be read."
            raise InputError(message, path, line)
        if kind == "labels":
            annotation.setdefault(str(region.get("from_name", "label")), []).extend(spans_in([value], path, line))
    return annotation


def _chosen_tags(tags: list[str], annotations: Sequence[Annotation], given: int | str | None, path: Path) -> list[str]:
    """Choose the `<Labels>` tags to read. Several are one set of labels, unless their spans overlap."""
    if given is not None:
        return [named_key(given, tags, LABEL_KEY, path)]
    for annotation in annotations:
        for first, second in combinations(annotation.values(), 2):
            if any(one.start < other.end and other.start < one.end for one in first for other in second):
                raise several(tags, "spans", LABEL_KEY, path)
    return tags


def _data(record: Record) -> dict[str, Any]:
    if is_task(record):
        return dict(record["data"])
    dropped = (*_BOOKKEEPING, *span_keys(record)) if is_flat_row(record) else ()
    return {key: value for key, value in record.items() if key not in dropped}


def label_studio_names(records: Iterable[Record], spans: bool) -> tuple[str, str]:
    """Return the `from_name` and `to_name` that the records use, or else those of Label Studio's own template."""
    kind = "labels" if spans else "choices"
    for record in records:
        if spans and is_flat_row(record) and (tags := span_keys(record)):
            return tags[0], _STOCK_NAMES[kind][1]
        for one in chain.from_iterable(_objects(record.get(k)) for k in ("annotations", "completions", "predictions")):
            for region in _objects(one.get("result")):
                if region.get("type") == kind and "from_name" in region and "to_name" in region:
                    return region["from_name"], region["to_name"]
    return _STOCK_NAMES[kind]


def label_studio_task(
    text: str, answer: str | Sequence[CharacterSpan], confidence: float, record: Record, names: tuple[str, str]
) -> dict[str, Any]:
    """Build a task with a class or spans as its prediction. `names` come from `label_studio_names`."""
    data = _data(record)
    if not ((is_task(record) or is_flat_row(record)) and text in data.values()):
        data["text"] = text
    from_name, to_name = names
    values: list[dict[str, Any]]
    if isinstance(answer, str):
        kind, values = "choices", [{"choices": [answer]}]
    else:
        kind = "labels"
        values = [{"start": start, "end": end, "text": text[start:end], kind: [label]} for start, end, label in answer]
    result = [
        {"id": f"deeplo{number}", "from_name": from_name, "to_name": to_name, "type": kind, "value": value}
        for number, value in enumerate(values)
    ]
    return {"data": data, "predictions": [{"model_version": _MODEL_VERSION, "score": confidence, "result": result}]}
