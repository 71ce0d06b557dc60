"""The parts of an .xlsx file, and the cells in the XML of one of its sheets."""

import copy
import datetime
import io
import posixpath
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from deeplo.core.system.files import replacing
from deeplo.formats.documents.document import Value
from deeplo.formats.tables.sheet_output import sheet_text

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
# The ids of number formats that are built in.
_GENERAL = 0
_DATE = 14
_DATE_AND_TIME = 22
_TEXT = 49


class Package:
    """The files in the zip archive, by name. One that `xml` has parsed is written anew; the others are copied."""

    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._parsed: dict[str, Any] = {}
        self.workbook = next(iter(self.related("", "officeDocument").values()))

    def xml(self, name: str) -> Any:
        if name not in self._parsed:
            self._parsed[name] = etree.fromstring(self.parts[name], _PARSER)
        return self._parsed[name]

    def links(self, name: str) -> Any:
        """Return the relationships of a part."""
        folder, base = posixpath.split(name)
        links = posixpath.join(folder, "_rels", f"{base}.rels")
        return self.xml(links) if links in self.parts else []

    def related(self, name: str, kind: str) -> dict[str, str]:
        """Return the names of the parts of one kind that a part links to, by the link's id."""
        links = (link for link in self.links(name) if link.get("Type", "").endswith(f"/{kind}"))
        folder = posixpath.dirname(name)
        found = {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target")))[1:] for link in links
        }
        return {link: part for link, part in found.items() if part in self.parts}

    def save(self, output: Path) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.parts.items():
                if name in self._parsed:
                    content = etree.tostring(self._parsed[name], encoding="UTF-8", standalone=True)
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        with replacing(output) as scratch:
            scratch.write_bytes(packed.getbuffer())


class SheetXml:
    """The XML of one sheet. `rows` has the row elements by line."""

    def __init__(self, package: Package, title: str) -> None:
        self.package, self.title = package, title
        book = package.xml(package.workbook)
        entry = next(sheet for sheet in book.iter("{*}sheet") if sheet.get("name") == title)
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        self.part = package.related(package.workbook, "worksheet")[link]
        self.root = package.xml(self.part)
        self._data = self.root.find("{*}sheetData")
        is_1904 = any(node.get("date1904") in ("1", "true") for node in book.iter("{*}workbookPr"))
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self._styles: dict[tuple[int, int], int] = {}
        self.rows: dict[int, Any] = {}
        line = 0
        for row in self._data.iterchildren("{*}row"):
            line = int(float(row.get("r", line + 1)))
            self.rows[line] = row

    def cells(self, line: int) -> dict[int, Any]:
        """Return a row's cell elements, by column from 0. A cell without an address follows the one before it."""
        cells, column = {}, -1
        for cell in self.rows[line].iterchildren("{*}c") if line in self.rows else ():
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) - 1 if letters else column + 1
            cells[column] = cell
        return cells

    def has_formula(self, line: int, columns: Iterable[int]) -> bool:
        cells = self.cells(line)
        return any(column in cells and cells[column].find("{*}f") is not None for column in columns)

    def set(self, line: int, values: Mapping[int, Value], is_new: bool, output: Path) -> None:
        """Write values into a row. A new cell is styled like the one above it in a new row, or else on its left."""
        if line not in self.rows and all(value is None for value in values.values()):
            return
        if line not in self.rows:
            self.rows[line] = self._child(self._data, "row")
        row, cells, above = self.rows[line], self.cells(line), self.cells(line - 1) if is_new else {}
        row.attrib.pop("spans", None)
        for column, value in sorted(values.items()):
            if column not in cells and value in (None, ""):
                continue
            model = cells.get(column, above.get(column) if is_new else cells.get(column - 1))
            style = 0 if model is None else int(model.get("s", 0))
            keeps_format = model is not None and (is_new or column in cells) and model.get("t", "n") in ("n", "d")
            cell = cells[column] = cells[column] if column in cells else self._child(row, "c")
            cell.clear()
            number_format = self._fill(cell, value, output, line)
            if number_format == _TEXT or not (keeps_format and style):
                style = self._style(style, number_format)
            cell.set("s", str(style))
        for column, cell in cells.items():
            cell.set("r", f"{get_column_letter(column + 1)}{line}")
        row[:] = [cells[column] for column in sorted(cells)] + row.findall("{*}extLst")

    def put_in_order(self) -> None:
        for line, row in self.rows.items():
            row.set("r", str(line))
        self._data[:] = [self.rows[line] for line in sorted(self.rows)]

    def _fill(self, cell: Any, value: Value, output: Path, line: int) -> int:
        """Write the value into an empty cell, and return the number format that suits it."""
        if isinstance(value, str) and value:
            cell.set("t", "inlineStr")
            text = self._child(self._child(cell, "is"), "t")
            text.text = sheet_text(value, output, line)
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            return _TEXT
        if isinstance(value, datetime.datetime):
            self._child(cell, "v").text = str(to_excel(value, self._epoch))
            return _DATE if value.time() == datetime.time() else _DATE_AND_TIME
        if isinstance(value, int | float):
            cell.set("t", "b" if isinstance(value, bool) else "n")
            self._child(cell, "v").text = str(int(value) if isinstance(value, bool) else value)
        return _GENERAL

    def _style(self, base: int, number_format: int) -> int:
        """Return the number of a style that is `base` with another number format."""
        if (base, number_format) not in self._styles:
            parts = self.package.related(self.package.workbook, "styles").values()
            styles: Any = next((node for part in parts for node in self.package.xml(part).iter("{*}cellXfs")), [])
            number = base
            if base < len(styles) and styles[base].get("numFmtId", "0") != str(number_format):
                number = len(styles)
                styles.append(copy.deepcopy(styles[base]))
                styles[number].attrib.update({"numFmtId": str(number_format), "applyNumberFormat": "1"})
                styles.set("count", str(len(styles)))
            self._styles[base, number_format] = number
        return self._styles[base, number_format]

    def _child(self, parent: Any, name: str) -> Any:
        return etree.SubElement(parent, etree.QName(etree.QName(self.root).namespace, name))
