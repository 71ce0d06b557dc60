"""The formats that word pairs are read from and written to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, NoLabelsError, Notice, quoted
from deeplo.core.examples import Example
from deeplo.core.limits import WORD_CHARACTERS
from deeplo.core.read_options import ReadOptions
from deeplo.formats.output import output_extension, text_output
from deeplo.formats.sentences.conllu import EMPTY, Field, conllu_block, looks_like_conllu, read_conllu
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.tables.header import Headers
from deeplo.formats.tables.layout import Layout, Pair, find_layout
from deeplo.formats.tables.row import Row, row_of
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import TABLE_EXTENSIONS, TABLE_FORMATS, Table, read_table
from deeplo.formats.tables.table_output import table_output
from deeplo.formats.text_file import TextFile
from deeplo.tasks.labels import skipped_notice, unlabelled_notice

_OLD = (
    "historical",
    "historic",
    "original",
    "src",
    "old",
    "diplomatic",
    "manuscript",
    "raw",
    "variant",
    "historisch",
    "alt",
)
_NEW = (
    *("modern", "modernized", "modernised", "normalized", "normalised", "normalization", "normalisation", "norm"),
    *("target", "tgt", "new", "standard", "correction", "corrected", "normalisiert", "neu"),
)
_NOUNS = ("", "spelling", "form", "word", "text", "token")
HEADERS = Headers(
    inputs=(
        "input",
        *(name + noun for name in _OLD for noun in _NOUNS),
        *("misspelling", "form", "wordform", "word", "token", "text", "spelling"),
        *("source" + noun for noun in _NOUNS),
    ),
    labels=(
        "label",
        *(name + noun for name in _NEW for noun in _NOUNS),
        *("lemma", "transliteration", "output", "gold", "prediction"),
    ),
    vague=("source",),  # to a historian it is the document
)
FORMATS = (*TABLE_FORMATS, "conllu", "columns", "text")
SAMPLE_LINES = 500


@dataclass(frozen=True)
class PairFile:
    """A file that marks no sentence breaks is one sentence."""

    sentences: list[list[Pair]]
    facts: dict[str, str | int]
    notices: list[Notice]


def read_pairs(path: Path, options: ReadOptions) -> PairFile:
    """Read the pairs. A missing label is empty. A label without a word, which marks an added word, is skipped."""
    file = _conllu_pairs(path, options) if is_conllu(path, options) else _table_pairs(path, options)
    every = [pair for sentence in file.sentences for pair in sentence]
    if not any(pair.input and pair.label for pair in every):
        message = "There is no word with a label in this file. Check it, or name the labels' column with"
        line = every[0].line if every else None
        raise NoLabelsError(f"{message} dataset.label_column.", path, line, key="dataset.label_column")
    sentences = [[_checked(pair, path) for pair in pairs if pair.input] for pairs in file.sentences]
    notices = [*file.notices, *unlabelled_notice([pair.line for pair in every if pair.input and not pair.label], path)]
    notices += skipped_notice(
        "This label has no word", [pair.line for pair in every if pair.label and not pair.input], path
    )
    return PairFile([pairs for pairs in sentences if pairs], file.facts, notices)


def write_pairs(sentences: Sequence[Sequence[Example]], path: Path) -> None:
    """Write the pairs, with an empty row after each sentence unless they are a word list. CoNLL-U gets lemmas."""
    extension = output_extension(path, (*TABLE_EXTENSIONS, ".conllu"), default=".tsv")
    pairs = [[(str(example.input), str(example.label)) for example in sentence] for sentence in sentences]
    if extension == ".conllu":
        with text_output(path) as stream:
            for number, (words, labels) in enumerate((zip(*sentence, strict=True) for sentence in pairs), 1):
                stream.write(conllu_block(Sentence(list(words)), labels, Field("lemma"), number))
        return
    gap = [()] if extension != ".jsonl" and any(len(sentence) > 1 for sentence in pairs) else []
    with table_output(path, ["input", "label"]) as write_row:
        for sentence in pairs:
            for row in (*sentence, *gap):
                write_row(row)


def _checked(pair: Pair, path: Path) -> Pair:
    for side in (pair.input, pair.label):
        if len(side) > WORD_CHARACTERS:
            problem = f"is over the limit of {WORD_CHARACTERS} characters for a word"
        elif "\n" in side or "\t" in side or "\r" in side:
            problem = "holds a tab or a line break"
        else:
            continue
        raise InputError(f"{quoted(side)} {problem}. Give each word a row of its own.", path, pair.line)
    return pair


def is_conllu(path: Path, options: ReadOptions) -> bool:
    if given := options.format_among(FORMATS, "words"):
        return given == "conllu"
    if is_spreadsheet(path):
        return False
    lines = (line for _, line in islice(TextFile(path, options.encoding).lines(), SAMPLE_LINES))
    return path.suffix.lower() == ".conllu" or looks_like_conllu(lines)


def _conllu_pairs(path: Path, options: ReadOptions) -> PairFile:
    file, field = TextFile(path, options.encoding), Field(options.label_column or "lemma")
    sentences = [
        [
            Pair(line, word, "" if label == EMPTY != word else label)
            for line, word, label in zip(sentence.lines, sentence.words, sentence.tags, strict=True)
        ]
        for sentence in read_conllu(file, field)
    ]
    facts: dict[str, str | int] = {"format": "conllu", "encoding": file.encoding, "label_column": field.name}
    return PairFile(sentences, facts, [])


def _table_pairs(path: Path, options: ReadOptions) -> PairFile:
    layout = find_layout(word_table(path, options, labelled=True), options, HEADERS)
    sentences: list[list[Pair]] = [[]]
    for row in layout.rows():
        if row.cells:
            sentences[-1].append(_pair(row, layout))
        elif sentences[-1]:
            sentences.append([])
    return PairFile(sentences, layout.facts, layout.notices)


def _pair(row: Row, layout: Layout) -> Pair:
    path, table_format = layout.table.path, layout.table.format
    if table_format == "columns" and len(row.cells) != layout.width:
        raise InputError(
            f"The other lines have {layout.width} columns, and this has {len(row.cells)}. "
            "Correct it; where words hold spaces, put tabs between the columns.",
            path,
            row.line,
        )
    pair = layout.pair_of(row)
    word, label = (side.strip() or side.strip(" \t\n") for side in (pair.input, pair.label))
    return pair._replace(input=word, label=label)


def word_table(path: Path, options: ReadOptions, labelled: bool) -> Table:
    """Open a table of words. If the file has no other delimiter, spaces separate its columns."""
    is_spaced = options.format in ("columns", "text")
    fits = partial(HEADERS.has_table, options=options, labelled=labelled)
    table = read_table(path, replace(options, format="tsv") if is_spaced else options, fits)
    if table.format != "tsv":
        return table
    file = TextFile(path, options.encoding)
    sample = [line for _, line in islice(file.lines(), SAMPLE_LINES) if line.strip()]
    if (is_spaced or (labelled and not options.format)) and not any("\t" in line for line in sample):
        return Table(path, lambda: _spaced_rows(file), table.facts | {"format": "columns"}, table.notices)
    return table


def _spaced_rows(file: TextFile) -> Iterator[Row]:
    return (row_of(number, re.findall(r"[^ \t]+", line)) for number, line in file.lines())
