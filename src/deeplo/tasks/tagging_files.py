"""The formats that tagged and untagged sentences are read from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from deeplo.data.errors import Notice
from deeplo.data.formats.columns import has_tabs_between_words, ragged_rows, read_rows
from deeplo.data.formats.conllu import Field, looks_like_conllu, read_conllu
from deeplo.data.formats.delimited import ragged_dialect
from deeplo.data.formats.interlinear import Interlinear, find_interlinear
from deeplo.data.formats.json_lines import looks_like_json
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Row, plain, trimmed
from deeplo.data.formats.running_text import read_running_text, read_tagged_text, tag_separator
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.sentence_table import SentenceTable
from deeplo.data.formats.spreadsheet import is_spreadsheet
from deeplo.data.formats.tables import Table, delimited_table, read_table
from deeplo.data.formats.text_file import TextFile
from deeplo.data.formats.token_headers import WORD_HEADERS
from deeplo.data.formats.token_table import IF_INTERLINEAR, ChooseLabels, TokenTable

FORMATS = ("conllu", "columns", "tsv", "csv", "jsonl", "xlsx", "text", "interlinear")
COLUMN_EXTENSIONS = (".tsv", ".conll", ".iob", ".iob2", ".bio")
_SAMPLE_LINES = 500

Rows = Callable[[], Iterator[Row]]


@dataclass(frozen=True)
class LabelPlace:
    """How a task finds its labels: in CoNLL-U, and among columns."""

    conllu_field: Callable[[TextFile], str]
    choose_columns: ChooseLabels


@dataclass(frozen=True)
class SentenceFile:
    sentences: Iterator[Sentence]
    facts: dict[str, str | int]
    notices: list[Notice]
    table: SentenceTable | TokenTable | Interlinear | None = None
    rows: Rows = lambda: iter(())
    """The rows that `table` was found in, from the top."""
    is_ragged: bool = False


def open_sentences(path: Path, options: ReadOptions, labels: LabelPlace | None) -> SentenceFile:
    """Start reading a file's sentences; with `labels`, their tags too."""
    given = options.format_among(FORMATS, "sentences")
    choose = labels.choose_columns if labels else None
    file = None if is_spreadsheet(path) else TextFile(path, options.encoding)
    if file is None:
        file_format = "xlsx"
    elif given == "interlinear":
        file_format = "csv" if _guess_format(file, labelled=True) == "csv" else "columns"
    else:
        file_format = given or _guess_format(file, labelled=labels is not None)
    if file is None or file_format in ("csv", "jsonl"):
        with_sheet = f"{file_format}:{(options.format or '').partition(':')[2]}"
        table = read_table(path, ReadOptions(encoding=options.encoding, format=with_sheet))
        ragged = delimited_table(file, ragged_dialect(file)) if file and file_format == "csv" else table
        found = _from_tiers(_trimmed(ragged), path, options, choose, ragged.facts, ragged.notices)
        found = found or _from_rows(_trimmed(table), path, options, choose, table.facts, table.notices)
        return _noting_raggedness(found, _trimmed(ragged), path, options, labels)
    facts: dict[str, str | int] = {"format": file_format, "encoding": file.encoding}
    if file_format == "conllu":
        field = None
        if labels is not None:
            field = Field(labels.conllu_field(file) if options.label_column is None else options.label_column)
            facts["label_column"] = field.name
        return SentenceFile(read_conllu(file, field), facts, [])
    has_tabs, as_columns = has_tabs_between_words(file), facts | {"format": "columns"}
    if given != "text" and (has_tabs or file_format != "text"):
        rows = partial(ragged_rows if has_tabs else read_rows, file)
        if found := _from_tiers(rows, path, options, choose, as_columns, []):
            return found
    if file_format == "text" and labels is None:
        return SentenceFile(read_running_text(file, options.tokenize), facts, [])
    if file_format == "text" and (separator := tag_separator(line for _, line in islice(file.lines(), _SAMPLE_LINES))):
        return SentenceFile(read_tagged_text(file, separator), facts, [])
    found = _from_rows(partial(read_rows, file), path, options, choose, as_columns, [])
    return _noting_raggedness(found, found.rows, path, options, labels)


