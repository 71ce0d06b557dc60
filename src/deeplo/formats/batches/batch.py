"""What every format of a batch for an annotator holds.

A batch stands alone. One line says where it came from, and each row has an id that gives its place in its example
and checksums of its text and its guess. So rows may be sorted or deleted, and a changed cell shows.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Text, nfc, parts

FORMAT = 1
MARK = "deeplo_batch"
READ_OPTIONS = (
    "encoding",
    "format",
    "text_column",
    "label_column",
    "group_column",
    "delimiter",
    "quote",
    "header",
    "exact_labels",
)

_ORIGIN = re.compile(rf"{MARK} *= *(\{{.*\}})", re.DOTALL)
_ID = re.compile(r"k([0-9a-f]{16})\.([0-9]{1,5})\.([0-9]{1,5})\.([0-9a-f]{6})\.([0-9a-f]{6})")


@dataclass(frozen=True)
class Origin:
    """The labelled file that a batch adds to: the paths to try, its hash then, and how it is read.

    `out` has the paths to try for the store that remembers the batch. `field` is the place of the labels in a batch
    that is CoNLL-U, if it is not the task's usual one. `columns` are the headers of the label columns. With
    `is_raw`, the file was given as unlabelled text, so none of its columns is taken for labels.
    """

    task: str
    train: Sequence[str]
    sha256: str
    options: Mapping[str, Any]
    out: Sequence[str]
    field: int | str | None = None
    columns: Sequence[str] = ("label",)
    is_raw: bool = False

    def __str__(self) -> str:
        return f"{MARK} = {json.dumps({'format': FORMAT} | asdict(self))}"

    @classmethod
    def find(cls, text: str, path: Path, line: int) -> Self | None:
        if (found := _ORIGIN.search(text)) is None:
            return None
        try:
            given = json.loads(found[1])
            if given["format"] != FORMAT:
                raise InputError("Another version of deeplo wrote this batch. Accept it with that one.", path, line)
            options = {key: value for key in READ_OPTIONS if isinstance(value := given["options"].get(key), int | str)}
            train, out = ([*map(str, paths)] for paths in (given["train"], given.get("out", ())))
            field = given["field"] if isinstance(given.get("field"), int | str) else None
            columns = tuple(map(str, given.get("columns", cls.columns)))
            is_raw = given.get("is_raw") is True
            return cls(str(given["task"]), train, str(given["sha256"]), options, out, field, columns, is_raw)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"The text after {MARK} was changed. Copy it from a fresh batch.", path, line) from None


def no_origin(path: Path) -> InputError:
    return InputError(
        f"This is no batch from `deeplo suggest`, or its first row, with the text {MARK}, was deleted. Put that back.",
        path,
    )


def checksum(text: str, length: int = 6) -> str:
    """Hash a text, ignoring the changes that spreadsheet programs make to spaces and line ends."""
    plain = re.sub(r"[ \t\r\n]+", " ", nfc(text)).strip(" ")
    return hashlib.sha256(plain.encode(errors="surrogatepass")).hexdigest()[:length]


def joined(cells: Sequence[str]) -> str:
    """Return the label cells of one row as one text, which is empty if they all are."""
    return " | ".join(cells) if any(cells) else ""


def key_of(text: Text) -> str:
    return checksum("\x1f".join(parts(text)), 16)


class RowId(NamedTuple):
    """Row `position` (from 1) of the `length` that the example `key` has; `text` and `guess` are checksums."""

    key: str
    position: int
    length: int
    text: str
    guess: str

    def __str__(self) -> str:
        return "k" + ".".join(map(str, self))  # the letter keeps a spreadsheet from seeing a number

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        found = _ID.fullmatch(cell.strip().lower())
        if found is None or not 1 <= int(found[2]) <= int(found[3]):
            return None
        return cls(found[1], int(found[2]), int(found[3]), found[4], found[5])


@dataclass(frozen=True)
class Suggestion:
    """An example to label. For each row, `guess` has the label cells and `doubtful` says whether to mark them.

    `context` is the text around it. `conllu` has the sentence's own lines, if it is from a treebank or running text.
    In a review, `guess` is the user's own label, `second_opinion` has the model's for each row where that differs, and
    `place` says where the example is in the user's file.
    """

    input: Text
    guess: Sequence[tuple[str, ...]]
    doubtful: Sequence[bool]
    context: str = ""
    conllu: Sequence[str] = ()
    second_opinion: Sequence[str] = ()
    place: str = ""

    def rows(self) -> list[tuple[RowId, str, tuple[str, ...], bool]]:
        key, texts = key_of(self.input), parts(self.input)
        rows = enumerate(zip(texts, self.guess, self.doubtful, strict=True), 1)
        return [(RowId(key, n, len(texts), checksum(row[0]), checksum(joined(row[1]))), *row) for n, row in rows]


class Answer(NamedTuple):
    """A row as it came back. `id` is None if it has none that can be read. `others` are the annotator's own cells."""

    line: int
    id: RowId | None
    text: str
    cells: tuple[str, ...]
    checked: str
    others: Mapping[str, str]

    @property
    def label(self) -> str:
        return joined(self.cells)


class Batch(NamedTuple):
    """A batch in CoNLL-U has each sentence's lines, by its key, without what `suggest` added for `accept`."""

    path: Path
    origin: Origin
    answers: Sequence[Answer]
    notices: Sequence[Notice]
    conllu: Mapping[str, Sequence[str]]
