"""The formats that tagged and untagged sentences are read from and written to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from deeplo.data.errors import InputError, Notice, nearest_choices
from deeplo.data.examples import Prediction
from deeplo.data.formats.columns import read_rows
from deeplo.data.formats.conllu import Field, conllu_block, looks_like_conllu, read_conllu
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.output import json_line
from deeplo.data.formats.running_text import read_running_text
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.text_file import TextFile
from deeplo.data.formats.token_table import ChooseLabels, TokenTable

FORMATS = ("conllu", "columns", "text")
COLUMN_EXTENSIONS = (".tsv", ".conll", ".iob", ".iob2", ".bio")
OUTPUT_EXTENSIONS = (".conllu", ".jsonl", ".txt", *COLUMN_EXTENSIONS)
_SAMPLE_LINES = 500
_DECIMALS = 6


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
    file = TextFile(path, options.encoding)
    file_format = options.format or _guess_format(file, labelled=labels is not None)
    if file_format not in FORMATS:
        raise InputError(
            f"dataset.format={file_format} is no format of sentences. {nearest_choices(file_format, FORMATS)}"
        )
    facts: dict[str, str | int] = {"format": file_format, "encoding": file.encoding}
    if file_format == "conllu":
        field = None
        if labels is not None:
            field = Field(labels.conllu_field(file) if options.label_column is None else options.label_column)
            facts["label_column"] = field.name
        return SentenceFile(read_conllu(file, field), facts, file.notices)
    if file_format == "columns" or labels is not None:
        table = TokenTable(read_rows(file), path, options, labels.choose_columns if labels else None)
        if table.label_column is not None:
            facts["label_column"] = table.label_column + 1
        return SentenceFile(table.sentences(), facts | {"format": "columns"}, file.notices)
    return SentenceFile(read_running_text(file, options.tokenize), facts, file.notices)


def _guess_format(file: TextFile, labelled: bool) -> str:
    lines = [line for _, line in islice(file.lines(), _SAMPLE_LINES)]
    if file.path.suffix.lower() == ".conllu" or looks_like_conllu(lines):
        return "conllu"
    if labelled or file.path.suffix.lower() in COLUMN_EXTENSIONS or _looks_like_columns(lines):
        return "columns"
    return "text"


def _looks_like_columns(lines: Sequence[str]) -> bool:
    """Columns have a tab on most lines, or equally many fields on each, of which the last is a tag in capitals."""
    filled = [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return True
    rows = [line.split(" ") for line in filled]
    has_one_width = len({len(row) for row in rows}) == 1 and len(rows) > 1 and len(rows[0]) > 1
    return has_one_width and 2 * sum(row[-1].isupper() and not row[0].isupper() for row in rows) > len(rows)


def format_sentence(
    sentence: Sentence, tags: Sequence[str], prediction: Prediction, extension: str, field: Field
) -> str:
    """A tagged sentence in the format that `extension` names. `.txt` and `.jsonl` give a line even to an empty one."""
    if extension == ".conllu":
        return conllu_block(sentence, tags, field)
    if not sentence.words and sentence.text is None:
        return ""
    if extension == ".jsonl":
        confidences = prediction.token_confidences
        return json_line(
            {
                "input": sentence.words,
                "prediction": tags,
                "confidence": float(f"{prediction.confidence:.{_DECIMALS}g}"),
                "token_confidences": confidences and [round(value, _DECIMALS) for value in confidences],
            }
        )
    pairs = list(zip(sentence.words, tags, strict=True))
    if extension == ".txt":
        return " ".join(f"{word}/{tag}" for word, tag in pairs) + "\n"
    return "".join(f"{word}\t{tag}\n" for word, tag in pairs) + "\n"
