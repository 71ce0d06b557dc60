"""Icon sets as tables: a user's own, and the files that Blissymbols, Mulberry and OpenMoji publish."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import nfc
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.json_lines import Nested, as_text
from deeplo.formats.tables.row import TITLE_ROWS, plain
from deeplo.formats.tables.table import Table, read_table
from deeplo.resources.icons import Icon, some_of

Cells = Mapping[str, str]
Entry = tuple[Icon, Sequence[str]]
"""An icon, and what may be its picture: paths from the table's folder, or an emoji."""

_HEADERS = {
    "id": ("id", "iconid", "symbolid"),
    "name": ("name", "label", "word"),
    "synonyms": ("synonyms", "synonym", "keywords", "tags"),
    "picture": ("picture", "image", "file", "filename"),
}
_BETWEEN_TERMS = re.compile(r"[,;|\n](?![^(]*\))")
_LONGEST_EMOJI = 10


@dataclass(frozen=True)
class IconSet:
    """`pictures` has, by id, a file or an emoji."""

    icons: tuple[Icon, ...]
    pictures: Mapping[str, Path | str]
    notices: tuple[Notice, ...]


def read_icons(path: Path, encoding: str | None = None) -> IconSet:
    table = read_table(path, ReadOptions(encoding=encoding))
    icons: dict[str, tuple[Icon, int | None]] = {}
    pictures: dict[str, Path | str] = {}
    notices, unpictured = list(table.notices), []
    for line, cells in (table.format == "jsonl" and _in_one_object(table)) or _records(table):
        layout = _layout(cells)
        if layout is _openmoji and cells.get("skintone"):
            continue
        icon, places = layout(cells)
        if not icon.id or not icon.name:
            raise InputError(
                f"The icon {quoted(icon.id or icon.name)} needs both an id and a name. Add what it lacks.", path, line
            )
        if icon.id in icons:
            earlier, first = icons[icon.id]
            place = f" in line {first}" if first else ""
            repeated = f"The id {quoted(icon.id)} is also that of {quoted(earlier.name)}{place}"
            if icon != earlier:
                raise InputError(f"{repeated}. Give {quoted(icon.name)} its own.", path, line)
            notices.append(Notice(f"{repeated}, which is the same icon. It counts once.", path, line))
            continue
        icons[icon.id] = icon, line
        if picture := next(filter(None, (_picture(place, path.parent) for place in places)), None):
            pictures[icon.id] = picture
        elif layout is _own and any(places):
            unpictured.append(line)
    if not icons:
        raise InputError("There are no icons here. Give each a row with its id, name and synonyms.", path)
    if wordless := {icon.name: line for icon, line in icons.values() if not icon.terms()}:
        message = f"Icons that are named without any word are never suggested: {some_of([*wordless])}."
        notices.append(Notice(f"{message} Give them a synonym.", path, next(iter(wordless.values()))))
    if unpictured:
        message = f"Pictures that were not found: {len(unpictured):,}, from this line on."
        notices.append(Notice(f"{message} Give paths from this file's folder.", path, unpictured[0]))
    return IconSet(tuple(icon for icon, _ in icons.values()), pictures, tuple(notices))


def _records(table: Table) -> Iterator[tuple[int, Cells]]:
    """The rows below the header."""
    rows = (row for row in table.rows() if row.cells)
    for row in islice(rows, TITLE_ROWS):
        header = [plain(cell) for cell in row.cells]
        if {*_HEADERS["name"], "gloss", "symbol", "annotation"}.intersection(header):
            break
    else:
        raise InputError("No column is called name. Head the columns id, name, synonyms and picture.", table.path)
    for row in rows:
        if any(cell.strip() for cell in row.cells[len(header) :]):
            message = "This row has more cells than the header. Put quotation marks round a list of synonyms."
            raise InputError(message, table.path, row.line)
        yield row.line, {name: row.cell(number) for number, name in enumerate(header)}


def _in_one_object(table: Table) -> list[tuple[None, Cells]]:
    """The icons of a JSON object that lists them under some key, or that has each under its id."""
    try:
        whole = json.loads(table.path.read_text(str(table.facts["encoding"])).lstrip("\ufeff"), parse_float=str)
    except (ValueError, RecursionError):
        return []  # read line by line, it is JSON Lines or has an error with a place
    if not isinstance(whole, dict):
        return []
    lists = (each for each in whole.values() if isinstance(each, list) and each and isinstance(each[0], dict))
    found = next(lists, None) or [{"id": key} | each for key, each in whole.items() if isinstance(each, dict)]
    return [(None, {plain(key): _text(each[key]) for key in each}) for each in found if isinstance(each, dict)]


def _text(value: object) -> str:
    return str(value) if isinstance(value, int) else as_text(value)


def _layout(cells: Cells) -> Callable[[Cells], Entry]:
    marks = {("id", "gloss"): _bliss, ("symbolid", "symbol"): _mulberry, ("hexcode", "annotation"): _openmoji}
    return next((layout for columns, layout in marks.items() if cells.keys() >= {*columns}), _own)


def _own(cells: Cells) -> Entry:
    """Without a column of ids, names serve."""
    found = {key: next((cells[each] for each in names if each in cells), None) for key, names in _HEADERS.items()}
    name = _clean(found["name"] or "")
    icon = Icon(name if found["id"] is None else _clean(found["id"]), name, _listed(found["synonyms"] or ""))
    return icon, [(found["picture"] or "").strip().replace("\\", "/")]


def _bliss(cells: Cells) -> Entry:
    """A gloss is like `to go, to leave` or `I, me - (feminine)`."""
    gloss, _, qualifier = cells["gloss"].partition(" - (")
    name, *synonyms = [term.removeprefix("to ") for term in _listed(gloss)] or [""]
    return Icon(_clean(cells["id"]), f"{name} ({qualifier}" if qualifier else name, tuple(synonyms)), ()


def _mulberry(cells: Cells) -> Entry:
    """A symbol is like `drink_2_,_to`. Its tags are topics, not synonyms."""
    name = re.sub(r"_(\d+[a-z]?)$|_-_(.+)", r" (\1\2)", cells["symbol"].replace("_,_to", "")).replace("_", " ")
    return Icon(_clean(cells["symbolid"]), _clean(name)), [f"../../EN/{cells['symbol']}.svg"]


def _openmoji(cells: Cells) -> Entry:
    """A flag's tags are left out: its country's code, such as IS or MY, would pass for a word."""
    tags = f"{cells.get('tags', '')},{cells.get('openmojitags', '')}"
    synonyms = () if cells.get("group") == "flags" else _listed(tags)
    emoji = cells.get("emoji", "")
    icon = Icon(cells["hexcode"], _clean(cells["annotation"]), (*synonyms, *_listed(emoji)))
    return icon, [f"../color/svg/{icon.id}.svg", emoji]


def _listed(cell: str) -> tuple[str, ...]:
    terms = map(as_text, json.loads(cell)) if isinstance(cell, Nested) else _BETWEEN_TERMS.split(cell)
    return tuple(dict.fromkeys(filter(None, map(_clean, terms))))


def _clean(text: str) -> str:
    return " ".join(nfc(text).split())


def _picture(place: str, folder: Path) -> Path | str | None:
    if not place.isascii() and len(place) <= _LONGEST_EMOJI and "." not in place:
        return place
    return folder / place if os.path.isfile(folder / place) else None  # noqa: PTH113 (Path's raises on long names)
