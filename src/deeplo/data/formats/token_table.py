"""From rows with a token in each to sentences: which column is which, and where sentences end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from pathlib import Path

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.formats.conllu import EMPTY, RANGE_OR_EMPTY_NODE_ID
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Column, Row, named_column, plain, unused_predictions, usual_width
from deeplo.data.formats.sentence import Sentence, require_sentence_length
from deeplo.data.formats.sentence_numbers import counts_up, holds_positions, restarts, sentence_id, sentences_named
from deeplo.data.formats.spreadsheet import is_spreadsheet
from deeplo.data.formats.token_headers import SENTENCE_HEADERS, WORD_HEADERS, find_header

SAMPLE_ROWS = 5000
_DOCUMENT_START = "-DOCSTART-"
IF_INTERLINEAR = "If each sentence runs along a row, set dataset.format=interlinear."

ChooseLabels = Callable[[Sequence[Column], Column | None], Sequence[Column]]
"""Given the other columns and the words' (None while that is unknown), the columns that may hold a task's labels."""


class TokenTable:
    """Finds the columns from the first rows, then yields sentences. Without `choose`, labels are not read."""

    def __init__(self, rows: Iterator[Row], path: Path, options: ReadOptions, choose: ChooseLabels | None) -> None:
        self.path = path
        rows = filterfalse(_is_range_or_empty_node, rows)
        header, sample, self.notices = find_header(list(islice(rows, SAMPLE_ROWS)), options, path)
        self.header = header
        tokens = [row for row in sample if self._is_token(row)]
        self._rows = chain(sample, rows)
        self._width = len(header) or usual_width(row.cells for row in tokens)
        self._columns = [
            Column(n, plain(header[n]) if header else "", [row.cells[n] for row in tokens if len(row.cells) > n])
            for n in range(self._width)
        ]
        self.word_column: int | None = None
        self.label_column: int | None = None
        self._sentence_column = next((c.number for c in self._columns if c.header in SENTENCE_HEADERS), None)
        self._position_column: int | None = None
        self._ids_have_positions = False
        if tokens:
            self._find_columns(options, choose, tokens[0].line)
            self.notices += unused_predictions(header, self.label_column, options, path)
            self._check_sentence_numbers(tokens)
            if all(row.cells for row in sample if tokens[0].line < row.line < tokens[-1].line):
                self._find_numbering()

    def _is_token(self, row: Row) -> bool:
        return bool(row.cells) and not _starts_document(row) and row.cells != self.header

    def _check_sentence_numbers(self, tokens: Sequence[Row]) -> None:
        if self._sentence_column is None:
            return
        ids = [(row.line, sentence_id(row.cell(self._sentence_column))) for row in tokens]
        odd = [(line, cell) for line, cell in ids if cell and not cell.isdecimal()]
        if odd and 2 * len(odd) < sum(cell.isdecimal() for _, cell in ids):
            message = f"{quoted(odd[0][1])} is no sentence number, and starts a sentence. If it should not, correct it."
            self.notices.append(Notice(message, self.path, odd[0][0]))

    def _find_numbering(self) -> None:
        """With no empty rows between sentences, numbers of sentences or of tokens show where they end."""
        free = [c for c in self._columns if c.cells and c.number not in (self.word_column, self.label_column)]
        self._position_column = next((column.number for column in free if restarts(column.cells)), None)
        ids = [c for c in free if c.number < (self.word_column or 0) or counts_up(c.cells)]  # `3sg` is no id
        best = max(ids, key=sentences_named, default=None)
        if self._sentence_column is None and best is not None and sentences_named(best):
            self._sentence_column, self._ids_have_positions = best.number, holds_positions(best)

    def _find_columns(self, options: ReadOptions, choose: ChooseLabels | None, first_line: int) -> None:
        word = named_column(self._columns, "text_column", options.text_column, self.path)
        label = named_column(self._columns, "label_column", options.label_column, self.path) if choose else None
        content = [c for c in self._columns if c.number != self._sentence_column and any(c.cells)]
        if len(content) > (2 if choose else 1):
            content = [column for column in content if not counts_up(column.cells)] or content
        word = word or next((column for name in WORD_HEADERS for column in content if column.header == name), None)
        if word is None:
            others = [column for column in content if column is not label] or self._columns
            labels_come_first = choose and not label and len(others) == 2 and choose(others, None) == others[:1]
            word = others[1 if labels_come_first else 0]
        self.word_column = word.number
        if choose is None:
            return
        candidates = [label] if label else choose([column for column in content if column is not word], word)
        self.label_column = only_candidate(candidates, self.path, first_line).number

    def sentences(self) -> Iterator[Sentence]:
        sentence = Sentence()
        document: int | None = None
        previous = current = ""
        after_gap = False
        for row in self._rows:
            if not self._is_token(row):
                document = row.line if _starts_document(row) else document
                after_gap = True
                continue
            if self._sentence_column is not None:
                named = sentence_id(row.cell(self._sentence_column), self._ids_have_positions)
                previous, current = current, named or current
            is_first = self._position_column is not None and row.cell(self._position_column) == self._first_position()
            # Where sentences are numbered, an empty row inside one does not end it.
            is_numbered = any(map(str.isdigit, current)) and document == sentence.document
            if sentence.words and (current != previous or is_first or (after_gap and not is_numbered)):
                yield sentence
                sentence = Sentence()
            sentence.document, after_gap = document, False
            self._add_token(sentence, row)
        if sentence.words:
            yield sentence

    def _first_position(self) -> str:
        return self._columns[self._position_column or 0].cells[0]

    def _add_token(self, sentence: Sentence, row: Row) -> None:
        assert self.word_column is not None
        line, cells = row
        if not (word := row.cell(self.word_column)):
            raise InputError(
                f"There is no word in column {self.word_column + 1}. Add it, or drop the line.", self.path, line
            )
        sentence.words.append(word)
        sentence.lines.append(line)
        require_sentence_length(len(sentence.words), self.path, sentence.lines[0])
        if self.label_column is None:
            return
        if not (tag := row.cell(self.label_column).strip()):
            advice = "Add it." if is_spreadsheet(self.path) else "Add it, separated as on the other lines."
            message = f"{quoted(word)} has no label in column {self.label_column + 1}. {advice}"
            raise InputError(message, self.path, line)
        if len(cells) > self._width and not self.header:
            advice = "Correct it; where words hold spaces, put tabs between the columns."
            if is_spreadsheet(self.path):
                advice = f"Correct it, or head the columns with `word` and `tag`. {IF_INTERLINEAR}"
            message = f"This line has {len(cells)} columns, and the others have {self._width}. {advice}"
            raise InputError(message, self.path, line)
        sentence.tags.append(tag)


def _starts_document(row: Row) -> bool:
    return row.cell(0).partition(" ")[0] == _DOCUMENT_START


def _is_range_or_empty_node(row: Row) -> bool:
    """A row of CoNLL-U that is no token, in a treebank that was pasted into a table: its lemma and its tag are `_`."""
    return RANGE_OR_EMPTY_NODE_ID.fullmatch(row.cell(0)) is not None and row.cells[2:4] == [EMPTY, EMPTY]


def only_candidate(candidates: Sequence[Column], path: Path, line: int) -> Column:
    if len(candidates) != 1:
        raise InputError(_no_label_column(candidates), path, line)
    return candidates[0]


def _no_label_column(candidates: Iterable[Column]) -> str:
    if choices := "; ".join(f"dataset.label_column={c.number + 1} for {quoted(c.cells[0])}" for c in candidates):
        return f"Several columns could hold the labels. Choose one: {choices}. {IF_INTERLINEAR}"
    return (
        "No column holds labels for this task. Each row needs a word and its label, in two columns; "
        "if the labels are there, name their column with dataset.label_column."
    )
