"""The formats that semantic roles are written to. All but JSON Lines can be read back."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from deeplo.core.examples import Prediction
from deeplo.core.spans import to_bio
from deeplo.formats.output import json_line, one_line, output_extension, text_output
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.srl.cells import NO_PREDICATE, VERB
from deeplo.tasks.srl.columns import Frames
from deeplo.tasks.tagging.reading import COLUMN_EXTENSIONS
from deeplo.tasks.tagging.writing import tagged_fields

_EXTENSIONS = (".jsonl", ".csv", ".xlsx", ".txt", *COLUMN_EXTENSIONS)

Labelled = tuple[Frames, Sequence[Prediction]]
"""A sentence, and a prediction for each of its predicates."""


def write_roles(sentences: Iterable[Labelled], output: Path | None, style: CsvStyle) -> None:
    extension = output_extension(output, _EXTENSIONS, default=".tsv")
    if extension in (".csv", ".xlsx"):
        with table_output(output, ["word", "predicate", "roles"], style) as write_row:
            for row in _rows(sentences):
                write_row(row)
        return
    lines = _json_lines(sentences) if extension == ".jsonl" else ("\t".join(row) + "\n" for row in _rows(sentences))
    with text_output(output) as stream:
        stream.writelines(lines)


def _rows(sentences: Iterable[Labelled]) -> Iterator[list[str]]:
    for sentence, predictions in sentences:
        columns = [
            to_bio([*prediction.label[:at], f"S-{VERB}", *prediction.label[at + 1 :]])
            for at, prediction in zip(sentence.predicates, predictions, strict=True)
        ]
        for position, word in enumerate(map(one_line, sentence.words)):
            yield [
                word,
                word if position in sentence.predicates else NO_PREDICATE,
                *(tags[position] for tags in columns),
            ]
        yield []


def _json_lines(sentences: Iterable[Labelled]) -> Iterator[str]:
    for sentence, predictions in sentences:
        for position, prediction in zip(sentence.predicates, predictions, strict=True):
            fields = tagged_fields(sentence.words, to_bio(prediction.label), prediction)
            yield json_line(fields | {"predicate": position})
