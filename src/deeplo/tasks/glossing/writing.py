"""Writing a model's glosses, and an annotator's, into the user's file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.core.errors import Notice
from deeplo.core.examples import Example, Prediction
from deeplo.core.labels.glosses import TRANSLATION, Candidate, candidates_of, morphemes_of
from deeplo.core.text import leipzig
from deeplo.formats.documents.view import Entry, Extras, FileView
from deeplo.formats.glossing.files import EXTENSIONS, write_records
from deeplo.formats.glossing.record import InterlinearFile, Record
from deeplo.formats.output import json_line, output_extension, rounded, text_output
from deeplo.formats.tables.table import TABLE_EXTENSIONS, TABLE_FORMATS
from deeplo.formats.tables.table_output import table_output

_LEAST_SHOWN = 0.01
_WORD_COLUMNS = ("sentence", "word", "morphemes", "prediction", "confidence", "other candidates", "translation")


def record_of(example: Example, translation: str = "") -> Record:
    glosses, translation = tuple(map(str, example.label)), example.features.get(TRANSLATION) or translation
    return Record(example.line or 0, tuple(example.input), morphemes_of(example.label), glosses, translation)


def write_predictions(file: InterlinearFile, predictions: Iterable[Prediction], output: Path | None) -> list[Notice]:
    """JSON Lines get the model's own answer for every word. In all other formats, the file's glosses stay."""
    extension = output_extension(output, (*EXTENSIONS, file.path.suffix.lower()), default=".txt")
    pairs = list(zip(file.records, predictions, strict=True))
    if extension == ".jsonl":
        with text_output(output) as stream:
            stream.writelines(json_line(file.fields(record) | _as_json(record, guess)) for record, guess in pairs)
        return []
    words = [candidates_of(prediction) for _, prediction in pairs]
    filled = [_filled(record, [own[0] for own in found]) for record, found in zip(file.records, words, strict=True)]
    changed = {record.line: record for record in filled if record.confidences}
    notices = []
    if not changed and extension not in (".tex", ".html"):
        message = "No gloss was added, and the file's own are kept. For the model's own glosses, write .jsonl."
        notices.append(Notice(message, file.path))
    if file.can_keep(output):
        file.write(output, changed)
        return notices
    if extension in TABLE_EXTENSIONS:
        _write_words(filled, words, output)
    else:
        write_records(filled, output)
    message = "This record is written without its morphemes and glosses. Make its lines align, and write it again."
    return notices + [Notice(message, file.path, record.line) for record in filled if not record.is_aligned]


def _as_json(record: Record, prediction: Prediction) -> dict[str, Any]:
    words = candidates_of(prediction)
    return {
        "input": record.words,
        "translation": record.translation,
        "line": record.line,
        "morphemes": [own[0].morphemes for own in words],
        "prediction": [own[0].gloss for own in words],
        "confidence": rounded(prediction.confidence),
        "token_confidences": [rounded(own[0].probability) for own in words],
        "candidates": [
            [each._replace(probability=rounded(each.probability))._asdict() for each in [own[0], *_others(own)]]
            for own in words
        ],
    }


def _others(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates[1:] if candidate.probability >= _LEAST_SHOWN]


def _filled(record: Record, guesses: Sequence[Candidate]) -> Record:
    """The record with guesses where it has no gloss. It has confidences only if it gained any."""
    if not record.is_aligned:  # it has glosses, though they could not be read
        return record
    morphemes, glosses, confidences = list(record.morphemes), list(record.glosses), list[float | None]()
    for number, guess in enumerate(guesses):
        glosses[number] = _completed(record.glosses[number], guess.gloss)
        is_guess = glosses[number] != record.glosses[number]
        if is_guess and not leipzig.is_known(morphemes[number]):
            morphemes[number] = guess.morphemes
        confidences.append(guess.probability if is_guess else None)
    if all(confidence is None for confidence in confidences):
        return record
    return record._replace(morphemes=tuple(morphemes), glosses=tuple(glosses), confidences=tuple(confidences))


def _completed(gloss: str, guess: str) -> str:
    """The user's gloss, with the guess in place of each morpheme that is marked as unknown."""
    own, guessed = leipzig.split(gloss), leipzig.split(guess)
    if not any(map(leipzig.is_known, own.items)):
        return guess if leipzig.is_known(guess) or not gloss or len(guessed.items) > 1 else gloss
    if len(own.items) != len(guessed.items):
        return gloss
    pairs = zip(own.items, guessed.items, strict=True)
    return leipzig.join(
        [new if leipzig.is_known(new) and not leipzig.is_known(old) else old for old, new in pairs], own.boundaries
    )


def _write_words(
    records: Sequence[Record], words: Sequence[Sequence[Sequence[Candidate]]], output: Path | None
) -> None:
    with table_output(output, _WORD_COLUMNS) as write_row:
        for number, (record, candidates) in enumerate(zip(records, words, strict=True), 1):
            for position, cells in enumerate(zip(record.words, record.morphemes, record.glosses, strict=True)):
                confidence = record.confidences[position] if record.confidences else None
                others = "; ".join(f"{each.gloss} {each.probability:.0%}" for each in _others(candidates[position]))
                about = [None, ""] if confidence is None else [rounded(confidence), others]
                write_row([number, *cells, *about, "" if position else record.translation])


@dataclass(frozen=True)
class InterlinearView(FileView):
    """Lets `accept` write into an interlinear file. The rest of an example is its translation."""

    file: InterlinearFile

    def extras(self) -> dict[int, Extras]:
        return {record.line: Extras([{TRANSLATION: record.translation}]) for record in self.file.records}

    def can_write(self, output: Path) -> bool:
        return self.file.can_keep(output)

    def can_keep(self, output: Path) -> bool:
        is_table = self.file.facts["format"] in TABLE_FORMATS
        return output.suffix.lower() == self.file.path.suffix.lower() if is_table else self.file.can_keep(output)

    def write_entries(self, output: Path, entries: Sequence[Entry], starts_documents: bool) -> None:
        records = [
            record_of(example, str(extras.rows[0].get(TRANSLATION) or "") if extras.rows else "")
            for example, extras, *_ in entries
        ]
        changed = {record.line: record for record in records if record.line}
        self.file.write(output, changed, [record for record in records if not record.line])
