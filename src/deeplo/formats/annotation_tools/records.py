"""Finds the records of an export, and the text and spans in each, under the names that the tools give them."""

import csv
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.core import limits
from deeplo.core.errors import InputError, nearest_choices, quoted
from deeplo.formats.annotation_tools.offsets import RawSpan
from deeplo.formats.tables.json_lines import Number, json_objects, looks_like_json
from deeplo.formats.text_file import TextFile

Record = Mapping[str, Any]
Records = Sequence[tuple[int, Record]]

TEXT_KEY = "dataset.text_column"
LABEL_KEY = "dataset.label_column"
_SPAN_KEYS = ("label", "labels", "entities", "spans", "annotations")
_TEXT_KEYS = ("text", "data", "sentence", "content")
_LABEL_KEYS = ("label", "labels", "type", "tag", "entity")
_OFFSET = re.compile(r"-?[0-9]{1,12}(?:\.0)?")


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """List the files at any depth, with doc2 before doc10, and without the hidden ones that macOS adds to a zip."""
    files = (file for file in folder.rglob("*") if file.suffix.lower() in suffixes and file.is_file())
    shown = (file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts))
    return sorted(shown, key=lambda file: (re.sub("[0-9]+", lambda n: n[0].zfill(20), file.as_posix()), file.name))


def records_of(file: TextFile) -> Iterator[tuple[int, Record]]:
    """Yield the objects of a JSON file, or the rows of a CSV file that has JSON in its cells, each with its line."""
    if looks_like_json(file):
        yield from ((line, _with_numbers(record)) for line, record in json_objects(file))
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    lines = exact_text(file).removeprefix("\ufeff")
    delimiter = max(",\t;", key=lines.partition("\n")[0].count)
    rows = csv.reader(re.findall(r"[^\n]*\n|[^\n]+", lines), delimiter=delimiter, strict=True)
    line = 1
    try:
        header = next(rows, [])
        line = rows.line_num + 1
        for cells in rows:
            if any(cells):
                yield line, dict(zip(header, map(_decoded, cells), strict=True))
            line = rows.line_num + 1
    except (csv.Error, ValueError):
        message = "This row does not have the header's columns. Export the file again, best as JSON."
        raise InputError(message, file.path, line) from None


def _with_numbers(record: dict[str, Any]) -> dict[str, Any]:
    """Turn the numbers as they were typed into real ones, in place. NaN is a missing value."""
    containers: list[Any] = [record]
    for container in containers:
        for key, value in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(value, Number):
                container[key] = json.loads(value) if math.isfinite(float(value)) else None
            elif isinstance(value, dict | list):
                containers.append(value)
    return record


def _decoded(cell: str) -> Any:
    try:
        return json.loads(cell) if cell.startswith(("[{", "[[", "[]")) else cell
    except (ValueError, RecursionError):
        return cell


def exact_text(file: TextFile) -> str:
    """Read the file without changing its line ends, since offsets count them."""
    for _ in file.lines():  # which reports bytes that are not text, with their line
        pass
    return file.path.read_bytes().decode(file.encoding)


def raw_spans(item: Any, line: int) -> list[RawSpan] | None:
    """Read `[start, end, label]` or an object with such keys, as a span for each label. None for anything else."""
    quote = None
    if isinstance(item, list) and len(item) == 3 and isinstance(item[2], str):
        start, end, label = item
    elif isinstance(item, dict) and (key := next((key for key in _LABEL_KEYS if key in item), None)):
        start, end = (item.get(f"{edge}_offset", item.get(edge)) for edge in ("start", "end"))
        label, quote = item[key], item.get("text")
    else:
        return None
    if not (_OFFSET.fullmatch(str(start)) and _OFFSET.fullmatch(str(end))):
        return None
    labels = (label if isinstance(label, list) else [label]) or [None]
    offsets = int(float(start)), int(float(end))
    quote = quote if isinstance(quote, str) else None
    return [RawSpan(*offsets, "" if label is None else str(label), line, quote) for label in labels]


def spans_in(items: Any, path: Path, line: int) -> list[RawSpan]:
    spans = []
    for item in items if isinstance(items, list) else [items]:
        if (found := raw_spans(item, line)) is None:
            shown = quoted(json.dumps(item, ensure_ascii=False), 80)
            message = f'{shown} is no span. Give a list of spans with start, end and label, such as [[0, 4, "PER"]].'
            raise InputError(message, path, line)
        spans += found
    return spans


def span_keys(record: Record) -> list[str]:
    """List the keys that hold spans. Prodigy's `tokens` may have labels too, but are no spans."""
    lists = ((key, value) for key, value in record.items() if isinstance(value, list) and key != "tokens")
    return [key for key, value in lists if value and raw_spans(value[0], 0)]


def span_key(records: Records, given: int | str | None, path: Path) -> str | None:
    """Return the key that `given` names, or else the only one with spans, or None if the file has no spans."""
    if given is not None:
        return named_key(given, keys_of(record for _, record in records), LABEL_KEY, path)
    filled = list(dict.fromkeys(key for _, record in records for key in span_keys(record)))
    filled = [key for key in filled if key in _SPAN_KEYS] or filled
    if len(filled) > 1:
        raise several(filled, "spans", LABEL_KEY, path)
    return filled[0] if filled else None


def text_key(records: Records, quotes: Sequence[Sequence[RawSpan]], given: int | str | None, path: Path) -> str:
    """Return the key of the text: the one that `given` names, or else one with a familiar name, or the only one.

    Where the spans quote their text, only the keys whose values contain those quotes are considered.
    """
    if given is not None:
        return named_key(given, keys_of(record for _, record in records), TEXT_KEY, path)
    keys = list(dict.fromkeys(key for _, record in records for key, value in record.items() if isinstance(value, str)))
    found = dict.fromkeys(keys, 0)
    for (_, record), spans in zip(records, quotes, strict=True):
        for key in keys:
            found[key] += any(span.quote and span.quote in str(record.get(key, "")) for span in spans)
    keys = [key for key in keys if 2 * found[key] >= max(found.values())]
    keys = [key for name in _TEXT_KEYS for key in keys if key.lower() == name][:1] or keys
    if not keys:
        raise InputError('There is no text here. Give each object one, as in {"text": "…"}.', path)
    if len(keys) > 1:
        raise several(keys, "text", TEXT_KEY, path)
    return keys[0]


def text_in(record: Record, key: str, path: Path, line: int) -> str:
    if isinstance(text := record.get(key), bool) or not isinstance(text, str | int | float):
        message = f"There is no text under {quoted(key)} here. Add it, or name the right key with {TEXT_KEY}."
        raise InputError(message, path, line, key=TEXT_KEY)
    return str(text)


def keys_of(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def named_key(given: int | str, keys: Sequence[str], setting: str, path: Path) -> str:
    """Return the key that a setting gives by name, in any case, or by number from 1."""
    if str(given) in keys:
        return str(given)
    for number, key in enumerate(keys, 1):
        if given == number or str(given).casefold() == key.casefold():
            return key
    raise InputError(f"{setting}={given} is not in this file. {nearest_choices(str(given), keys)}", path, key=setting)


def several(keys: Collection[str], what: str, setting: str, path: Path) -> InputError:
    choices = " or ".join(f"{setting}={key}" for key in keys)
    return InputError(f"The {what} could be in more than one place. Choose with {choices}.", path, key=setting)
