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
    """Excel takes a CSV for UTF-8 only if it starts with a byte-order mark, which trips up many scripts."""

    delimiter: str = ","
    has_mark: bool = False

    @classmethod
    def of(cls, source: Path, facts: Mapping[str, str | int]) -> Self:
        """The style for what is made from `source`, which was read as `facts` say."""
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
        """Where semicolons part the cells, the comma is the decimal mark, and 0.987 would be read as 987."""
        return str(value).replace(".", ",") if self.delimiter == ";" else str(value)


PLAIN = CsvStyle()
