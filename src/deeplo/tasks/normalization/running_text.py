"""Finding the words to normalize in running text, tables and CoNLL-U, and putting their labels in their places."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions, Tokenize
from deeplo.formats.output import output_extension, rounded, text_output
from deeplo.formats.sentences.conllu import Field, conllu_block, read_conllu
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.json_lines import looks_like_json
from deeplo.formats.tables.layout import Layout, find_layout, line_layout
from deeplo.formats.tables.row import Row
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import TABLE_EXTENSIONS
from deeplo.formats.tables.table_output import Cell, table_output
from deeplo.formats.text_file import TextFile
from deeplo.tasks.normalization.marks import WordMarks
from deeplo.tasks.normalization.word_pairs import HEADERS, SAMPLE_LINES, is_conllu, word_table
from deeplo.tasks.prediction_rows import ANSWER_COLUMNS, write_predictions

OUTPUT_EXTENSIONS = (".txt", *TABLE_EXTENSIONS, ".conllu")
_IN_WORDS = "'’-~"
_ADDRESS = re.compile(r"://|\w@\w|^www\.")
_WORDS_IN_RUNNING_TEXT = 4


class Token(NamedTuple):
    """Only words go to the model; punctuation, numbers and addresses stay as they are."""

    text: str
    is_word: bool = True


@dataclass(frozen=True)
class Passage:
    """A line of text, a row of a table or a CoNLL-U sentence, and the tokens of its text in their order."""

    row: Row
    tokens: Sequence[Token]
    conllu: list[str] | None = None


def open_passages(path: Path, options: ReadOptions, marks: WordMarks) -> tuple[Layout, Iterator[Passage]]:
    if is_conllu(path, options):
        file = TextFile(path, options.encoding)
        return line_layout(file, "conllu"), map(_conllu_passage, read_conllu(file, None))
    if options.format == "text" or (options.format is None and _is_running_text(path, options)):
        layout, is_running = line_layout(TextFile(path, options.encoding)), True
    else:
        layout = find_layout(word_table(path, options, labelled=False), options, HEADERS, labelled=False)
        lengths = [len(pair.input.split()) for pair in islice(layout.pairs(), SAMPLE_LINES)]
        is_running = options.tokenize != "auto" or median(lengths or [0]) >= _WORDS_IN_RUNNING_TEXT

    def passage(row: Row) -> Passage:
        text = row.cell(layout.input)
        if is_running or "\n" in text or "\t" in text:
            return Passage(row, list(tokens_of(text, options.tokenize, marks)))
        return Passage(row, [Token(text.strip())] if text.strip() else [])

    return layout, map(passage, layout.rows())


def _conllu_passage(sentence: Sentence) -> Passage:
    row = Row(min(sentence.lines, default=1), [" ".join(sentence.words)])
    return Passage(row, [Token(word) for word in sentence.words], sentence.conllu)


def _is_running_text(path: Path, options: ReadOptions) -> bool:
    """Whether this is prose or verse, not a table. Editions have tabs too, but with more words between them."""
    if is_spreadsheet(path) or path.suffix.lower() in TABLE_EXTENSIONS or options.text_column is not None:
        return False
    file = TextFile(path, options.encoding)
    lines = [line.strip() for _, line in islice(file.lines(), SAMPLE_LINES) if line.strip()]
    rows = sum("\t" in line and line.count(" ") < _WORDS_IN_RUNNING_TEXT - 1 for line in lines)
    would_lose_words = any(" " in line and "\t" not in line for line in lines)
    return not looks_like_json(file) and (2 * rows <= len(lines) or would_lose_words)


def tokens_of(text: str, tokenize: Tokenize, marks: WordMarks) -> Iterator[Token]:
    """Split running text. With `spaces`, all between spaces is a word, for models that know `&` or `etc.`."""
    for piece in text.split():
        if tokenize == "spaces" or piece.isalpha():
            yield Token(piece)
        elif _ADDRESS.search(piece):
            yield Token(piece, is_word=False)
        elif known := marks.known_word(piece):
            before, _, after = piece.partition(known)
            yield from (Token(part, part == known) for part in (before, known, after) if part)
        else:
            for _, run in groupby(piece, lambda letter: _may_be_in_word(letter) or letter in marks.letters):
                parts = re.split(r"(^-+|--+|-$)", "".join(run))
                yield from (Token(part, any(map(_is_letter, part))) for part in parts if part)


def _is_letter(character: str) -> bool:
    """Whether this is a letter. Editions of manuscripts put the letters that Unicode lacks in its private area."""
    return character.isalpha() or unicodedata.category(character) == "Co"


def _may_be_in_word(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LMN" or category in ("Co", "Cf", "Sk") or character in _IN_WORDS


Labelled = Iterable[tuple[Passage, Sequence[Prediction]]]


def write_passages(layout: Layout, labelled: Labelled, output: Path | None, options: ReadOptions) -> None:
    """Write the passages with a prediction for every token. Text that goes into a table gets a row for each."""
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".txt")
    if extension == ".conllu":
        field = Field(options.label_column or "lemma")
        with text_output(output) as stream:
            for number, (passage, predictions) in enumerate(labelled, 1):
                text = " ".join(passage.row.cell(layout.input).split())
                sentence = Sentence([token.text for token in passage.tokens], text=text, conllu=passage.conllu)
                stream.write(
                    conllu_block(sentence, [str(prediction.label) for prediction in predictions], field, number)
                )
    elif extension == ".txt" and layout.table.format == "text":
        with text_output(output) as stream:
            stream.writelines(f"{_in_place(layout, *pair).label}\n" for pair in labelled)
    elif extension in (".txt", ".jsonl") or layout.table.format not in ("text", "conllu"):
        rows = ((passage.row, _in_place(layout, passage, predictions)) for passage, predictions in labelled)
        write_predictions(layout, rows, output)
    else:
        with table_output(output, ["input", *ANSWER_COLUMNS], CsvStyle.of(layout.table.path, layout.facts)) as write:
            for row in _token_rows(labelled):
                write(row)


def _in_place(layout: Layout, passage: Passage, predictions: Sequence[Prediction]) -> Prediction:
    """Replace each token in the passage's text. The confidence is the probability that all are right."""
    text, end, parts = passage.row.cell(layout.input), 0, []
    for token, prediction in zip(passage.tokens, predictions, strict=True):
        start = text.index(token.text, end)
        parts += [text[end:start], str(prediction.label)]
        end = start + len(token.text)
    return Prediction(
        "".join(parts) + text[end:], math.prod((prediction.confidence for prediction in predictions), start=1.0)
    )


def _token_rows(labelled: Labelled) -> Iterator[Sequence[Cell]]:
    """Yield a row for each token. An empty row ends each line, except in a word list."""
    for passage, predictions in labelled:
        for token, prediction in zip(passage.tokens, predictions, strict=True):
            yield token.text, str(prediction.label), rounded(prediction.confidence)
        if len(passage.tokens) != 1:
            yield None, None, None
