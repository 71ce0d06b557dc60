"""Keeping a workbook's formulas, filters and tables right when a sheet gains rows or columns."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, range_boundaries

from deeplo.formats.documents.document import Value, as_text
from deeplo.formats.documents.sheet_xml import SheetXml

_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
# Strings and structured references come first, so that what looks like an address inside them is passed over.
_IN_FORMULA = re.compile(
    r'"(?:[^"]|"")*"|\[[^\]]*\]|(?<![\w.])(?:(?P<sheet>\'(?:[^\']|\'\')+\'|[\w.]+)!)?'
    rf"(?P<cells>{_CELL}(?::{_CELL})?|\$?[0-9]+:\$?[0-9]+)(?![\w(])"
)
_FORMULAS = ("{*}f", "{*}formula", "{*}formula1", "{*}formula2", "{*}definedName")
_LAST_ROW = 1_048_576


def separate_formulas(sheet: SheetXml, everywhere: bool) -> None:
    """Give each cell a formula of its own, so that one can be replaced or moved: in this sheet, or in all.

    The calculation chain lists the cells that have formulas. It is dropped, and a spreadsheet builds it again.
    """
    package = sheet.package
    for part in package.related(package.workbook, "worksheet").values() if everywhere else [sheet.part]:
        first: dict[str, Translator] = {}
        for formula in package.xml(part).iterfind(".//{*}c[@r]/{*}f[@t='shared']"):
            address, group = formula.getparent().get("r"), formula.get("si")
            if formula.text:
                first[group] = Translator(f"={formula.text}", address)
            elif group in first:
                formula.text = first[group].translate_formula(address)[1:]
            etree.strip_attributes(formula, "t", "si", "ref")
    for link, part in package.related(package.workbook, "calcChain").items():
        del package.parts[part]
        links, types = package.links(package.workbook), package.xml("[Content_Types].xml")
        links[:] = [item for item in links if item.get("Id") != link]
        types[:] = [item for item in types if item.get("PartName") != f"/{part}"]


def make_room(sheet: SheetXml, after: Sequence[int]) -> None:
    """Move rows down so that there is a free one after each of the sorted lines. What refers to a row follows it."""
    package = sheet.package

    def moved(line: int) -> int:
        return min(line + bisect_left(after, line), _LAST_ROW)

    def shifted(addresses: str) -> str:
        return re.sub("[0-9]+", lambda line: str(moved(int(line[0]))), addresses)

    sheet.rows = {moved(line): row for line, row in sheet.rows.items()}
    attached = [part for kind in ("table", "comments") for part in package.related(sheet.part, kind).values()]
    for element in (node for part in (sheet.part, *attached) for node in package.xml(part).iter("{*}*")):
        for name in ("ref", "sqref", "r") if etree.QName(element).localname == "c" else ("ref", "sqref"):
            if name in element.attrib:
                element.set(name, shifted(element.get(name)))
    for part in package.related(sheet.part, "vmlDrawing").values():  # the boxes of comments, whose rows count from 0
        box = rb"(?<=:Row>)[0-9]+"
        package.parts[part] = re.sub(box, lambda line: b"%d" % (moved(int(line[0]) + 1) - 1), package.parts[part])
    charts = [part for part in package.parts if re.search(r"/charts/chart[0-9]+\.xml$", part)]
    for part in (package.workbook, *package.related(package.workbook, "worksheet").values(), *charts):
        for formula in package.xml(part).iter(*_FORMULAS):
            formula.text = formula.text and _followed(formula.text, sheet.title, part == sheet.part, shifted)


def _followed(formula: str, title: str, is_in_sheet: bool, shifted: Callable[[str], str]) -> str:
    def follow(found: re.Match[str]) -> str:
        named = found["sheet"] and re.sub(r"^'|'$", "", found["sheet"]).replace("''", "'")
        if not found["cells"] or not (named.lower() == title.lower() if named else is_in_sheet):
            return found[0]
        return found[0].removesuffix(found["cells"]) + shifted(found["cells"])

    return _IN_FORMULA.sub(follow, formula)


def grow_ranges(sheet: SheetXml, written: Mapping[int, Mapping[int, Value]], last: int) -> None:
    """Extend filters and tables over the new cells beside them, and the new rows after line `last`.

    Otherwise, sorting with the filter would part the rows from their answers.
    """
    tables = [sheet.package.xml(part) for part in sheet.package.related(sheet.part, "table").values()]
    end = max([last, *written])
    for area in (*tables, *sheet.root.iterchildren("{*}autoFilter")):
        left, top, right, bottom = range_boundaries(area.get("ref", "A1"))
        if None in (left, top, right, bottom):
            continue
        header, width = written.get(top, {}), right
        while header.get(width) not in (None, ""):
            width += 1
            for columns in area.iterchildren("{*}tableColumns"):
                number = str(max(int(column.get("id")) for column in columns) + 1)
                etree.SubElement(columns, columns[0].tag, id=number, name=as_text(header[width - 1]))
                columns.set("count", str(len(columns)))
        has_totals = int(area.get("totalsRowCount", 0))
        bottom = end if last <= bottom < end and not has_totals else bottom
        corner = f"{get_column_letter(left)}{top}:{get_column_letter(width)}"
        area.set("ref", f"{corner}{bottom}")
        for inner in area.iterchildren("{*}autoFilter"):
            inner.set("ref", f"{corner}{bottom - has_totals}")
    widest = max((column + 1 for line in sheet.rows for column in sheet.cells(line)), default=1)
    for size in sheet.root.iterchildren("{*}dimension"):
        size.set("ref", f"A1:{get_column_letter(widest)}{max(sheet.rows, default=1)}")
