"""Tables for other programs: CSV, LaTeX and Markdown."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.core.system.files import replacing
from deeplo.formats.output import spreadsheet_text
from deeplo.report.tables import Table
from deeplo.stats.verdicts import Finding

Rows = Sequence[Mapping[str, Any]]

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}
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


def latex(table: Table) -> str:
    """Format a table for LaTeX's booktabs package."""

    def escaped(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    alignment = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    caption = escaped(". ".join(filter(None, (table.title, table.caption))))
    body = [r"\toprule", line(table.header), r"\midrule", *map(line, table.rows), r"\bottomrule"]
    tabular = [rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}"]
    return "\n".join([r"\begin{table}", r"\centering", *tabular, rf"\caption{{{caption}}}", r"\end{table}", ""])


def markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"([|<])", r"\\\1", cell) for cell in cells) + " |"

    alignment = ["---"] * table.text_columns + ["--:"] * (len(table.header) - table.text_columns)
    grid = "\n".join(map(line, (table.header, alignment, *table.rows)))
    return "\n\n".join(filter(None, [f"### {table.title}", grid, table.caption])) + "\n"
