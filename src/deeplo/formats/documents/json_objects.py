"""JSON Lines as a document. Its columns are the keys, and each object keeps its fields, their order and their types."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from deeplo.formats.documents.document import Document, Edit, JsonValue, Value, as_text, with_edits
from deeplo.formats.output import text_output
from deeplo.formats.tables.json_lines import Number, json_text
from deeplo.formats.tables.row import Row


class JsonDocument(Document):
    """A JSON file. Its copy has an object on each line, even where the file held one list of them."""

    def can_keep(self, output: Path | None) -> bool:
        return output is not None and output.suffix.lower() == ".jsonl"

    def values(self) -> Iterator[tuple[int, Sequence[Value]]]:
        keys = next(self.table.rows()).cells
        yield 0, keys
        for line, fields in self._objects():
            yield line, [_value(fields[key]) if key in fields else None for key in keys]

    def _write_copy(self, output: Path, edits: Iterable[Edit]) -> None:
        keys = dict(enumerate(next(self.table.rows()).cells))
        objects = self._objects()
        with text_output(output) as stream:
            for row, changes in with_edits(self._lines(), edits):
                if row is not None and row.line == 0:
                    keys |= {column: as_text(name) for column, name in changes.items()}
                    continue
                fields = {} if row is None else next(objects)[1]
                fields |= {keys[column]: _field(value) for column, value in changes.items() if value is not None}
                stream.write(json_text(fields) + "\n")

    def _objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        assert self.table.objects is not None
        return self.table.objects()

    def _lines(self) -> Iterator[Row]:
        yield Row(0, [])
        yield from (Row(line, []) for line, _ in self._objects())


def _value(field: Any) -> Value:
    return field if type(field) is str else JsonValue(json_text(field))


def _field(value: Value) -> Any:
    if isinstance(value, JsonValue):
        return Number(value)  # which `json_text` writes as it stands
    return as_text(value) if isinstance(value, datetime.datetime) else value
