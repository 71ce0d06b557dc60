"""Sentences with predicates: in columns, as CoNLL-2005 and PropBank have them, or as text with [brackets]."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError, Notice, nothing_in
from deeplo.core.read_options import ReadOptions, Tokenize
from deeplo.core.segmentation import Segmenter
from deeplo.formats.sentences.columns import read_rows
from deeplo.formats.sentences.conllu import looks_like_conllu
from deeplo.formats.sentences.running_text import token_offsets
from deeplo.formats.sentences.sentence import require_sentence_length
from deeplo.formats.sentences.token_headers import SENTENCE_HEADERS, WORD_HEADERS
from deeplo.formats.tables.json_lines import looks_like_json
from deeplo.formats.tables.row import TITLE_ROWS, Row, filled_down, plain, trimmed
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import read_table
from deeplo.formats.text_file import TextFile
from deeplo.tasks.srl.cells import HOW_TO_MARK, Block, is_annotation
from deeplo.tasks.srl.columns import Frames, RoleColumns

FORMATS = ("columns", "tsv", "csv", "xlsx", "text")
MARKED = re.compile(r"\[([^\s\[\]](?:[^\[\]\n]*[^\s\[\]])?)\]")
_ROLE_HEADERS = frozenset({"predicate", "predicates", "role", "roles", "srl", "tag", "tags", "label", "labels"})
_NEW_DOCUMENT = ("-DOCSTART-", "#begin document", "#end document")


class FrameFile(NamedTuple):
    sentences: Sequence[Frames]
    facts: dict[str, str | int]
    notices: list[Notice]


def read_frames(path: Path, options: ReadOptions, labelled: bool, segmenter: Segmenter) -> FrameFile:
    given = options.format_among(FORMATS, "semantic roles")
    if is_spreadsheet(path) or (given or path.suffix.lower()[1:]) == "csv":
        table = read_table(path, options)
        rows, facts, notices = [Row(line, trimmed(cells)) for line, cells in table.rows()], table.facts, table.notices
    else:
        file = TextFile(path, options.encoding)
        lines = [line for _, line in file.lines()]
        if given is None and (looks_like_json(file) or looks_like_conllu(lines)):
            raise InputError(f"Semantic roles are not read from JSON or CoNLL-U. {HOW_TO_MARK}", path)
        facts, notices = {"format": "columns", "encoding": file.encoding}, []
        if not labelled and (given == "text" or (given is None and _is_running_text(lines))):
            return FrameFile(
                _read_text(file, segmenter if options.tokenize == "auto" else options.tokenize),
                facts | {"format": "text"},
                notices,
            )
        rows = [Row(line, trimmed(cells)) for line, cells in read_rows(file)]
    header, rows = _split_header(rows)
    if not (blocks := list(_blocks(rows, header))):
        raise nothing_in(path, "sentence")
    columns = RoleColumns(blocks, header, path, options, labelled)
    sentences = [columns.labelled(block) if labelled else columns.unlabelled(block) for block in blocks]
    if (column := columns.group) is not None:  # a sheet may name a document only where it starts
        names = filled_down(block.rows[0].cell(column) for block in blocks)
        sentences = [replace(sentence, group=name) for sentence, name in zip(sentences, names, strict=True)]
        facts = facts | {"group_column": Row(0, header).cell(column) or column + 1}
    return FrameFile(sentences, facts | columns.facts(), [*notices, *columns.notices])


def marked_sentences(text: str, splitting: Tokenize | Segmenter) -> list[tuple[list[str], list[int]]]:
    """Split a text such as `Andy [gave up]` into sentences, each with the positions at which brackets open."""
    offsets = [match.start() - 2 * number for number, match in enumerate(MARKED.finditer(text))]
    sentences = []
    for tokens in token_offsets(MARKED.sub(r"\1", text), splitting):
        words: list[str] = []
        positions = []
        for token in tokens:
            positions += [len(words)] * any(token.start <= offset < token.end for offset in offsets)
            words += token.words
        sentences.append((words, positions))
    return sentences


def _is_running_text(lines: Sequence[str]) -> bool:
    """Whether these lines are text. In columns without tabs, most rows have a role or a placeholder."""
    text, rows = "\n".join(map(str.strip, lines)), [cells for line in lines if (cells := line.split())]
    if "\t" in text or "(V*" in text:
        return False
    return MARKED.search(text) is not None or 2 * sum(any(map(is_annotation, cells[1:])) for cells in rows) < len(rows)


def _read_text(file: TextFile, splitting: Tokenize | Segmenter) -> list[Frames]:
    sentences = []
    for number, line in file.lines():
        for words, positions in marked_sentences(line, splitting):
            require_sentence_length(len(words), file.path, number)
            sentences.append(Frames(words, [number] * len(words), positions))
    if not any(sentence.predicates for sentence in sentences):
        raise InputError("No predicate is marked. Put each in brackets: Andy [gave] John a book.", file.path)
    return sentences


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Return the header, if there is one, and the rows below it. Titles may stand above it."""
    for index, row in enumerate(rows[:TITLE_ROWS]):
        names = [plain(cell) for cell in row.cells]
        if set(names) & set(WORD_HEADERS) and set(names) & _ROLE_HEADERS:
            return row.cells, rows[index + 1 :]
    return [], rows


def _blocks(rows: Sequence[Row], header: Sequence[str]) -> Iterator[Block]:
    """Yield the sentences. One ends at an empty row, or where the number in a column `sentence` changes."""
    numbers = next((column for column, name in enumerate(header) if plain(name) in SENTENCE_HEADERS), None)
    document: int | None = None
    sentence: list[Row] = []
    for row in [*rows, Row(0, [])]:
        is_token = bool(row.cells) and not " ".join(row.cells).startswith(_NEW_DOCUMENT)
        is_next = numbers is not None and sentence and row.cell(numbers) not in ("", sentence[0].cell(numbers))
        if sentence and (is_next or not is_token):
            yield Block(sentence, document)
            sentence = []
        if is_token:
            sentence.append(row)
        elif row.cells:
            document = row.line
