"""Writing results: to a file that appears whole or not at all, or to standard output."""

import io
import json
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from deeplo.core.errors import InputError
from deeplo.core.system.files import replacing

# A number such as -1 or -0,5, or signs alone such as --, is no formula.
_FORMULA = re.compile(r"'*(?![+-]?[0-9.,]+(?:[eE][+-]?[0-9]+)?%?\Z|[=+@-]+\Z)[=+@\t\r-]")


def output_extension(output: Path | None, known: Collection[str], default: str) -> str:
    """Return the extension that names the output's format, or `default` for standard output."""
    extension = default if output is None else output.suffix.lower()
    if extension not in known:
        raise InputError(f"The output's extension names its format. Use one of: {', '.join(known)}.", output)
    return extension


@contextmanager
def text_output(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as in a file, whatever the locale
        yield sys.stdout
        return
    with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        yield file


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these in a string, but many readers take them for line ends.
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


def spreadsheet_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a CSV cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def original_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def rounded(probability: float) -> float:
    return float(f"{probability:.6g}")


def one_line(text: str) -> str:
    """Replace tabs and line breaks by spaces, for formats that cannot hold them."""
    return text if text.isprintable() else re.sub(r"[\t\r\n]", " ", text)
