"""Tables for other programs: CSV, LaTeX and Markdown."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.data.files import replacing
from deeplo.data.formats.output import spreadsheet_text
from deeplo.report.tables import Table
from deeplo.study.verdicts import Finding

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}
_LATEX |= {"|": "$|$", "±": r"$\pm$", "–": "--", "[": "{[}", "*": "{*}"} | {each: f"\\{each}" for each in "&%$#_{}"}


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Importing pandas for this would be an eighth of a short command. A cell that is None or NaN is left empty."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row), lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: spreadsheet_text(cell) for name, cell in row.items() if cell == cell} for row in rows)


def finding_row(finding: Finding) -> dict[str, Any]:
    row: dict[str, Any] = {"name": finding.name, "verdict": finding.verdict}
    if (found := finding.estimate) is not None:
        numbers = (found.value, found.error, *found.interval(), finding.p_value)
        names = ("difference", "standard_error", "low", "high", "p")
        row |= {name: value and round(value, 5) for name, value in zip(names, numbers, strict=True)} | {
            "datasets": finding.datasets
        }
    return row


def latex(table: Table) -> str:
    """For the package booktabs."""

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
    return "\n".join(
        [f"### {table.title}", "", *map(line, (table.header, alignment, *table.rows)), "", table.caption, ""]
    )
