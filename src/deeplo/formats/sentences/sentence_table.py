"""Tables with a whole sentence in each row: its words and its tags are lists, or have spaces between them."""

import json
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions, Tokenize
from deeplo.core.segmentation import Segmenter
from deeplo.formats.sentences.running_text import guess_tokenize, split_sentences, split_words
from deeplo.formats.sentences.sentence import Sentence, miscounted, require_sentence_length
from deeplo.formats.sentences.token_headers import (
    LABEL_HEADERS,
    SENTENCE_HEADERS,
    WORD_HEADERS,
    find_groups,
    find_header,
)
from deeplo.formats.sentences.token_table import ChooseLabels, only_candidate
from deeplo.formats.tables.json_lines import python_value
from deeplo.formats.tables.row import TITLE_ROWS, Column, Row, named_column, plain, require_one_answer

_SAMPLE_ROWS = 500
_TEXT_HEADERS = (*WORD_HEADERS, "sentence")
_HOW_SPLIT = {
    "spaces": "Words are split at spaces. Put a space round all that has a tag of its own, or correct the tags.",
    "punctuation": "Words are split at spaces and punctuation, as suits most rows. Give each piece a tag, or type the "
    "spaces yourself and set dataset.tokenize=spaces.",
}


class SentenceTable:
    """Reads a sentence from each row, or has `word_column` None if it cannot. Without `choose`, labels are not read.

    A cell that has tags is split so that they line up with its words, and any other by the `segmenter`.
    """

    def __init__(
        self,
        rows: Iterator[Row],
        path: Path,
        options: ReadOptions,
        choose: ChooseLabels | None,
        segmenter: Segmenter | None = None,
    ) -> None:
        self.path = path
        self._segmenter = segmenter if options.tokenize == "auto" else None
        header, sample, self.notices = find_header(list(islice(rows, _SAMPLE_ROWS)), options, path)
        below_titles = next((n for n, row in enumerate(sample[:TITLE_ROWS]) if len(row.cells) > 1), 0)
        for number in (0, below_titles):
            if not header and sample and set(map(plain, sample[number].cells)) & set(_TEXT_HEADERS):
                header, sample = sample[number].cells, sample[number + 1 :]
        self.header = header
        self._rows = chain(sample, rows)
        filled = [row for row in sample if row.cells]
        columns = [
            Column(n, plain(Row(0, header).cell(n)), [row.cell(n) for row in filled])
            for n in range(max((len(row.cells) for row in filled), default=0))
        ]
        self.word_column: int | None = None
        self.label_column: int | None = None
        self.group_column: int | None = None
        self.tokenize = options.tokenize
        words = _column_of_words(columns, options, path)
        if words is None:
            return
        # With nothing else to end a sentence, even texts without spaces are one each.
        is_unbroken = len(filled) == len(sample) and not SENTENCE_HEADERS.intersection(c.header for c in columns)
        if not (_holds_sentences(words) or (is_unbroken and words.header in ("text", "input"))):
            return
        self.group_column, about_groups = find_groups(columns, header, options, path, choose is not None)
        self.notices += about_groups
        if choose is None:
            self.word_column = words.number
            self.tokenize = guess_tokenize(words.cells) if options.tokenize == "auto" else options.tokenize
            return
        others = [c for c in columns if c is not words and (c.header in LABEL_HEADERS or _lines_up(c, words))]
        if any(map(_holds_sentences, others)) or _list_in(words.cells[0]) is not None:
            self.word_column = words.number
            label = named_column(columns, "label_column", options.label_column, path)
            candidates = [label] if label else choose([c for c in map(_flat, others) if c.cells], _flat(words))
            self.label_column = only_candidate(candidates, path, filled[0].line).number
            require_one_answer(header, self.label_column, options, path)
            tags = columns[self.label_column]
            ways: list[Tokenize] = ["spaces"] if options.tokenize == "spaces" else ["spaces", "punctuation"]
            # One way for the whole file: in a single row, a full stop could make up for a tag too many.
            self.tokenize = max(ways, key=lambda way: _rows_lined_up(tags, words, way))

    def sentences(self) -> Iterator[Sentence]:
        """Yield at least one sentence for every row, even an empty one, so that output can line up with input."""
        for row in self._rows:
            for sentence in self._sentences_in(row):
                sentence.group = "" if self.group_column is None else row.cell(self.group_column)
                yield sentence

    def _sentences_in(self, row: Row) -> list[Sentence]:
        assert self.word_column is not None
        cell = row.cell(self.word_column)
        listed = _list_in(cell)
        tags = [] if self.label_column is None else [tag.strip() for tag in _items(row.cell(self.label_column))]
        if listed is None and self.label_column is None:
            return split_sentences(cell, self._segmenter or self.tokenize, self.path, row.line)
        words = split_words(cell, self.tokenize) if listed is None else listed
        require_sentence_length(len(words), self.path, row.line)
        if not all(words):
            raise InputError("A word in this list is empty. Fill it in.", self.path, row.line)
        if tags and len(tags) != len(words):
            advice = "Give each word one tag." if listed is not None else _HOW_SPLIT[self.tokenize]
            raise InputError(f"{miscounted(words, tags)} {advice}", self.path, row.line)
        tags = tags or [""] * len(words) * (self.label_column is not None)
        return [Sentence(words, [row.line] * len(words), tags, text=cell if listed is None else " ".join(words))]


