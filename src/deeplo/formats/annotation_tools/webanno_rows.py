"""The syntax of WebAnno TSV 3: its header, its token rows and its escapes."""

import re
from typing import NamedTuple

from deeplo.core.errors import InputError
from deeplo.formats.text_file import TextFile

HEADER = "#FORMAT=WebAnno TSV"
_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t(.*)")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_VALUE = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tn]|->)")
_FIRST_FEATURE_COLUMN = 4


class Feature(NamedTuple):
    """A feature of a span layer. `column` counts from 1, as in the file."""

    layer: str
    name: str
    column: int

    def __str__(self) -> str:
        return f"{self.layer}.{self.name}" if self.name else self.layer


class Row(NamedTuple):
    """A token, or a part of one. Offsets count UTF-16 units from the start of the document."""

    line: int
    sentence: str
    is_part: bool
    start: int
    end: int
    word: str
    cells: list[str]

    def values(self, feature: Feature) -> list[tuple[str, str | None]]:
        """Return the label and id of each annotation here. The label is empty for `*`, which has no value."""
        cell = self.cells[feature.column - _FIRST_FEATURE_COLUMN]
        matches = (_VALUE.fullmatch(item) for item in _STACKED.findall(cell) if item != "_")
        return [("" if match[1] == "*" else unescaped(match[1]), match[2]) for match in matches if match]


def unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda escape: {"t": "\t", "n": "\n"}.get(escape[1], escape[1]), value)


def read_rows(file: TextFile) -> tuple[list[Feature], list[Row]]:
    """Read the features that can hold labels, and the rows. Slots, chains and relations are left out."""
    features: list[Feature] = []
    rows: list[Row] = []
    width = 0
    for number, line in file.lines():
        if number == 1 and not line.startswith(f"{HEADER} 3"):
            message = f"This file does not start with '{HEADER} 3'. Export it as WebAnno TSV 3."
            raise InputError(message, file.path, number)
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            layer, *names = line.rstrip().partition("=")[2].split("|")
            for name in names or [""]:
                if line.startswith("#T_SP=") and not name.startswith("ROLE_") and "." not in name:
                    features.append(Feature(layer.rpartition(".")[2], name, _FIRST_FEATURE_COLUMN + width))
                width += 1
        elif line.strip() and not line.startswith(("#", '"#')):
            row = _ROW.fullmatch(line)
            word, *cells = row[5].split("\t") if row else [""]
            if row is None or (features and len(cells) <= features[-1].column - _FIRST_FEATURE_COLUMN):
                message = (
                    "This row needs a number such as 1-2, offsets such as 4-8, a token, and a cell for each feature "
                    "in the header, with tabs between them. Correct it, or export the file again."
                )
                raise InputError(message, file.path, number)
            rows.append(Row(number, row[1], bool(row[2]), int(row[3]), int(row[4]), word, cells))
    return features, rows
