"""JSON Lines, and JSON files that hold a list of objects."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.formats.output import json_line
from deeplo.formats.tables.row import Row, row_of
from deeplo.formats.text_file import TextFile

_EXTENSIONS = (".jsonl", ".ndjson", ".json")
_SAMPLE_LINES = 50
_START = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_PYTHON_STRING = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Number(str):
    """A number as it was typed, so that the label 1.0 is not the label 1. Python also writes NaN and Infinity."""


class Nested(str):
    """A list or an object, as JSON text in which numbers are strings."""


_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, strict=False)


def looks_like_json(file: TextFile) -> bool:
    start = "\n".join([line for _, line in islice(_lines(file), _SAMPLE_LINES) if line.strip()][:3])
    has_extension = file.path.suffix.lower() in _EXTENSIONS
    return _START.match(start) is not None or (has_extension and start.lstrip().startswith(("{", "[")))


def _lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """Yield the lines, treating comments and Markdown's code fences as empty."""
    return ((number, "" if line.lstrip().startswith(("```", "//", "#")) else line) for number, line in file.lines())


def json_objects(file: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with its first line. An object may span several lines, and may be inside a list."""
    pending: list[str] = []
    first = depth = size = 0
    for number, line in _lines(file):
        if not pending:
            first, size = number, 0
        pending.append(line)
        size += len(line) + 1
        outside_strings = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", line)
        depth += outside_strings.count("{") - outside_strings.count("}")
        if depth <= 0 or size > limits.LINE_CHARACTERS:
            yield from _decode("\n".join(pending), file, first)
            pending, depth = [], 0
    yield from _decode("\n".join(pending), file, first)


def _decode(text: str, file: TextFile, line: int) -> Iterator[tuple[int, dict[str, Any]]]:
    end = 0
    while (start := _skip(text, end)) < len(text):
        line += text.count("\n", end, start)
        try:
            value, end = _DECODER.raw_decode(text, start)
            if _SURROGATE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise InputError("A \\u escape here is half of a character. Remove it.", file.path, line) from None
        except (ValueError, RecursionError) as error:
            reason = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "Nested too deeply"
            raise InputError(f"This is not valid JSON. {reason}. Correct it.", file.path, line) from None
        if end - start > limits.LINE_CHARACTERS:
            message = f"An object here is over the limit of {limits.LINE_CHARACTERS:,} characters. Break it up."
            raise InputError(message, file.path, line)
        if not isinstance(value, dict):
            raise InputError('Each line needs an object, such as {"text": "…", "label": "…"}.', file.path, line)
        yield line, value
        line += text.count("\n", start, end)


def _skip(text: str, position: int) -> int:
    between = _BETWEEN_OBJECTS.match(text, position)
    assert between is not None
    return between.end()


def json_rows(objects: Callable[[], Iterator[tuple[int, dict[str, Any]]]], path: Path) -> Iterator[Row]:
    """Yield the keys of all objects as a header on line 0, and then a row for each object."""
    keys: dict[str, None] = {}
    for line, value in objects():
        keys.update(dict.fromkeys(value))
        if len(keys) > limits.TABLE_COLUMNS:
            message = f"There are over {limits.TABLE_COLUMNS:,} different keys. Give every object the same ones."
            raise InputError(message, path, line)
    yield Row(0, list(keys))
    for line, value in objects():
        yield row_of(line, [as_text(value.get(key)) for key in keys])


def json_text(value: Any) -> str:
    """Write a value from `json_objects` as JSON again, with its numbers as they were typed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_text(key)}: {json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(json_text, value)) + "]"
    return str(value) if isinstance(value, Number) else json_line(value).removesuffix("\n")


def python_value(cell: str) -> Any:
    """Parse a value as Python prints it. NumPy prints a list without commas, and Python would join its strings."""
    return ast.literal_eval(_PYTHON_STRING.sub(lambda found: found[1] + "," * bool(found[2]), cell))


def as_text(value: Any) -> str:
    """Convert a value to a cell. Null and NaN, which pandas writes for a missing value, become empty."""
    if value is None or (isinstance(value, Number) and value == "NaN"):
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value) if isinstance(value, bool) else Nested(json.dumps(value, ensure_ascii=False))
