"""A sheet of an .xlsx workbook as a document.

Loading and saving with openpyxl would drop charts and the stored results of formulas. So the sheet's XML is edited
(ECMA-376, part 1, section 18.3), and the workbook's other parts are copied as they are.
"""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from deeplo.formats.documents.document import Document, Edit, Value
from deeplo.formats.tables.sheet_output import require_row_in_sheet

_PLAIN_WORKBOOK = b"spreadsheetml.sheet.main+xml"


class WorkbookDocument(Document):
    def can_keep(self, output: Path | None) -> bool:
        """Whether the copy can be .xlsx. Excel does not open a template or a workbook with macros under that name."""
        if output is None or output.suffix.lower() != ".xlsx":
            return False
        with zipfile.ZipFile(self.table.path) as archive:
            return _PLAIN_WORKBOOK in archive.read("[Content_Types].xml")

    def values(self) -> Iterator[tuple[int, Sequence[Value]]]:
        """Yield the line and the typed cells of each row. A formula gives its stored result."""
        import openpyxl

        with (
            warnings.catch_warnings(action="ignore"),
            self.table.path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            sheet = book[self.table.facts["sheet"]]
            sheet.reset_dimensions()
            stored = dict(enumerate(sheet.values, 1))
        for row in self.table.rows():
            typed = dict(enumerate(stored.get(row.line, ())))
            kinds = int | float | datetime.datetime
            yield row.line, [typed[n] if isinstance(typed.get(n), kinds) else cell for n, cell in enumerate(row.cells)]

    def _write_copy(self, output: Path, edits: Iterable[Edit]) -> None:
        from deeplo.formats.documents.references import grow_ranges, make_room, separate_formulas
        from deeplo.formats.documents.sheet_xml import Package, SheetXml

        package = Package(self.table.path)
        sheet = SheetXml(package, str(self.table.facts["sheet"]))
        last = max((row.line for row in self.table.rows() if row.cells), default=0)
        edits = list(edits)
        insertions = [edit.line for edit in edits if edit.is_new and edit.line < last]
        if insertions or any(sheet.has_formula(edit.line, edit.cells) for edit in edits if not edit.is_new):
            separate_formulas(sheet, everywhere=bool(insertions))
        if insertions:
            make_room(sheet, insertions)
        added, written = 0, dict[int, dict[int, Value]]()
        for edit in sorted(edits, key=lambda edit: (edit.line, edit.is_new)):
            added += edit.is_new
            line = edit.line + added
            require_row_in_sheet(line, output)
            sheet.set(line, edit.cells, edit.is_new, output)
            written[line] = {**written.get(line, {}), **edit.cells}
        grow_ranges(sheet, written, last + len(insertions))
        sheet.put_in_order()
        package.save(output)
