"""The formats that tagged sentences are written to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deeplo.core.examples import Example, Prediction
from deeplo.formats.output import json_line, one_line, output_extension, rounded, text_output
from deeplo.formats.sentences.conllu import Field, conllu_block
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.sentences.sentence_table import SentenceTable
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.prediction_rows import JsonObjects
from deeplo.tasks.tagging.reading import COLUMN_EXTENSIONS, SentenceFile
from deeplo.tasks.tagging.rows import Tagged, is_sheet, rounded_token_confidences, token_rows, write_into_table

OUTPUT_EXTENSIONS = (".conllu", ".jsonl", ".txt", ".csv", ".xlsx", *COLUMN_EXTENSIONS)


def write_tagged(file: SentenceFile, tagged: Tagged, source: Path, output: Path | None, field: Field) -> None:
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".tsv")
    is_table = extension in (".csv", ".xlsx") or (extension == ".tsv" and is_sheet(file))
    if output is not None and is_table and write_into_table(file, tagged, source, output):
        return
    if extension in (".csv", ".xlsx"):
        with table_output(output, (), CsvStyle.of(source, file.facts)) as write_row:
            for row in token_rows(file, tagged):
                write_row(row)
    else:
        objects = JsonObjects(file.source if isinstance(file.table, SentenceTable) else None)
        with text_output(output) as stream:
            for number, (sentence, tags, prediction) in enumerate(tagged, 1):
                if extension == ".conllu":
                    stream.write(conllu_block(sentence, tags, field, number))
                elif not sentence.words and sentence.text is None:  # an empty line of running text still gets its line
                    continue
                elif extension == ".jsonl":
                    line = {"line": sentence.lines[0] if sentence.lines else None}
                    stream.write(objects.line_with(None, tagged_fields(sentence.words, tags, prediction) | line))
                else:
                    stream.write(_tagged_words(sentence.words, tags, extension))


def tagged_fields(words: Sequence[str], tags: Sequence[str], prediction: Prediction) -> dict[str, Any]:
    return {
        "input": words,
        "prediction": list(tags),
        "confidence": rounded(prediction.confidence),
        "token_confidences": rounded_token_confidences(prediction),
    }


def write_labelled(examples: Sequence[Example], path: Path, field: Field) -> None:
    """Write tagged examples. CoNLL-U and column files also keep the starts of documents."""
    extension = output_extension(path, OUTPUT_EXTENSIONS, default=".tsv")
    if extension in (".csv", ".xlsx"):
        with table_output(path, ["sentence", "token", "label"]) as write_row:
            for number, example in enumerate(examples, 1):
                for word, tag in zip(example.input, example.label, strict=True):
                    write_row([number, word, tag])
        return
    with text_output(path) as stream:
        document = None
        for number, example in enumerate(examples, 1):
            is_new, document = example.document != document, example.document
            if extension == ".jsonl":
                stream.write(json_line({"tokens": example.input, "labels": example.label}))
            elif extension == ".conllu":
                stream.write(
                    "# newdoc\n" * is_new + conllu_block(Sentence(list(example.input)), example.label, field, number)
                )
            else:
                start = "-DOCSTART-\tO\n\n" * (is_new and extension != ".txt")
                stream.write(start + _tagged_words(example.input, example.label, extension))


def _tagged_words(words: Sequence[str], tags: Sequence[str], extension: str) -> str:
    pairs = list(zip(map(one_line, words), tags, strict=True))
    if extension == ".txt":
        return " ".join(f"{word}/{tag}" for word, tag in pairs) + "\n"
    return "".join(f"{word}\t{tag}\n" for word, tag in pairs) + "\n"
