"""The formats that tagged sentences are written to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from deeplo.data.examples import Example, Prediction
from deeplo.data.formats.conllu import Field, conllu_block
from deeplo.data.formats.output import json_line, one_line, output_extension, rounded, text_output
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.table_output import table_output
from deeplo.tasks.tagging_files import COLUMN_EXTENSIONS

OUTPUT_EXTENSIONS = (".conllu", ".jsonl", ".txt", ".csv", ".xlsx", *COLUMN_EXTENSIONS)

WriteSentence = Callable[[Sentence, Sequence[str], Prediction], object]


@contextmanager
def sentence_output(output: Path | None, extension: str, field: Field) -> Iterator[WriteSentence]:
    """Yield a function that writes a sentence with its tags."""
    if extension not in (".csv", ".xlsx"):
        with text_output(output) as stream:
            yield lambda sentence, tags, prediction: stream.write(
                _as_text(sentence, tags, prediction, extension, field)
            )
        return
    numbers = count(1)
    with table_output(output, ["sentence", "token", "prediction", "confidence"]) as write_row:

        def write(sentence: Sentence, tags: Sequence[str], prediction: Prediction) -> None:
            number, confidences = next(numbers), rounded_token_confidences(prediction)
            for position, (word, tag) in enumerate(zip(sentence.words, tags, strict=True)):
                write_row([number, word, tag, confidences[position] if confidences else None])

        yield write


def _as_text(sentence: Sentence, tags: Sequence[str], prediction: Prediction, extension: str, field: Field) -> str:
    """`.txt` and `.jsonl` give a line even to an empty sentence."""
    if extension == ".conllu":
        return conllu_block(sentence, tags, field)
    if not sentence.words and sentence.text is None:
        return ""
    if extension == ".jsonl":
        return json_line(
            {
                "input": sentence.words,
                "prediction": tags,
                "confidence": rounded(prediction.confidence),
                "token_confidences": rounded_token_confidences(prediction),
            }
        )
    return _tagged_words(sentence.words, tags, extension)


def write_labelled(examples: Sequence[Example], path: Path, field: Field) -> None:
    """CoNLL-U and column files also keep the starts of documents."""
    extension = output_extension(path, OUTPUT_EXTENSIONS, default=".tsv")
    if extension in (".csv", ".xlsx"):
        with table_output(path, ["sentence", "token", "label"]) as write_row:
            for number, example in enumerate(examples, 1):
                for word, tag in zip(example.input, example.label, strict=True):
                    write_row([number, word, tag])
        return
    with text_output(path) as stream:
        document = None
        for example in examples:
            is_new, document = example.document != document, example.document
            if extension == ".jsonl":
                stream.write(json_line({"tokens": example.input, "labels": example.label}))
            elif extension == ".conllu":
                stream.write("# newdoc\n" * is_new + conllu_block(Sentence(list(example.input)), example.label, field))
            else:
                start = "-DOCSTART-\tO\n\n" * (is_new and extension != ".txt")
                stream.write(start + _tagged_words(example.input, example.label, extension))


def _tagged_words(words: Sequence[str], tags: Sequence[str], extension: str) -> str:
    pairs = list(zip(map(one_line, words), tags, strict=True))
    if extension == ".txt":
        return " ".join(f"{word}/{tag}" for word, tag in pairs) + "\n"
    return "".join(f"{word}\t{tag}\n" for word, tag in pairs) + "\n"


def rounded_token_confidences(prediction: Prediction) -> list[float] | None:
    confidences = prediction.token_confidences
    return confidences and [rounded(value) for value in confidences]
