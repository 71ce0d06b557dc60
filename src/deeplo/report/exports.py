"""Tables for other programs: CSV, LaTeX and Markdown."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.core.system.files import replacing
from deeplo.formats.output import spreadsheet_text
from deeplo.report.tables import Table
from deeplo.stats.verdicts import Finding

Rows = Sequence[Mapping[str, Any]]

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}
_LATEX |= {"†": r"$^\dagger$", "‡": r"$^\ddagger$", "−": "$-$", '"': "''"}
_LATEX |= {"|": "$|$", "±": r"$\pm$", "–": "--", "[": "{[}", "*": "{*}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows, leaving None and NaN empty. Importing pandas would add an eighth to a short command's time."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row), lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: spreadsheet_text(cell) for name, cell in row.items() if cell == cell} for row in rows)


def finding_row(finding: Finding) -> dict[str, Any]:
    """Return a finding as a row with every column, using None for what is unknown."""
    numbers = dict.fromkeys(("difference", "standard_error", "low", "high")) | {"p": finding.p_value}
    if (found := finding.estimate) is not None:
        numbers["difference"] = found.value
        if math.isfinite(found.error):
            low, high = found.interval()
            numbers |= {"standard_error": found.error, "low": low, "high": high}
    rounded = {name: value and round(value, 5) for name, value in numbers.items()}
    return {"name": finding.name, "verdict": finding.verdict, **rounded, "datasets": finding.datasets}


def verdict_row(finding: Finding) -> dict[str, Any]:
    """Return `finding_row` with the confidence level of the interval, which the correction has raised above 95%."""
    row = finding_row(finding)
    has_interval = finding.estimate is not None and row["low"] is not None
    return row | {"confidence": round(1 - finding.estimate.level, 5) if finding.estimate and has_interval else None}


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def markdown_text(text: str) -> str:
    return re.sub(r"([|<])", r"\\\1", text)


def latex(table: Table) -> str:
    """Format a table for LaTeX's booktabs package."""
    header, *rows = (" & ".join(cells) + r" \\" for cells in _cells(table, latex_text, r"\textbf{{{}}}"))
    alignment = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    caption = latex_text(". ".join(filter(None, (table.title, table.caption))))
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    tabular = [rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}"]
    return "\n".join([r"\begin{table}", r"\centering", *tabular, rf"\caption{{{caption}}}", r"\end{table}", ""])


def markdown(table: Table) -> str:
    header, *rows = _cells(table, markdown_text, "**{}**")
    alignment = ["---"] * table.text_columns + ["--:"] * (len(table.header) - table.text_columns)
    grid = "\n".join("| " + " | ".join(cells) + " |" for cells in (header, alignment, *rows))
    return "\n\n".join(filter(None, [f"### {table.title}", grid, table.caption])) + "\n"


def _cells(table: Table, escaped: Callable[[str], str], bold: str) -> Iterator[list[str]]:
    """Yield the header and then each row, with the bold cells put into the format string `bold`."""
    for row, cells in enumerate([table.header, *table.rows], -1):
        yield [
            (bold if (row, column) in table.bold else "{}").format(escaped(cell)) for column, cell in enumerate(cells)
        ]
