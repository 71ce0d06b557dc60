"""Where examples stand in a document, and what their rows hold besides an input and a label."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from deeplo.core.examples import Example
from deeplo.formats.documents.document import Document, Edit, JsonValue, Value

Cells = Mapping[str, Value]


@dataclass(frozen=True)
class Extras:
    """The rest of an example: the other cells of its rows by their columns' names, or its lines in CoNLL-U."""

    rows: Sequence[Cells] = ()
    conllu: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        rows = [{name: _stored(value) for name, value in cells.items()} for cells in self.rows]
        return {"rows": rows, "conllu": self.conllu}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        rows = [{name: _restored(value) for name, value in cells.items()} for cells in stored["rows"]]
        return cls(rows, stored["conllu"])


class Entry(NamedTuple):
    """A labelled example to write: on the rows that start at `example.line`, or at the end if that is None.

    `extras` fill the cells that are empty there. What the annotator `typed` also replaces a cell that is filled.
    """

    example: Example
    extras: Extras = Extras()
    typed: Extras = Extras()
    is_for_every_copy: bool = False


class FileView(ABC):
    """A file that labelled examples can be written into."""

    @abstractmethod
    def extras(self) -> dict[int, Extras]:
        """Return the other cells of each example, by the line on which it starts."""

    @abstractmethod
    def can_write(self, output: Path) -> bool:
        """Whether the format of `output` has room for the document's rows."""

    @abstractmethod
    def can_keep(self, output: Path) -> bool:
        """Whether `output` names the file's own format, so that the options which read the file read the copy."""

    @abstractmethod
    def write_entries(self, output: Path, entries: Sequence[Entry], starts_documents: bool) -> None: ...


class View(FileView):
    """A document of rows, as one task reads it."""

    document: Document

    @abstractmethod
    def edits(self, entries: Sequence[Entry], starts_documents: bool) -> list[Edit]:
        """List the edits that write the entries. With `starts_documents`, each added sentence is its own document."""

    def can_keep(self, output: Path) -> bool:
        return self.document.can_keep(output)

    def write_entries(self, output: Path, entries: Sequence[Entry], starts_documents: bool) -> None:
        self.write(output, self.edits(entries, starts_documents))

    def write(self, output: Path, edits: Sequence[Edit]) -> None:
        self.document.write(output, edits)


def _stored(value: Value) -> Any:
    if isinstance(value, datetime.datetime):
        return {"date": value.isoformat()}
    return {"json": value} if isinstance(value, JsonValue) else value


def _restored(value: Any) -> Value:
    if not isinstance(value, dict):
        return value
    return JsonValue(value["json"]) if "json" in value else datetime.datetime.fromisoformat(value["date"])