def _trimmed(table: Table) -> Rows:
    return lambda: (Row(line, trimmed(cells)) for line, cells in table.rows())


def _from_tiers(
    rows: Rows,
    path: Path,
    options: ReadOptions,
    choose: ChooseLabels | None,
    facts: dict[str, str | int],
    notices: list[Notice],
) -> SentenceFile | None:
    if facts["format"] == "jsonl" or (sheet := find_interlinear(rows, path, options, choose)) is None:
        return None
    return SentenceFile(sheet.sentences(), facts | {"layout": str(sheet)}, [*notices, *sheet.notices], sheet, rows)


def _from_rows(
    rows: Rows,
    path: Path,
    options: ReadOptions,
    choose: ChooseLabels | None,
    facts: dict[str, str | int],
    notices: list[Notice],
) -> SentenceFile:
    table: SentenceTable | TokenTable = SentenceTable(rows(), path, options, choose)
    if table.word_column is None:
        if choose is None and options.text_column is None and facts["format"] != "columns":
            # Without labels, a header may have only one familiar name.
            first = next((row.cells for row in rows() if row.cells), [])
            options = replace(options, text_column=next((name for name in first if plain(name) in WORD_HEADERS), None))
        table = TokenTable(rows(), path, options, choose)
    columns = {"text_column": table.word_column, "label_column": table.label_column}
    facts = facts | {key: number + 1 for key, number in columns.items() if number is not None}
    if choose and isinstance(table, SentenceTable) and table.tokenize == "punctuation":
        facts["tokenize"] = table.tokenize
    return SentenceFile(table.sentences(), facts, [*notices, *table.notices], table, rows)


def _noting_raggedness(
    file: SentenceFile, rows: Rows, path: Path, options: ReadOptions, labels: LabelPlace | None
) -> SentenceFile:
    """Without labels or a header, nothing else would show that a sheet was taken for a table of tokens."""
    if labels or not isinstance(file.table, TokenTable) or file.table.header:
        return file
    if len({len(row.cells) for row in islice(rows(), _SAMPLE_LINES) if len(row.cells) > 2}) < 2:
        return file
    notice = Notice(f"Rows differ in length, and each is read as one word. {IF_INTERLINEAR}", path)
    return replace(file, notices=[*file.notices, *[notice] * (options.text_column is None)], is_ragged=True)


def _guess_format(file: TextFile, labelled: bool) -> str:
    lines = [line for _, line in islice(file.lines(), _SAMPLE_LINES)]
    filled = [line.strip() for line in lines if line.strip(" \t,;") and not line.startswith("# ")]
    extension = file.path.suffix.lower()
    if extension == ".conllu" or looks_like_conllu(lines):
        return "conllu"
    if looks_like_json(file):
        return "jsonl"
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return "columns"
    if extension == ".csv" or (labelled and _is_delimited(filled)):
        return "csv"
    if labelled and tag_separator(filled):
        return "text"
    if labelled or _is_spaced_columns(filled, trusts_width=extension in COLUMN_EXTENSIONS):
        return "columns"
    return "text"


def _is_delimited(lines: Sequence[str]) -> bool:
    """Whether commas or semicolons part the cells. Columns parted by spaces have a space on every line."""
    for mark in ",;":
        marked = [line.replace(f"{mark} ", mark) for line in lines if mark in line]
        if 2 * len(marked) > len(lines) and 4 * sum(" " not in line for line in marked) > len(marked):
            return True
    return False


def _is_spaced_columns(lines: Sequence[str], trusts_width: bool) -> bool:
    """Equally many fields on each line. Unless the extension promises columns, the last must be a tag in capitals."""
    rows = [line.split() for line in lines]
    widths = Counter(map(len, rows))
    if trusts_width:
        return 10 * max(widths.values(), default=0) >= 9 * len(rows)
    has_one_width = len(widths) == 1 and len(rows) > 1 and len(rows[0]) > 1
    return has_one_width and 2 * sum(row[-1].isupper() and not row[0].isupper() for row in rows) > len(rows)