def _column_of_words(columns: Sequence[Column], options: ReadOptions, path: Path) -> Column | None:
    if columns and options.text_column is not None:
        return named_column(columns, "text_column", options.text_column, path)
    named = (column for name in _TEXT_HEADERS for column in columns if column.header == name)
    lists = (column for column in columns if _list_in(column.cells[0]) is not None)
    with_letters = (column for column in columns if any(map(str.isalpha, "".join(column.cells))))
    with_spaces = (column for column in columns[:2] if _holds_sentences(column) and not column.header)
    return next(chain(named, lists, with_spaces, with_letters), None)


def _holds_sentences(column: Column) -> bool:
    """Whether most cells have a space or a list. Even in Vietnamese, fewer than half of all tokens have a space."""
    cells = [cell for cell in column.cells if cell]
    return 2 * sum(" " in cell or _list_in(cell) is not None for cell in cells) > len(cells)


def _lines_up(column: Column, words: Column) -> bool:
    equal = _rows_lined_up(column, words, "spaces")
    if 2 * len(set(items := _flat(column).cells)) <= len(items):  # tags, since a translation may line up by chance
        equal = max(equal, _rows_lined_up(column, words, "punctuation"))
    return 2 * equal >= sum(map(bool, column.cells)) and _holds_sentences(column)


def _rows_lined_up(tags: Column, words: Column, tokenize: Tokenize) -> int:
    rows = zip(tags.cells, words.cells, strict=True)
    return sum(len(_items(ours)) == len(_items(theirs, tokenize)) for ours, theirs in rows if ours)


def _flat(column: Column) -> Column:
    return Column(column.number, column.header, [item for cell in column.cells for item in _items(cell)])


def _items(cell: str, tokenize: Tokenize = "spaces") -> list[str]:
    listed = _list_in(cell)
    return split_words(cell, tokenize) if listed is None else listed


def _list_in(cell: str) -> list[str] | None:
    """Parse the list in a cell, written as JSON or as Python prints it. Return None if there is none."""
    if not (cell.startswith(('["', "['", "[]")) and cell.endswith("]")):
        return None
    for parse in (json.loads, python_value):
        try:
            with warnings.catch_warnings(action="ignore"):
                items = parse(cell)
            if isinstance(items, list) and all(item is None or isinstance(item, str) for item in items):
                return [(item or "").encode().decode() for item in items]  # half a character fails here
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
