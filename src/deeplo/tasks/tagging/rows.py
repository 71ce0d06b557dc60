"""Predicted tags as edits of the user's own table, or as the rows of a new one."""

import heapq
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deeplo.core.examples import Prediction
from deeplo.formats.documents import Document, Edit, column_document, table_document
from deeplo.formats.documents.document import in_one_cell, typed_cells
from deeplo.formats.output import rounded
from deeplo.formats.sentences.columns import DOCUMENT_START
from deeplo.formats.sentences.interlinear import Interlinear
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.sentences.sentence_table import SentenceTable
from deeplo.formats.sentences.token_table import TokenTable
from deeplo.formats.tables.row import Row, trimmed
from deeplo.formats.tables.table import Table
from deeplo.formats.tables.table_output import Cell
from deeplo.tasks.prediction_rows import ANSWER_COLUMNS, header_edits, unused
from deeplo.tasks.tagging.reading import SentenceFile

Tagged = Iterable[tuple[Sentence, Sequence[str], Prediction]]


def is_sheet(file: SentenceFile) -> bool:
    """Whether someone laid this out, unlike a column file, which programs exchange."""
    has_header = isinstance(file.table, TokenTable) and bool(file.table.header) and file.facts["format"] != "jsonl"
    return has_header or isinstance(file.table, Interlinear)


def document_of(file: SentenceFile, path: Path) -> Document:
    """Return the document that a table of words or sentences was read from.

    Where a column file is padded, or names its columns in a comment, its cells are not where they were read. Then the
    document has only those cells.
    """
    if file.source is not None:
        return table_document(file.source)
    document = column_document(path, str(file.facts["encoding"]))
    written = {row.line: trimmed(row.cells) for row in document.table.rows()}
    if all(row.cells in (written.get(row.line), [DOCUMENT_START]) for row in file.rows()):
        return document
    return Document(Table(path, file.rows, file.facts, []))


def write_into_table(file: SentenceFile, tagged: Tagged, source: Path, output: Path) -> bool:
    """Write the input with the tags beside or below its words. Return False if it has no place for them."""
    if (table := file.table) is None:
        return False
    if not (is_kept := (document := document_of(file, source)).can_keep(output)):
        document = Document(Table(source, file.rows, file.facts, []))
    if isinstance(table, Interlinear):
        document.write_tagged(output, _tiers(table, tagged), 0, range(table.grid.start, sys.maxsize))
        return True
    start = next((row.line for row in file.rows() if table.header and row.cells == table.header), 0)
    width, words = max(document.width(start), len(table.header)), table.word_column or 0
    added: Sequence[str] = ANSWER_COLUMNS
    if isinstance(table, TokenTable) and (table.header or width > 1 or is_kept):
        edits, name = _beside_words(tagged, width), "token"
    elif is_kept and file.facts["format"] == "xlsx":
        edits, name, added = _beside_sentences(tagged, width), "text", ("tokens", *added)
    else:
        return False
    titles = header_edits(document, table.header, width, added, {words: name})
    document.write_tagged(output, heapq.merge(titles, edits, key=lambda edit: edit.line), start, [words])
    return True


def token_rows(file: SentenceFile, tagged: Tagged) -> Iterator[Sequence[Cell]]:
    """Yield a header and a row for each token. A sentence's other cells go into its first row."""
    others: dict[int, str] = {}
    if isinstance(file.table, SentenceTable) and file.facts["format"] != "jsonl":
        header, width = Row(0, file.table.header), max((len(row.cells) for row in file.rows()), default=0)
        others = {n: header.cell(n) or f"column {n + 1}" for n in range(width) if n != file.table.word_column}
    yield ["sentence", "token", *ANSWER_COLUMNS, *others.values()]
    rows = file.rows()
    for number, (sentence, tags, prediction) in enumerate(tagged, 1):
        kept: list[Cell] = []
        if others and sentence.words:
            cells = dict(enumerate(typed_cells(next(row for row in rows if row.line == sentence.lines[0]))))
            kept = [cells.get(column) for column in others]
        for token in zip(sentence.words, tags, _confidences(prediction), strict=True):
            yield [number, *token, *kept]
            kept = [None] * len(others)


def rounded_token_confidences(prediction: Prediction) -> list[float] | None:
    confidences = prediction.token_confidences
    return confidences and [rounded(value) for value in confidences]


def _confidences(prediction: Prediction) -> Sequence[float | None]:
    return rounded_token_confidences(prediction) or [None] * len(prediction.label)


def _beside_words(tagged: Tagged, column: int) -> Iterator[Edit]:
    for sentence, tags, prediction in tagged:
        for line, tag, confidence in zip(sentence.lines, tags, _confidences(prediction), strict=True):
            yield Edit(line, {column: tag, column + 1: confidence})


def _beside_sentences(tagged: Tagged, column: int) -> Iterator[Edit]:
    for sentence, tags, prediction in tagged:
        if sentence.words:
            cells: list[Cell] = [in_one_cell(sentence.words), in_one_cell(tags), rounded(prediction.confidence)]
            yield Edit(sentence.lines[0], dict(enumerate(cells, column)))


def _tiers(sheet: Interlinear, tagged: Tagged) -> Iterator[Edit]:
    """Add a row of tags to each sentence of an interlinear sheet, and one of confidences if rows have names."""
    grid = sheet.grid
    names = [unused(name, sheet.names) for name in ANSWER_COLUMNS]
    for place, (_, tags, prediction) in zip(sheet.places(), tagged, strict=True):
        added: list[Sequence[Cell]] = [tags, _confidences(prediction)]
        for name, values in zip(names, added[: 1 if grid.name_column is None or grid.is_spaced else 2], strict=False):
            cells: dict[int, Cell] = {} if grid.name_column is None else {grid.name_column: name}
            if grid.is_spaced:
                cells[grid.start] = " ".join(tags)
            else:
                cells |= {grid.start + at: value for at, value in zip(place.positions, values, strict=True)}
            yield Edit(place.last_line, cells, is_new=True)
