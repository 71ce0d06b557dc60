"""The header of a table of tokens or sentences."""

from collections.abc import Sequence
from pathlib import Path

from deeplo.core.errors import Notice
from deeplo.core.read_options import ReadOptions
from deeplo.formats.sentences.sentence_numbers import counts_up
from deeplo.formats.tables.row import (
    TITLE_ROWS,
    WIDE_TITLE_ROWS,
    Column,
    Row,
    group_column,
    group_notice,
    is_unlike,
    plain,
)

WORD_HEADERS = ("token", "tokens", "word", "words", "form", "wordform", "input", "text")
LABEL_HEADERS = frozenset(
    {"tag", "tags", "label", "labels", "prediction", "pos", "upos", "xpos", "postag", "postags"}
    | {"partofspeech", "wordclass", "ner", "entity", "nertag", "nertags", "ne", "necoarselit"}
)
SENTENCE_HEADERS = frozenset({"sentence", "sentenceid", "sent", "sentid", "sentenceno", "sentencenumber"})
_KNOWN_HEADERS = frozenset({*WORD_HEADERS, *LABEL_HEADERS, *SENTENCE_HEADERS})


def find_header(sample: list[Row], options: ReadOptions, path: Path) -> tuple[list[str], list[Row], list[Notice]]:
    """Return the header's cells, if any, the rows below it, and notices. Titles may stand above it."""
    header, rows = _familiar_header(sample, options)
    if header or (first := _other_header(sample)) is None:
        return header, rows, []
    notice = Notice("This row is the header: it has names where the others have numbers or tags.", path, first.line)
    return first.cells, [row for row in sample if row.line > first.line], [notice]


def find_groups(
    columns: Sequence[Column], header: list[str], options: ReadOptions, path: Path, is_labelled: bool
) -> tuple[int | None, list[Notice]]:
    """Return the number of the group column and, for a labelled file, a notice that says which it is."""
    named = {plain(str(name)) for name in (options.text_column, options.label_column)}
    taken = [column.number for column in columns if named & {column.header, str(column.number + 1)}]
    if (column := group_column(columns, taken, options, path, is_labelled)) is None:
        return None, []
    name = Row(0, header).cell(column.number) or column.number + 1
    return column.number, [group_notice(name, path)] if is_labelled else []


def _familiar_header(sample: list[Row], options: ReadOptions) -> tuple[list[str], list[Row]]:
    keys = (options.text_column, options.label_column, options.group_column)
    given = {plain(name) for name in keys if isinstance(name, str)} - {""}
    may_be_header = True
    for index, row in enumerate(sample[:TITLE_ROWS]):
        names = set(map(plain, row.cells))
        # `word<TAB>NOUN` is a token, so one familiar name is not enough. The keys of JSON stand on line 0.
        is_familiar = names & {*WORD_HEADERS, "sentence"} and len(names & _KNOWN_HEADERS) > 1
        if is_familiar or names >= {"prediction", "confidence"} or row.line == 0 or (may_be_header and names & given):
            return row.cells, sample[index + 1 :]
        may_be_header = may_be_header and len(row.cells) < 2
        if sum(len(above.cells) > 1 for above in sample[: index + 1]) > WIDE_TITLE_ROWS:
            break
    return [], sample


def _other_header(sample: Sequence[Row]) -> Row | None:
    """Return the first full row if it has a name above numbers, or above tags that are written another way."""
    first, *rest = [row for row in sample if len(row.cells) > 1] or [Row(0, [])]
    columns = [(name, [cell for row in rest if (cell := row.cell(n))]) for n, name in enumerate(first.cells) if name]
    if not columns or any(name.isdecimal() for name, _ in columns):
        return None
    if set(columns[-1][0].split()).intersection(_items(columns[-1][1])):
        return None
    for name, below in columns:
        is_numbers = len(below) > 1 and counts_up(below)
        is_tags = 2 * len(set(items := _items(below))) < len(items) and not name.isupper() and is_unlike(name, below)
        if is_numbers or is_tags:
            return first
    return None


def _items(cells: Sequence[str]) -> list[str]:
    return [item for cell in cells for item in cell.split()]
