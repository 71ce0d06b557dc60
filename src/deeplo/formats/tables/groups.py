"""Reading the group of each row from a column, or from the month or year of its dates."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import quantiles

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import nfc
from deeplo.formats.tables.column_roles import is_answer
from deeplo.formats.tables.layout import Layout
from deeplo.formats.tables.row import Column, NoSuchColumnError, Row, is_number_or_date, named_column, plain
from deeplo.formats.tables.spreadsheet import has_no_value

BLANK = "(blank)"
PERIODS = ("month", "year")
MOST_GROUPS = 200

_FEW_VALUES = 12
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.]\d\d?)?|(\d\d)\d\d)?(?:[ T].*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?:,? .*)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*\b.*?(?<![+\d-])-?(\d{{4}})\b", re.IGNORECASE)


def row_groups(layout: Layout, by: str) -> tuple[dict[int, str], bool]:
    """Return each row's group by line, and whether the groups are periods.

    `by` is `COLUMN`, `COLUMN:month` or `COLUMN:year`. `month` or `year` alone takes the table's only column of dates.
    """
    path, header = layout.table.path, layout.header or Row(0, [])
    columns = [Column(number, plain(header.cell(number)), ()) for number in range(layout.width)]
    name, _, period = by.rpartition(":")
    if period not in PERIODS or (not name and any(column.header == period for column in columns)):
        name, period = by, ""
    rows = [row for row in layout.rows() if row.cell(layout.input).strip()]
    if name:
        try:
            column = named_column(columns, "by", int(name) if name.isdecimal() else name, path)
        except NoSuchColumnError as error:
            raise InputError(error.message.removeprefix("dataset."), path, key="by") from None
    elif len(dated := [each for each in columns if _holds_dates([row.cell(each.number) for row in rows])]) == 1:
        column = dated[0]
    else:
        raise InputError(f"Say which column holds the dates, as in by=COLUMN:{period}.", path, key="by")
    assert column is not None
    cells = {row.line: "" if has_no_value(cell := row.cell(column.number)) else cell.strip() for row in rows}
    named = _periods(cells, period, path) if period else _in_one_spelling(cells)
    return {line: group or BLANK for line, group in named.items()}, bool(period)


def row_traits(layout: Layout) -> dict[str, dict[int, str]]:
    """Return, by line, the cells of each column that sorts the rows into kinds, other than the text and the label.

    Dates stand for their month, and numbers for their quarter of the column.
    """
    header, rows, traits = layout.header or Row(0, []), list(layout.rows()), {}
    for number in range(layout.width):
        if number in (layout.input, layout.label) or is_answer(plain(header.cell(number))):
            continue
        cells = {row.line: "" if has_no_value(cell := row.cell(number)) else cell.strip() for row in rows}
        if len({*cells.values()}) > _FEW_VALUES:
            cells = _coarser(cells, layout.table.path)
        if len({*cells.values()}) <= MOST_GROUPS:
            traits[header.cell(number).strip() or f"column {number + 1}"] = cells
    return traits


def _coarser(cells: dict[int, str], path: Path) -> dict[int, str]:
    with suppress(ValueError):
        numbers = {line: float(cell) for line, cell in cells.items() if cell}
        cuts = quantiles(numbers.values())
        names = [
            *(f"{low:g} to {high:g}" for low, high in pairwise([min(numbers.values()), *cuts])),
            f"over {cuts[-1]:g}",
        ]
        return cells | {line: names[bisect_left(cuts, value)] for line, value in numbers.items()}
    with suppress(InputError):
        return _periods(cells, "month", path)
    return cells


def _holds_dates(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    dates = [cell for cell in filled if len(cell) < 40 and not cell.isdecimal()]
    return 2 * sum(bool(is_number_or_date(cell) and re.search(r"\d\D\d+\D\d", cell)) for cell in dates) > len(filled)


def _in_one_spelling(cells: Mapping[int, str]) -> dict[int, str]:
    """Case and spacing do not tell groups apart. A group keeps its first spelling."""
    usual: dict[str, str] = {}
    return {line: usual.setdefault(" ".join(nfc(cell).casefold().split()), nfc(cell)) for line, cell in cells.items()}


def _periods(cells: Mapping[int, str], period: str, path: Path) -> dict[int, str]:
    year_last = {line: found for line, cell in cells.items() if (found := _YEAR_LAST.fullmatch(cell))}
    places = [place for place in (3, 1) if all(1 <= int(found[place]) <= 12 for found in year_last.values())]
    unclear = [line for line, found in year_last.items() if int(found[1]) != int(found[3]) and found[2] != "."]
    if period == "month" and (not places or (len(places) == 2 and unclear)):
        message = "It is unclear whether these dates start with the day or the month. Write them as 2024-03-31."
        raise InputError(message, path, next(iter(unclear or year_last)), key="by")
    periods = {}
    for line, cell in cells.items():
        year, month = "", 0
        if found := year_last.get(line):
            year, month = found[4], int(found[places[0]]) if places else 0
        elif found := _YEAR_FIRST.fullmatch(cell):
            year, month = found[1], int(found[2] or found[3] or 0)
        elif found := _MONTH_NAME.search(cell[:60]):
            year, month = found[2], _MONTHS.index(found[1].lower()) + 1
        if cell and not (year and (period == "year" or 1 <= month <= 12)):
            message = f"{quoted(cell)} is not a date with {'a month and ' * (period == 'month')}a year of four digits."
            raise InputError(f"{message} Write it as 2024-03-31.", path, line, "by")
        periods[line] = f"{year}-{month:02}" if cell and period == "month" else year
    return periods
