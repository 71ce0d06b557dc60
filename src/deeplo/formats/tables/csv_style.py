"""How to write a CSV so that it opens in the program that saved the user's own file."""

import codecs
import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from deeplo.formats.tables.delimited import DELIMITERS
from deeplo.formats.text_file import TextFile


@dataclass(frozen=True)
class CsvStyle:
    """A delimiter, and whether to write the byte-order mark that Excel needs for UTF-8 but many scripts trip on."""

    delimiter: str = ","
    has_mark: bool = False

    @classmethod
    def of(cls, source: Path, facts: Mapping[str, str | int]) -> Self:
        """Return the style for an output made from `source`, given the `facts` found in reading it."""
        if "encoding" not in facts:
            return cls()
        delimiter = next((mark for mark, name in DELIMITERS.items() if name == facts.get("delimiter")), ",")
        with source.open("rb") as file:
            if facts["encoding"] != "utf-8" or file.read(3) == codecs.BOM_UTF8:
                return cls(delimiter, has_mark=True)
        # ASCII does not show what saved it, but semicolons point to Excel, and the predictions may not be ASCII.
        return cls(delimiter, delimiter == ";" and all(line.isascii() for _, line in TextFile(source).lines()))

    def apply(self, path: Path) -> None:
        """Write a plain CSV again in this style."""
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file))
        with path.open("w", encoding="utf-8-sig" if self.has_mark else "utf-8", newline="") as file:
            csv.writer(file, delimiter=self.delimiter, lineterminator="\n").writerows(rows)

    def number(self, value: float) -> str:
        """Format a number. With semicolons the decimal mark is a comma, or Excel would read 0.987 as 987."""
        return str(value).replace(".", ",") if self.delimiter == ";" else str(value)


PLAIN = CsvStyle()
