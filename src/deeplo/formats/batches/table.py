"""A batch as a spreadsheet or CSV: a row for each token or text."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.batches.batch import Answer, Batch, Origin, RowId, Suggestion, checksum, no_origin
from deeplo.formats.output import spreadsheet_text, text_output
from deeplo.formats.tables.row import Row, plain
from deeplo.formats.tables.sheet_output import new_sheet, new_workbook, sheet_cell
from deeplo.formats.tables.table import read_table

_HOW = "Correct the label if it is wrong. Then type x under “checked”. Rows without an x are not used."
_HOW_IN_SENTENCES = " A sentence is used once all its rows have one."
_ID_HEADER = "id (do not edit)"
_HOW_IN_SETS = " Put ; between labels, and write none for a text without any."
_OF_A_REVIEW = {"the model says": 26, "row in your file": 11}
_WIDTHS = _OF_A_REVIEW | {"sentence": 11, "token": 24, "text": 70, "word": 24, "checked": 11, "doubtful": 11}
_DOUBTFUL = "FFE699"
_STRIPE = "EDEDED"
_GREY = "A6A6A6"
# In CSV, a spreadsheet turns 007, 1-2, Mar 5 and true into values of its own.
_CONVERTIBLE = re.compile(r"'*(?:(?=.*\d).{1,30}|true|false|[=#].*)", re.IGNORECASE)
_MISREAD_MARK = codecs.BOM_UTF8.decode("cp1252")


def _rows(suggestions: Sequence[Suggestion], origin: Origin) -> Iterator[list[Any]]:
    """Yield the header and then the rows. The column headed by the instructions holds the context."""
    are_sentences = not isinstance(suggestions[0].input, str)
    is_review = bool(suggestions[0].second_opinion)
    are_words = not is_review and any(suggestion.context for suggestion in suggestions)
    first = ["sentence", "token"] if are_sentences else ["word" if are_words else "text"]
    yield [
        *first,
        *origin.columns,
        "checked",
        "doubtful",
        *(_OF_A_REVIEW if is_review else ()),
        _HOW + _HOW_IN_SENTENCES * are_sentences + _HOW_IN_SETS * (origin.task == "multilabel"),
        f"{_ID_HEADER}; {origin}",
    ]
    for number, suggestion in enumerate(suggestions, 1):
        for position, (row_id, text, guess, is_doubtful) in enumerate(suggestion.rows()):
            review = [suggestion.second_opinion[position], suggestion.place] if is_review else []
            notes = ["?" * is_doubtful, *review, suggestion.context]
            yield [*[number] * are_sentences, text, *guess, "", *notes, str(row_id)]


def write_csv_batch(path: Path, suggestions: Sequence[Suggestion], origin: Origin, delimiter: str) -> None:
    with text_output(path) as stream:
        stream.write("\ufeff")  # without it, Excel does not read UTF-8
        header, *rows = _rows(suggestions, origin)
        csv.writer(stream, delimiter=delimiter).writerows(
            [header, *([*map(_guarded, row[:-1]), row[-1]] for row in rows)]
        )


def _guarded(cell: Any) -> Any:
    is_convertible = isinstance(cell, str) and _CONVERTIBLE.fullmatch(cell)
    return f"'{cell}" if is_convertible and spreadsheet_text(cell) == cell else spreadsheet_text(cell)


def write_sheet_batch(path: Path, suggestions: Sequence[Suggestion], origin: Origin, choices: Sequence[str]) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    header, *rows = _rows(suggestions, origin)
    letters = {name: get_column_letter(number) for number, name in enumerate(header, 1)}
    widths = _WIDTHS | dict.fromkeys(origin.columns, 26) | {header[-1]: 12}
    with new_workbook(path) as workbook:
        sheet = new_sheet(workbook, "batch")
        sheet.freeze_panes = "A2"
        for name, letter in letters.items():
            sheet.column_dimensions[letter].width = widths.get(name, 56)
        sheet.row_dimensions[1].height = 48
        sheet.auto_filter.ref = f"A1:{letters[header[-1]]}{len(rows) + 1}"  # so that sorting moves whole rows
        for line, row in enumerate([header, *rows], 1):
            cells = dict(zip(header, (sheet_cell(sheet, value, path, line) for value in row), strict=True))
            _style(cells, is_header=line == 1, is_striped=isinstance(row[0], int) and row[0] % 2 == 1)
            sheet.append(list(cells.values()))
        if choices:
            labels = new_sheet(workbook, "labels")
            labels.sheet_state = "hidden"
            for line, choice in enumerate(choices, 1):
                labels.append([sheet_cell(labels, choice, path, line)])
            menu = DataValidation("list", formula1=f"labels!$A$1:$A${len(choices)}", allow_blank=True)
            menu.showErrorMessage, menu.errorStyle = True, "warning"
            menu.error = "This label is not in the list. Keep it only if it is meant as a new one."
            menu.add(f"{letters['label']}2:{letters['label']}{len(rows) + 1}")
            sheet.data_validations.append(menu)


def _style(cells: dict[str, Any], is_header: bool, is_striped: bool) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill

    for name, cell in cells.items():
        is_id = name.startswith(_ID_HEADER)
        cell.alignment = Alignment("left", "top", wrap_text=not is_id)
        cell.font = Font("Calibri", 11, bold=is_header and not is_id, color=_GREY if is_id else None)
        if not is_header and name.startswith(("label", "doubtful")) and cells["doubtful"].value:
            cell.fill = PatternFill("solid", fgColor=_DOUBTFUL)
        elif is_striped:
            cell.fill = PatternFill("solid", fgColor=_STRIPE)


def read_table_batch(path: Path, encoding: str | None) -> Batch:
    """Sorting may have moved the header anywhere, and columns may have been moved or added."""
    table = read_table(path, ReadOptions(encoding=encoding))
    rows = [row for row in table.rows() if row.cells]
    if any(row.cells[0].startswith(_MISREAD_MARK) for row in rows):
        rows = [Row(row.line, [_repaired(cell) for cell in row.cells]) for row in rows]
    found = ((row, n, Origin.find(cell, path, row.line)) for row in rows for n, cell in enumerate(row.cells))
    header, id_column, origin = next((each for each in found if each[2]), (Row(0, []), 0, None))
    if origin is None:
        raise no_origin(path)
    names = [plain(cell) for cell in header.cells]

    def column(*wanted: str) -> int:
        if (name := next(filter(names.__contains__, map(plain, wanted)), None)) is None:
            raise InputError(f"No column is headed {' or '.join(wanted)}. Put that back.", path, header.line)
        return names.index(name)

    text, labels, checked = column("token", "word", "text"), [*map(column, origin.columns)], column("checked")
    notes = ("sentence", "doubtful", *map(plain, _OF_A_REVIEW))
    own = {text, *labels, checked, id_column, *(n for n, name in enumerate(names) if name in notes)}
    added = {n: name for n, name in enumerate(header.cells) if n not in own and name and _HOW[:20] not in name}
    answers = []
    for row in (row for row in rows if row.cells != header.cells):
        row_id = RowId.parse(row.cell(id_column))
        own_text = _unguarded(row.cell(text), row_id and row_id.text)
        cells = tuple(_unguarded(row.cell(label), row_id and row_id.guess) for label in labels)
        others = {name: row.cell(n) for n, name in added.items() if row.cell(n).strip()}
        answers.append(Answer(row.line, row_id, own_text, cells, row.cell(checked), others))
    return Batch(path, origin, answers, table.notices, {})


def _repaired(cell: str) -> str:
    """LibreOffice may open a UTF-8 batch as cp1252. What the annotator typed into it then does not decode."""
    try:
        return b"".join(each.encode("latin-1" if each < "\xa0" else "cp1252") for each in cell).decode("utf-8-sig")
    except UnicodeError:
        return cell


def _unguarded(cell: str, expected: str | None) -> str:
    """A batch may be saved in the other format, so only the checksum can tell whose an apostrophe is."""
    bare = cell.removeprefix("'")
    written = (each for each in (cell, bare, f"'{cell}") if checksum(each) == expected)
    return next(written, bare if _CONVERTIBLE.fullmatch(bare) else cell)
