"""The formats that tagged and untagged sentences are read from."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, Notice
from deeplo.core.read_options import ReadOptions
from deeplo.core.segmentation import Segmenter
from deeplo.formats.annotation_tools import TOOL_FORMATS, read_annotated, tool_format
from deeplo.formats.sentences.columns import has_tabs_between_words, ragged_rows, read_rows
from deeplo.formats.sentences.conllu import Field, field_named, looks_like_conllu, read_conllu
from deeplo.formats.sentences.interlinear import Interlinear, find_interlinear
from deeplo.formats.sentences.running_text import read_running_text, read_tagged_text, tag_separator
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.sentences.sentence_table import SentenceTable
from deeplo.formats.sentences.token_headers import WORD_HEADERS
from deeplo.formats.sentences.token_table import ChooseLabels, TokenTable
from deeplo.formats.tables.dialects import ragged_dialect
from deeplo.formats.tables.json_lines import looks_like_json
from deeplo.formats.tables.row import TITLE_ROWS, Row, plain, trimmed
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import Table, delimited_table, read_table
from deeplo.formats.text_file import TextFile
from deeplo.tasks.tagging.tool_sentences import tool_sentences

FORMATS = ("conllu", "columns", "tsv", "csv", "jsonl", "xlsx", "text", "interlinear", *TOOL_FORMATS)
COLUMN_EXTENSIONS = (".tsv", ".conll", ".iob", ".iob2", ".bio")
_SAMPLE_LINES = 500

Rows = Callable[[], Iterator[Row]]
Facts = dict[str, str | int]


@dataclass(frozen=True)
class LabelPlace:
    """This says how a task finds its labels in CoNLL-U, and among columns."""

    conllu_field: Callable[[TextFile], Field | None]
    choose_columns: ChooseLabels
    has_spans: bool = False


@dataclass(frozen=True)
class SentenceFile:
    """This is a file that is being read. In CoNLL-U, `field` is where its tags stand."""

    sentences: Iterator[Sentence]
    facts: Facts
    notices: list[Notice]
    table: SentenceTable | TokenTable | Interlinear | None = None
    rows: Rows = lambda: iter(())
    """The rows that `table` was found in, from the top."""
    field: Field | None = None
    source: Table | None = None
    """The sheet, CSV or JSON that `rows` are from."""


def open_sentences(
    path: Path, options: ReadOptions, labels: LabelPlace | None, segmenter: Segmenter | None = None
) -> SentenceFile:
    """Start reading a file's sentences; with `labels`, their tags too.

    The `segmenter` splits running text, unless `dataset.tokenize` says how. Without one, a line is one sentence.
    """
    given = options.format_among(FORMATS, "sentences")
    if tool := tool_format(path, options):
        has_spans, options = not labels or labels.has_spans, options if labels else replace(options, label_column=None)
        texts, notices = read_annotated(path, tool, options, bio=has_spans, labelled=labels is not None)
        sentences = tool_sentences(texts, options, segmenter or Segmenter(), has_spans)
        sentences = sentences if labels else (replace(sentence, tags=[]) for sentence in sentences)
        return SentenceFile(sentences, {"format": tool}, notices)
    reader = _TableReader(path, options, labels.choose_columns if labels else None, segmenter)
    if is_spreadsheet(path):
        return reader.table(None, "xlsx")
    file = TextFile(path, options.encoding)
    if given == "interlinear":
        file_format = "csv" if _guess_format(file, labelled=True) == "csv" else "columns"
    else:
        file_format = given or _guess_format(file, labelled=labels is not None)
    if file_format in ("csv", "jsonl"):
        return reader.table(file, file_format)
    facts: Facts = {"format": file_format, "encoding": file.encoding}
    if file_format == "conllu":
        return _open_conllu(file, facts, options, labels)
    has_tabs, as_columns = has_tabs_between_words(file), facts | {"format": "columns"}
    may_have_tiers = given != "text" and (has_tabs or file_format != "text")
    if may_have_tiers and (found := reader.tiers(partial(ragged_rows if has_tabs else read_rows, file), as_columns)):
        return found
    if file_format == "text" and labels is None:
        splitting = segmenter if segmenter and options.tokenize == "auto" else options.tokenize
        return SentenceFile(read_running_text(file, splitting), facts, [])
    if file_format == "text" and (separator := tag_separator(line for _, line in islice(file.lines(), _SAMPLE_LINES))):
        return SentenceFile(read_tagged_text(file, separator), facts, [])
    return reader.rows(partial(read_rows, file), as_columns)


def _open_conllu(file: TextFile, facts: Facts, options: ReadOptions, labels: LabelPlace | None) -> SentenceFile:
    if labels is None:
        return SentenceFile(read_conllu(file, None), facts, [])
    field = labels.conllu_field(file) if options.label_column is None else field_named(options.label_column, file)
    if field is None:
        message = "No word has an entity tag, such as NER=B-PER in its last column. If the tags stand elsewhere,"
        raise InputError(f"{message} name the place with dataset.label_column.", file.path, key="dataset.label_column")
    return SentenceFile(read_conllu(file, field), facts | {"label_column": field.name}, [], field=field)


@dataclass(frozen=True)
class _TableReader:
    """Finds sentences in rows: an interlinear sheet, or a table with a sentence or a token in each row."""

    path: Path
    options: ReadOptions
    choose: ChooseLabels | None
    segmenter: Segmenter | None

    def table(self, file: TextFile | None, file_format: str) -> SentenceFile:
        sheet = (self.options.format or "").partition(":")[2]
        if file and file_format == "csv":
            ragged = delimited_table(file, ragged_dialect(file, self.options))
            if found := self.tiers(ragged.rows, ragged.facts):
                return replace(found, source=ragged)
        table = read_table(self.path, replace(self.options, format=f"{file_format}:{sheet}"))
        found = self.tiers(table.rows, table.facts) if table.format == "xlsx" else None
        found = found or self.rows(table.rows, table.facts)
        return replace(found, notices=[*table.notices, *found.notices], source=table)

    def tiers(self, rows: Rows, facts: Facts) -> SentenceFile | None:
        if (sheet := find_interlinear(_trimmed(rows), self.path, self.options, self.choose)) is None:
            return None
        return SentenceFile(sheet.sentences(), facts | {"layout": str(sheet)}, [], sheet, _trimmed(rows))

    def rows(self, rows: Rows, facts: Facts) -> SentenceFile:
        options, tidy = self.options, _trimmed(rows)
        table: SentenceTable | TokenTable = SentenceTable(tidy(), self.path, options, self.choose, self.segmenter)
        if table.word_column is None:
            if self.choose is None and options.text_column is None and facts["format"] != "columns":
                # Without labels, a header may have only one familiar name.
                top = [row.cells for row in islice((row for row in tidy() if row.cells), TITLE_ROWS)]
                first = [*next(iter(top), []), *next((cells for cells in top if len(cells) > 1), [])]  # below a title
                options = replace(options, text_column=next((n for n in first if plain(n) in WORD_HEADERS), None))
            table = TokenTable(rows(), self.path, options, self.choose)
        columns = {"text_column": table.word_column, "label_column": table.label_column}
        facts = facts | {key: number + 1 for key, number in columns.items() if number is not None}
        if table.group_column is not None:
            facts["group_column"] = Row(0, table.header).cell(table.group_column) or table.group_column + 1
        if self.choose and isinstance(table, SentenceTable) and table.tokenize == "punctuation":
            facts["split_at"] = table.tokenize
        return SentenceFile(table.sentences(), facts, table.notices, table, tidy)


def _trimmed(rows: Rows) -> Rows:
    return lambda: (Row(line, trimmed(cells)) for line, cells in rows())


def _guess_format(file: TextFile, labelled: bool) -> str:
    lines = [line for _, line in islice(file.lines(), _SAMPLE_LINES)]
    filled = [line.strip(" ") for line in lines if line.strip(" \t,;") and not line.startswith(("# ", "#\t"))]
    filled = [line.lstrip() if labelled else line.strip() for line in filled]  # a blank label still has its tab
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
    """Whether lines have equally many fields. Unless `trusts_width`, the last must be a tag in capitals."""
    rows = [line.split() for line in lines]
    widths = Counter(map(len, rows))
    if trusts_width:
        return 10 * max(widths.values(), default=0) >= 9 * len(rows)
    has_one_width = len(widths) == 1 and len(rows) > 1 and len(rows[0]) > 1
    return has_one_width and 2 * sum(row[-1].isupper() and not row[0].isupper() for row in rows) > len(rows)
