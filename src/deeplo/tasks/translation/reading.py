"""The formats that sentences and their translations are read from: a table, or aligned files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, Notice
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.header import Headers, find_header
from deeplo.formats.tables.json_lines import Nested
from deeplo.formats.tables.layout import Layout, Pair, find_layout
from deeplo.formats.tables.row import Row, plain, row_of
from deeplo.formats.tables.table import Table, read_table
from deeplo.formats.text_file import TextFile
from deeplo.tasks.classification.reading import is_plain_text, open_texts

_PICTURE_HEADERS = ("image", "imagename", "imagefile", "imageid", "picture", "photo", "img", "filename", "file")
_SAMPLE_ROWS = 1000
_LANGUAGES = (
    *("english", "hindi", "french", "german", "spanish", "portuguese", "russian", "arabic", "chinese", "swahili"),
    *("en", "hi", "fr", "de", "es", "pt", "ru", "ar", "zh", "sw", "eng"),
)
HEADERS = Headers(
    inputs=("input", "sourcetext", "sourcesentence", "src", "original", "text", "sentence", "caption", "source"),
    labels=("label", "target", "targettext", "targetsentence", "tgt", "trg", "translation", "reference", "prediction"),
    vague=("source", "reference"),
    others=(*_LANGUAGES, *_PICTURE_HEADERS, "id"),
)


@dataclass(frozen=True)
class Segments:
    """These are the pairs of a file. The first of a pair's `extras`, if it has any, names its picture."""

    path: Path
    rows: Sequence[Pair]
    facts: dict[str, str | int]
    notices: Sequence[Notice]


def read_aligned(paths: Sequence[Path], options: ReadOptions) -> Segments:
    """Read files in which line n of the second translates line n of the first. A third names the pictures."""
    if len(paths) not in (2, 3):
        raise InputError("Give aligned files as [SOURCE,TARGET], or as [SOURCE,TARGET,PICTURE_NAMES].")
    files = [TextFile(path, options.encoding) for path in paths]
    sides = [[line.strip() for _, line in file.lines()] for file in files]
    last = max((number for side in sides for number, line in enumerate(side, 1) if line), default=0)
    sides = [side[:last] for side in sides]
    for path, side in zip(paths, sides, strict=True):
        if len(side) != len(sides[0]):
            message = f"This has {len(side):,} lines, and {paths[0]} has {len(sides[0]):,}."
            raise InputError(f"{message} Make each line the translation of the same line there.", path)
    rows = [Pair(n, cells[0], cells[1], cells[2:]) for n, cells in enumerate(zip(*sides, strict=True), 1)]
    facts: dict[str, str | int] = {"format": "aligned", "encoding": files[0].encoding}
    return Segments(paths[0], rows, facts, [])


def read_segments(path: Path, options: ReadOptions, labelled: bool) -> Segments:
    layout = open_segments(path, options, labelled)
    rows = [layout.pair_of(row) for row in layout.rows() if row.cells]
    return Segments(path, rows, layout.facts, layout.notices)


def open_segments(path: Path, options: ReadOptions, labelled: bool) -> Layout:
    """Open a table of sentences. If no translations are needed, plain text with one on each line will do."""
    is_plain = options.format == "text" or (options.format is None and is_plain_text(path, options))
    if is_plain and not labelled:
        return open_texts(path, options)
    fits = partial(HEADERS.has_table, options=options, labelled=labelled)
    table = read_table(path, replace(options, format=None) if is_plain else options, fits)
    table = _flattened(table) if table.format == "jsonl" else table
    rows = list(islice((row for row in table.rows() if row.cells), _SAMPLE_ROWS))
    header = find_header(rows, options, HEADERS, labelled, (), path)
    if is_plain and header is None and options.text_column is None and options.header is None:
        message = "This has no column of translations. Put a tab before each, or give two aligned files"
        raise InputError(f"{message} as in dataset.train=[SOURCE,TARGET].", path)
    names = [plain(cell) for cell in header.cells] if header else []
    # Once one of two languages is named as a side, the other is the other side.
    languages = {name for name in names if name in _LANGUAGES}
    rest = languages - {plain(str(column)) for column in (options.text_column, options.label_column)}
    if labelled and len(languages) == 2 and len(rest) == 1:
        other = rest.pop()
        options = replace(options, text_column=options.text_column or other, label_column=options.label_column or other)
    return find_layout(table, options, HEADERS, labelled, extras=[n for n in _PICTURE_HEADERS if n in names])


def _flattened(table: Table) -> Table:
    """Give each language a column, in the Hugging Face hub's form `{"translation": {"hi": …, "en": …}}`."""
    header, first = [*islice((row for row in table.rows() if row.cells), 2), Row(0, []), Row(0, [])][:2]
    column = header.cells.index("translation") if "translation" in header.cells else len(first.cells)
    if not (isinstance(cell := first.cell(column), Nested) and cell.startswith("{")):
        return table
    languages = list(json.loads(cell))

    def sides(row: Row) -> Row:
        found = json.loads(cell) if isinstance(cell := row.cell(column), Nested) and cell.startswith("{") else {}
        return row_of(row.line, [str(found.get(language) or "") for language in languages] if row.line else languages)

    return replace(table, rows=lambda: map(sides, table.rows()))
