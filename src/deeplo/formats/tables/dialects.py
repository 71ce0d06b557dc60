"""Finding a file's delimiter and quotation mark, by parsing the whole file in each dialect that it might have."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from deeplo.core.errors import InputError, require
from deeplo.core.read_options import ReadOptions
from deeplo.formats.output import original_text
from deeplo.formats.tables.delimited import DELIMITERS, EXCEL_HINT, QUOTES, Dialect, QuotingError
from deeplo.formats.text_file import TextFile

_MOST_TITLES = 5
_STOCK_HEADER = re.compile(r"""(["']?)(?:text|label)\1(\W)\1(?:text|label)\1""", re.IGNORECASE)


@dataclass(frozen=True)
class _Parse:
    """How a file splits in one dialect. `misfits` counts the rows without the usual number of columns."""

    dialect: Dialect
    rows: int
    misfits: int
    is_table: bool
    splits_first_row: bool
    splits_prose: bool
    """Every delimiter has a space after it, as in a sentence, or digits on both sides, as in a decimal number."""
    error: InputError | None = None


def find_dialect(file: TextFile, options: ReadOptions) -> Dialect:
    """Return the dialect that leaves the fewest rows with another number of columns. A tie is an error.

    A file that no delimiter splits is TSV of one column.
    """
    quote = _character(options.quote, QUOTES, "quote")
    first = next(file.lines(), (0, ""))[1]
    delimiter = _character(options.delimiter, DELIMITERS, "delimiter")
    if delimiter is None and (stated := EXCEL_HINT.fullmatch(first) or _STOCK_HEADER.fullmatch(first)):
        delimiter = stated.groups()[-1]
    require(delimiter is None or delimiter != quote, "dataset.delimiter and dataset.quote are the same. Change one.")
    marks = {mark for _, line in file.lines() for mark in "\t;|,\"'" if mark in line}
    allowed = {"tsv": "\t", "csv": ";|,"}.get((options.format or "").partition(":")[0], "\t;|,")
    parses = [_best_quoting(file, mark, quote, marks) for mark in allowed if mark in marks and not delimiter]
    parses = [parse for parse in parses if parse.is_table] or [_best_quoting(file, delimiter or "\t", quote, marks)]
    # Text seldom holds tabs, so outside a .csv file they win even where a row has lost its own.
    prefers_tabs = parses[0].dialect.delimiter == "\t" and file.path.suffix.lower() != ".csv"
    if prefers_tabs and parses[0].splits_first_row and not any(_is_quoted_csv(file, parse) for parse in parses[1:]):
        parses = parses[:1]
    best = [parse for parse in parses if parse.misfits == min(other.misfits for other in parses)]
    best = [parse for parse in best if not parse.error] or best[:1]
    best = [parse for parse in best if not parse.splits_prose] or best
    if len(best) > 1 and not (prefers_tabs and best[0] is parses[0]):
        choices = " or ".join(f"dataset.delimiter={DELIMITERS[parse.dialect.delimiter]}" for parse in best)
        message = f"More than one delimiter splits these rows evenly. Choose with {choices}."
        raise InputError(message, file.path, key="dataset.delimiter")
    if best[0].error:
        raise best[0].error
    return best[0].dialect


def ragged_dialect(file: TextFile, options: ReadOptions) -> Dialect:
    """Return the delimiter that gives nearly all rows one width or, for uneven rows, the commonest one."""
    with suppress(InputError):
        parse = _parse(file, find_dialect(file, replace(options, format="csv")))
        if options.delimiter or (parse.is_table and 10 * parse.misfits <= parse.rows):
            return parse.dialect
    return Dialect(max(";,|", key=lambda mark: sum(line.count(mark) for _, line in file.lines())), is_padded=True)


def _is_quoted_csv(file: TextFile, parse: _Parse) -> bool:
    return not parse.misfits and bool(parse.dialect.quote) and parse.dialect.is_written_by_program(file)


def _character(setting: str | None, names: dict[str, str], key: str) -> str | None:
    """Return the character that a setting gives, as itself or by its name."""
    if setting is None or (len(setting) == 1 and setting not in "\r\n"):
        return setting
    for character, name in names.items():
        if setting in (name, name.removesuffix("s"), repr(character)[1:-1]) and setting:
            return character
    message = f"dataset.{key}={setting} is not known. Give one character, or one of: {', '.join(names.values())}."
    raise InputError(message, key=f"dataset.{key}")


def _best_quoting(file: TextFile, delimiter: str, quote: str | None, marks: set[str]) -> _Parse:
    """Parse with the delimiter's usual quoting, unless a program has evidently written the file with another."""
    if quote is not None:
        return _parse(file, Dialect(delimiter, quote))
    dialects = [Dialect(delimiter, mark) for mark in "\"'" if mark in marks and mark != delimiter]
    written = [_parse(file, dialect) for dialect in dialects if dialect.is_written_by_program(file)]
    is_standard = delimiter != "\t" and any(parse.dialect.quote == '"' for parse in written)
    usual = written[0] if is_standard else _usual_quoting(file, delimiter, '"' in marks)
    written = [parse for parse in written if parse.misfits <= usual.misfits or usual.error]
    written = [parse for parse in written if parse.misfits == min(other.misfits for other in written)]
    if not written:
        return usual
    if len(written) == 2 and _guards_formulas(file, written[0].dialect):
        return written[0]
    if len(written) == 1 and not usual.error and usual.misfits == written[0].misfits and usual.rows != written[0].rows:
        mark = written[0].dialect.quote
        marked = [cell for _, cells in usual.dialect.split(file) for cell in cells if mark in cell]
        if mark in marked and all(cell == mark for cell in marked):
            return usual  # each mark is a token
        if mark == "'" and _guards_formulas(file, usual.dialect):
            return usual
        if all(cell.count(mark) == 1 for cell in marked):
            written.append(usual)  # each mark could be a stray one
    if len(written) == 1:
        return written[0]
    choices = " or ".join(f"dataset.quote={QUOTES[parse.dialect.quote]}" for parse in written)
    message = f"The quotation marks here could be text, or could enclose cells. Choose with {choices}."
    return replace(written[0], error=InputError(message, file.path, key="dataset.quote"))


def _guards_formulas(file: TextFile, dialect: Dialect) -> bool:
    """Whether an apostrophe stands before a formula, as in `'=1+1`, and so is no quotation mark."""
    return any(original_text(cell) != cell for _, cells in dialect.split(file) for cell in cells)


def _usual_quoting(file: TextFile, delimiter: str, has_quotes: bool) -> _Parse:
    """TSV has no quoting. CSV has double quotes, unless they only ever mark the first words of a cell."""
    bare = Dialect(delimiter, "")
    if delimiter == "\t":
        return _parse(file, bare)
    try:
        return _parse(file, Dialect(delimiter, is_padded=has_quotes and delimiter != " "))
    except QuotingError as error:
        opened = (cell.strip() for _, cells in bare.split(file) for cell in cells if cell.lstrip().startswith('"'))
        is_broken = any(cell.count('"') % 2 or cell.endswith('"') for cell in opened)
        return replace(_parse(file, bare), error=error if is_broken else None)


def _is_punctuation(before: str, after: str) -> bool:
    return after.startswith(" ") or (before[-1:].isdigit() and after[:1].isdigit())


def _parse(file: TextFile, dialect: Dialect) -> _Parse:
    widths: Counter[int] = Counter()
    first_seen: dict[int, int] = {}
    splits_prose = True
    for _, cells in dialect.split(file):
        if any(cell.strip(" \t;,|") for cell in cells):
            first_seen.setdefault(len(cells), widths.total())
            widths[len(cells)] += 1
            splits_prose = splits_prose and all(_is_punctuation(*sides) for sides in pairwise(cells))
    rows = widths.total()
    width, even = next(((width, count) for width, count in widths.most_common() if width > 1), (0, 0))
    is_even_below_titles = even > 1 and rows - even == first_seen[width] <= _MOST_TITLES
    splits_prose = splits_prose or (dialect.is_padded and _parse(file, Dialect(dialect.delimiter, "")).splits_prose)
    is_ragged = 2 * widths[1] < rows and not splits_prose
    is_table = even > 0 and (2 * even >= rows or is_even_below_titles or is_ragged)
    return _Parse(dialect, rows, rows - even, is_table, first_seen.get(1) != 0, splits_prose)
