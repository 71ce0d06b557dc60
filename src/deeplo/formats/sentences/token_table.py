"""From rows with a token in each to sentences: which column is which, and where sentences end."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.read_options import ReadOptions
from deeplo.formats.sentences.columns import DOCUMENT_START, METADATA
from deeplo.formats.sentences.conllu import EMPTY, RANGE_OR_EMPTY_NODE_ID
from deeplo.formats.sentences.sentence import Sentence, require_sentence_length
from deeplo.formats.sentences.sentence_numbers import counts_up, holds_positions, restarts, sentence_id, sentences_named
from deeplo.formats.sentences.token_headers import SENTENCE_HEADERS, WORD_HEADERS, find_groups, find_header
from deeplo.formats.tables.row import (
    Column,
    Row,
    named_column,
    plain,
    require_one_answer,
    trimmed,
    usual_width,
)
from deeplo.formats.tables.spreadsheet import is_spreadsheet

SAMPLE_ROWS = 5000
IF_INTERLINEAR = "If each sentence runs along a row, set dataset.format=interlinear."

ChooseLabels = Callable[[Sequence[Column], Column | None], Sequence[Column]]
"""Given the other columns and the words' (None while that is unknown), the columns that may hold a task's labels."""


class TokenTable:
    """Finds the columns from the first rows, then yields sentences. Without `choose`, labels are not read."""

    def __init__(self, rows: Iterator[Row], path: Path, options: ReadOptions, choose: ChooseLabels | None) -> None:
        self.path = path
        self._has_separators = not is_spreadsheet(path)
        rows = filterfalse(_is_skipped, rows)
        start = list(islice(rows, SAMPLE_ROWS))
        header, sample, self.notices = find_header([Row(line, trimmed(cells)) for line, cells in start], options, path)
        self.header = header
        if choose and not header:
            sample = _without_title(sample)
        self._rows = chain(start[len(start) - len(sample) :], rows)
        tokens = [row for row in sample if self._is_token(row)]
        self._width = len(header) or usual_width([row.cells for row in tokens if row.filled > 1] or [[""]])
        if not header and choose and any(row.filled > 1 for row in tokens):
            self._width = max(self._width, self._width_with_blanks(start, tokens))
        self._columns = [
            Column(n, plain(header[n]) if header else "", [row.cell(n) for row in tokens]) for n in range(self._width)
        ]
        self.word_column: int | None = None
        self.label_column: int | None = None
        self.group_column: int | None = None
        self._sentence_column = next((c.number for c in self._columns if c.header in SENTENCE_HEADERS), None)
        self._position_column: int | None = None
        self._ids_have_positions = False
        if tokens:
            self.group_column, about_groups = find_groups(self._columns, header, options, path, choose is not None)
            self.notices += about_groups
            self._find_columns(options, choose, tokens[0].line)
            require_one_answer(header, self.label_column, options, path)
            self._require_sentence_numbers(tokens)
            if all(row.cells for row in sample if tokens[0].line < row.line < tokens[-1].line):
                self._find_numbering()
            if not (choose or header or options.text_column or self._position_column is not None):
                self._require_even_rows(tokens, options)

    def _width_with_blanks(self, rows: Sequence[Row], tokens: Sequence[Row]) -> int:
        """Return the width of the rows that have a label, for a file in which most labels are still blank."""
        widest = max(len(row.cells) for row in tokens)
        typed = (len(row.cells) for row in rows if self._is_token(Row(row.line, trimmed(row.cells))))
        return widest if self._has_separators and all(width >= widest for width in typed) else 0

    def _is_token(self, row: Row) -> bool:
        return bool(row.cells) and not _starts_document(row) and row.cells != self.header

    def _require_sentence_numbers(self, tokens: Sequence[Row]) -> None:
        if self._sentence_column is None:
            return
        ids = [(row.line, sentence_id(row.cell(self._sentence_column))) for row in tokens]
        odd = [(line, cell) for line, cell in ids if cell and not any(map(str.isdigit, cell))]
        if odd and 2 * len(odd) < sum(cell.isdecimal() for _, cell in ids):
            message = f"{quoted(odd[0][1])} is no sentence number. Give this row the number of its sentence."
            raise InputError(message, self.path, odd[0][0])

    def _require_even_rows(self, tokens: Sequence[Row], options: ReadOptions) -> None:
        """Refuse uneven rows. Without labels or a header, a row could be a word with notes or a sentence."""
        widths = {len(row.cells) for row in tokens}
        if len(widths) > 1 and max(widths) > (self.word_column or 0) + 2 and options.format != "columns":
            message = f"If each row is one word, set dataset.text_column={(self.word_column or 0) + 1}."
            raise InputError(f"Rows differ in length. {IF_INTERLINEAR} {message}", self.path, key="dataset.format")

    def _find_numbering(self) -> None:
        """Find the sentence or token numbers that show where sentences end, in a table without empty rows."""
        taken = (self.word_column, self.label_column, self.group_column, self._sentence_column)
        free = [column for column in self._columns if any(column.cells) and column.number not in taken]
        self._position_column = next((column.number for column in free if restarts(column.cells)), None)
        ids = [c for c in free if c.number < (self.word_column or 0) or counts_up(c.cells)]  # `3sg` is no id
        best = max(ids, key=sentences_named, default=None)
        if self._sentence_column is None and best is not None and sentences_named(best):
            self._sentence_column, self._ids_have_positions = best.number, holds_positions(best)

    def _find_columns(self, options: ReadOptions, choose: ChooseLabels | None, first_line: int) -> None:
        word = named_column(self._columns, "text_column", options.text_column, self.path)
        label = named_column(self._columns, "label_column", options.label_column, self.path) if choose else None
        content = [c for c in self._columns if c.number not in (self._sentence_column, self.group_column)]
        content = [column for column in content if any(column.cells)]
        if len(content) > (2 if choose else 1):
            content = [column for column in content if not counts_up(column.cells)] or content
        word = word or next((column for name in WORD_HEADERS for column in content if column.header == name), None)
        if word is None:
            others = [column for column in content if column is not label] or self._columns
            if len(others) > (1 if label or not choose else 2):
                others = [column for column in others if not _holds_ids(column)] or others
            labels_come_first = choose and not label and len(others) == 2 and choose(others, None) == others[:1]
            word = others[1 if labels_come_first else 0]
            content = [column for column in content if column in others]
        self.word_column = word.number
        if choose is None:
            return
        if word is label:
            message = "dataset.text_column and dataset.label_column name the same column. Change one."
            raise InputError(message, self.path, key="dataset.label_column")
        candidates = [label] if label else choose([column for column in content if column is not word], word)
        self.label_column = only_candidate(candidates, self.path, first_line).number

    def sentences(self) -> Iterator[Sentence]:
        sentence = Sentence()
        document: int | None = None
        previous = current = group = ""
        after_gap = False
        for typed in self._rows:
            if not self._is_token(row := Row(typed.line, trimmed(typed.cells))):
                document = row.line if _starts_document(row) else document
                after_gap = True
                continue
            if self._sentence_column is not None:
                named = sentence_id(row.cell(self._sentence_column), self._ids_have_positions)
                previous, current = current, named or current
            if self.group_column is not None:
                group = row.cell(self.group_column) or group  # a sheet may name a document only where it starts
            is_first = self._position_column is not None and row.cell(self._position_column) == self._first_position()
            # Where sentences are numbered, an empty row inside one does not end it.
            is_numbered = any(map(str.isdigit, current)) and document == sentence.document
            is_new = current != previous or group != sentence.group or is_first
            if sentence.words and (is_new or (after_gap and not is_numbered)):
                yield sentence
                sentence = Sentence()
            sentence.document, sentence.group, after_gap = document, group, False
            self._add_token(sentence, row, len(typed.cells))
        if sentence.words:
            yield sentence

    def _first_position(self) -> str:
        return self._columns[self._position_column or 0].cells[0]

    def _add_token(self, sentence: Sentence, row: Row, typed_cells: int) -> None:
        assert self.word_column is not None
        line, cells = row
        if not (word := row.cell(self.word_column)):
            message = f"There is no word in column {self.word_column + 1}. Add it, or drop the line."
            raise InputError(message, self.path, line)
        sentence.words.append(word)
        sentence.lines.append(line)
        require_sentence_length(len(sentence.words), self.path, sentence.lines[0])
        if self.label_column is None:
            return
        if self._has_separators and typed_cells <= self.label_column:
            message = f"{quoted(word)} has no label in column {self.label_column + 1}."
            raise InputError(f"{message} Add it, separated as on the other lines.", self.path, line)
        if len(cells) > self._width and not self.header:
            advice = "Correct it; where words hold spaces, put tabs between the columns."
            if not self._has_separators:
                advice = "Correct it, or head the columns with `word` and `tag`."
            message = f"This line has {len(cells)} columns, and the others have {self._width}."
            raise InputError(f"{message} {advice} {IF_INTERLINEAR}", self.path, line)
        sentence.tags.append(row.cell(self.label_column).strip())


def _without_title(rows: list[Row]) -> list[Row]:
    """Drop a title, which is a first row of several words in one cell with an empty row below it."""
    is_title = len(rows) > 2 and len(rows[0].cells) == 1 and " " in rows[0].cells[0] and not rows[1].cells
    return rows[2:] if is_title and not _starts_document(rows[0]) else rows


def _starts_document(row: Row) -> bool:
    return row.cell(0).strip().partition(" ")[0] == DOCUMENT_START


def _is_skipped(row: Row) -> bool:
    """Whether the row is a comment, or a pasted treebank's range or empty node, whose lemma and tag are `_`."""
    if METADATA.match(row.cell(0)) or (row.filled == 1 and row.cell(0).strip().startswith("# ")):
        return True
    return RANGE_OR_EMPTY_NODE_ID.fullmatch(row.cell(0)) is not None and row.cells[2:4] == [EMPTY, EMPTY]


def _holds_ids(column: Column) -> bool:
    """Whether every cell has a digit, as the ids of sentences and tokens do, and as words do not."""
    return all(any(map(str.isdigit, cell)) for cell in column.cells if cell) and column.number == 0


def only_candidate(candidates: Sequence[Column], path: Path, line: int) -> Column:
    if len(candidates) == 1:
        return candidates[0]
    choices = "; ".join(
        f"dataset.label_column={column.header or column.number + 1} for {quoted(' '.join(column.cells[:5]).strip())}"
        for column in candidates
    )
    message = f"Several columns could hold the labels. Choose one: {choices}."
    if not candidates:
        message = "No column holds labels for this task. Each row needs a word and its label, in two columns;"
        message += " if the labels are there, name their column with dataset.label_column."
    raise InputError(f"{message} {IF_INTERLINEAR}", path, line, key="dataset.label_column")
