"""The formats that tagged and untagged sentences are read from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from deeplo.data.errors import Notice
from deeplo.data.formats.columns import read_rows
from deeplo.data.formats.conllu import Field, looks_like_conllu, read_conllu
from deeplo.data.formats.json_lines import looks_like_json
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Row, plain, trimmed
from deeplo.data.formats.running_text import read_running_text, read_tagged_text, tag_separator
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.sentence_table import SentenceTable
from deeplo.data.formats.spreadsheet import is_spreadsheet
from deeplo.data.formats.tables import read_table
from deeplo.data.formats.text_file import TextFile
from deeplo.data.formats.token_headers import WORD_HEADERS
from deeplo.data.formats.token_table import ChooseLabels, TokenTable

FORMATS = ("conllu", "columns", "tsv", "csv", "jsonl", "xlsx", "text")
COLUMN_EXTENSIONS = (".tsv", ".conll", ".iob", ".iob2", ".bio")
_SAMPLE_LINES = 500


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


def open_sentences(path: Path, options: ReadOptions, labels: LabelPlace | None) -> SentenceFile:
    """Start reading a file's sentences; with `labels`, their tags too."""
    given = options.format_among(FORMATS, "sentences")
    choose = labels.choose_columns if labels else None
    file = None if is_spreadsheet(path) else TextFile(path, options.encoding)
    file_format = "xlsx" if file is None else given or _guess_format(file, labelled=labels is not None)
    if file is None or file_format in ("csv", "jsonl"):
        with_sheet = options.format if given == "xlsx" else file_format
        table = read_table(path, ReadOptions(encoding=options.encoding, format=with_sheet))

        def rows() -> Iterator[Row]:
            return (Row(line, trimmed(cells)) for line, cells in table.rows())

        return _from_rows(rows, path, options, choose, table.facts, table.notices)
    facts: dict[str, str | int] = {"format": file_format, "encoding": file.encoding}
    if file_format == "conllu":
        field = None
        if labels is not None:
            field = Field(labels.conllu_field(file) if options.label_column is None else options.label_column)
            facts["label_column"] = field.name
        return SentenceFile(read_conllu(file, field), facts, file.notices)
    if file_format == "text" and labels is None:
        return SentenceFile(read_running_text(file, options.tokenize), facts, file.notices)
    if file_format == "text" and (separator := tag_separator(line for _, line in islice(file.lines(), _SAMPLE_LINES))):
        return SentenceFile(read_tagged_text(file, separator), facts, file.notices)
    return _from_rows(lambda: read_rows(file), path, options, choose, facts | {"format": "columns"}, file.notices)


def _from_rows(
    rows: Callable[[], Iterator[Row]],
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
    found = {key: number + 1 for key, number in columns.items() if number is not None}
    return SentenceFile(table.sentences(), facts | found, [*notices, *table.notices])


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
