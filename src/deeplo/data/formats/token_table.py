"""From rows with a token in each to sentences: which column is which, and where sentences end."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path

from deeplo.data.errors import InputError, nearest_choices, quoted
from deeplo.data.formats.columns import Row, usual_width
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.sentence import Sentence, require_sentence_length

_SAMPLE_ROWS = 5000
_DOCUMENT_START = "-DOCSTART-"
_WORD_HEADERS = frozenset({"word", "words", "token", "tokens", "form", "text", "wordform"})
_LABEL_HEADERS = frozenset(
    {"tag", "tags", "label", "labels", "pos", "upos", "xpos", "ner", "entity", "nertag", "postag"}
)
_SENTENCE_HEADERS = frozenset({"sentence", "sentenceid", "sent", "sentid", "sentenceno", "sentencenumber"})


@dataclass(frozen=True)
class Column:
    """A sample of a column's cells. `number` counts from 0; `header` is in lower-case letters and digits, or empty."""

    number: int
    header: str
    cells: Sequence[str]


ChooseLabels = Callable[[Sequence[Column], Column | None], Sequence[Column]]
"""Given the other columns and the words' (None while that is unknown), the columns that may hold a task's labels."""


class TokenTable:
    """Finds the columns from the first rows, then yields sentences. Without `choose`, labels are not read."""

    def __init__(self, rows: Iterator[Row], path: Path, options: ReadOptions, choose: ChooseLabels | None) -> None:
        self.path = path
        sample = list(islice(rows, _SAMPLE_ROWS))
        header = _take_header(sample, options)
        tokens = [row.cells for row in sample if row.cells and row.cells[0] != _DOCUMENT_START]
        self._rows = chain(sample, rows)
        self._has_header = bool(header)
        self._width = len(header) or usual_width(tokens)
        self._columns = [
            Column(n, _plain(header[n]) if header else "", [cells[n] for cells in tokens if len(cells) > n])
            for n in range(self._width)
        ]
        self.word_column: int | None = None
        self.label_column: int | None = None
        self._sentence_column: int | None = None
        if tokens:
            self._sentence_column = next((c.number for c in self._columns if c.header in _SENTENCE_HEADERS), None)
            self._find_columns(options, choose, next(row.line for row in sample if row.cells))

    def _find_columns(self, options: ReadOptions, choose: ChooseLabels | None, first_line: int) -> None:
        word = self._named("text_column", options.text_column)
        label = self._named("label_column", options.label_column) if choose else None
        content = [c for c in self._columns if c.number != self._sentence_column and any(c.cells)]
        if len(content) > (2 if choose else 1):
            content = [column for column in content if not _counts_up(column.cells)] or content
        word = word or next((column for column in content if column.header in _WORD_HEADERS), None)
        if word is None:
            others = [column for column in content if column is not label] or self._columns
            labels_come_first = choose and not label and len(others) == 2 and choose(others, None) == others[:1]
            word = others[1 if labels_come_first else 0]
        self.word_column = word.number
        if choose is None:
            return
        candidates = [label] if label else choose([column for column in content if column is not word], word)
        if len(candidates) != 1:
            raise InputError(_no_label_column(candidates), self.path, first_line)
        self.label_column = candidates[0].number

    def _named(self, key: str, name: int | str | None) -> Column | None:
        if name is None:
            return None
        for column in self._columns:
            if name == column.number + 1 or (column.header and _plain(str(name)) == column.header):
                return column
        valid = [column.header or str(column.number + 1) for column in self._columns]
        raise InputError(
            f"dataset.{key}={name} is not one of the columns. {nearest_choices(str(name), valid)}", self.path
        )

    def sentences(self) -> Iterator[Sentence]:
        sentence = Sentence()
        document: int | None = None
        sentence_id = ""
        for line, cells in self._rows:
            is_token = bool(cells) and cells[0] != _DOCUMENT_START
            previous_id = sentence_id
            if self._sentence_column is not None:
                sentence_id = _cell(cells, self._sentence_column) or sentence_id
            if sentence.words and (not is_token or sentence_id != previous_id):
                yield sentence
                sentence = Sentence()
            if is_token:
                sentence.document = document
                self._add_token(sentence, cells, line)
            elif cells:
                document = line
        if sentence.words:
            yield sentence

    def _add_token(self, sentence: Sentence, cells: list[str], line: int) -> None:
        assert self.word_column is not None
        if not (word := _cell(cells, self.word_column)):
            raise InputError(
                f"There is no word in column {self.word_column + 1}. Add it, or drop the line.", self.path, line
            )
        sentence.words.append(word)
        sentence.lines.append(line)
        require_sentence_length(len(sentence.words), self.path, sentence.lines[0])
        if self.label_column is None:
            return
        if not (tag := _cell(cells, self.label_column).strip()):
            raise InputError(
                f"{quoted(word)} has no label in column {self.label_column + 1}. "
                "Add it, separated as on the other lines.",
                self.path,
                line,
            )
        if len(cells) > self._width and not self._has_header:
            raise InputError(
                f"This line has {len(cells)} columns, and the others have {self._width}. "
                "Correct it; where words hold spaces, put tabs between the columns.",
                self.path,
                line,
            )
        sentence.tags.append(tag)


def _take_header(sample: list[Row], options: ReadOptions) -> list[str]:
    """Remove the header row from the sample and return its cells, if there is one."""
    first = next((row for row in sample if row.cells), None)
    if first is None:
        return []
    names = set(map(_plain, first.cells))
    given = {_plain(name) for name in (options.text_column, options.label_column) if isinstance(name, str)}
    # `word<TAB>NOUN` is a token, so one familiar name is not enough.
    if not (names & given or (names & _WORD_HEADERS and names & (_LABEL_HEADERS | _SENTENCE_HEADERS))):
        return []
    sample.remove(first)
    return first.cells


def _no_label_column(candidates: Iterable[Column]) -> str:
    if choices := "; ".join(f"dataset.label_column={c.number + 1} for {quoted(c.cells[0])}" for c in candidates):
        return f"Several columns could hold the labels. Choose one: {choices}."
    return (
        "No column holds labels for this task. Each line needs a word, a tab and its label; "
        "if the labels are there, name their column with dataset.label_column."
    )


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether this is a column of token or sentence numbers."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return all(after <= 1 or after - before in (0, 1) for before, after in pairwise(map(int, cells)))


def _cell(cells: list[str], number: int) -> str:
    return cells[number] if number < len(cells) else ""


def _plain(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.lower())
