"""Language modelling: the next word or character of a text."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, tee
from pathlib import Path
from typing import Literal

import numpy as np

from deeplo.core.errors import InputError, Notice, nothing_in, require_at_least
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, Text, as_string, duplicate_group, nfc
from deeplo.core.labels.whole import String
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.sentences.running_text import split_words
from deeplo.formats.sentences.sentence import Sentence, require_sentence_length
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.tasks.language_modelling.forecast import END, UNKNOWN_ITEM, Forecast, as_forecast
from deeplo.tasks.language_modelling.writing import write_forecasts
from deeplo.tasks.tagging.reading import open_sentences
from deeplo.tasks.tagging.sentences import located

ACCURACY_AT = (1, 3, 10)
_BOUNDARY_MARKS = ("<s>", END)
_NOTABLY_UNKNOWN = 1 / 3
_MORE_RECURRING = (
    "Give more text, or lower task.min_count. If words have no spaces between them, set task.by=character."
)
_NATS_PER_BYTE = math.log(257)  # any byte, or the end of the spelling


@dataclass(frozen=True)
class LanguageModelling(Task):
    """An input is a tuple of items, and is its own label. Each text stands alone.

    The vocabulary is the task's to choose, so that all models of one draw have the same. Perplexity counts every
    item outside it as one unknown item. Bits per character also pay for spelling that item out, byte by byte, so they
    can be compared across vocabularies.
    """

    name = "language_modelling"
    kind = "language_modelling"
    label_type = String()
    primary = "perplexity"
    higher_is_better = False
    score_range = (1.0, math.inf)

    by: Literal["word", "character"] = "word"
    min_count: int = 2
    vocabulary_size: int | None = 10_000

    def __post_init__(self) -> None:
        require_at_least(1, min_count=self.min_count, vocabulary_size=self.vocabulary_size)

    def vocabulary(self, train: Iterable[Example]) -> list[str]:
        """List `END`, and then the commonest items of the training texts, in order of frequency."""
        counts = Counter(item for example in train for item in example.input if item != UNKNOWN_ITEM)
        common = sorted((item for item in counts if counts[item] >= self.min_count), key=lambda i: (-counts[i], i))
        if not common:
            raise InputError(f"No {self.by} of the training text occurs {self.min_count} times. {_MORE_RECURRING}")
        return [END, *common[: self.vocabulary_size]]

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        if self.by == "character":
            items = tuple(nfc(as_string(text)))
        else:
            words = split_words(text) if isinstance(text, str) else text
            items = tuple(nfc(word) for word in words if word not in _BOUNDARY_MARKS)
        return Example(name, duplicate_group(items), items, {} if label is None else {MAIN: items})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        corpus = self.read_unlabelled(path, options, name)
        examples = tuple(replace(example, labels={MAIN: example.input}) for example in corpus.examples)
        notices = self._mostly_unknown(examples, path) if name == "train" else ()
        return Corpus(examples, corpus.facts, (*corpus.notices, *notices))

    def _mostly_unknown(self, train: Sequence[Example], path: Path) -> Iterator[Notice]:
        counts = Counter(item for example in train for item in example.input)
        share = sum(count for count in counts.values() if count < self.min_count) / counts.total()
        if share > _NOTABLY_UNKNOWN:
            message = f"{share:.0%} of this text is too rare for the vocabulary, so perplexity will say little."
            yield Notice(f"{message} {_MORE_RECURRING}", path)

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = open_sentences(path, options, None)
        sentences = [sentence for sentence in file.sentences if {*sentence.words} - {*_BOUNDARY_MARKS}]
        if not sentences:
            raise nothing_in(path, "text")
        examples = tuple(
            located(self._of_sentence(f"{name}:{number}", sentence, text_of(sentence).strip(), path), sentence, name)
            for number, sentence in enumerate(sentences, 1)
        )
        facts = dict(file.facts)
        if self.by == "word" and sentences[0].text is not None:
            # A model keeps this, since a few starts of texts are too little to guess it from.
            is_spaced = all(sentence.words == split_words(text_of(sentence), "spaces") for sentence in sentences)
            facts["tokenize"] = "spaces" if is_spaced else "punctuation"
        return Corpus(examples, facts, tuple(file.notices))

    def _of_sentence(self, name: str, sentence: Sentence, text: str, path: Path) -> Example:
        example = self.example(name, text if self.by == "character" else sentence.words)
        require_sentence_length(len(example.input), path, next(iter(sentence.lines), None))
        return example

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        """Continue each line, which is the start of a text. By character, a space at its end counts."""
        file = open_sentences(source, options, None)
        to_write, to_continue = tee(file.sentences)
        forecasts = predict(self._of_sentence("", sentence, text_of(sentence), source) for sentence in to_continue)
        rows = zip(map(text_of, to_write), map(as_forecast, forecasts), strict=True)
        written = write_forecasts(rows, output, CsvStyle.of(source, file.facts))
        return Annotated({"examples": written}, file.notices)

    def without_model(self, example: Example) -> Prediction | None:
        """An empty input asks how a text may begin."""
        return None

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        return [self._record(example.input, as_forecast(made)) for example, made in zip(gold, predicted, strict=True)]

    def _record(self, items: Sequence[str], made: Forecast) -> Record:
        unknown = list(compress(items, np.isinf(made.ranks)))
        return {
            "items": len(items),
            "ends": 1,
            "characters": len((" " if self.by == "word" else "").join(items)) + 1,
            "nats": -float(made.log_probabilities.sum(dtype=float)),
            "unknown": len(unknown),
            "spelling": _NATS_PER_BYTE * sum(len(item.encode(errors="replace")) + 1 for item in unknown),
            "reciprocal_ranks": float((1 / made.ranks).sum()),
        } | {f"within:{k}": int((made.ranks <= k).sum()) for k in ACCURACY_AT}

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """A text's end is predicted too, but is not ranked. An unknown item is never a hit."""
        items, nats = records.total("items", weights), records.total("nats", weights)
        entropy = ratio(nats, items + records.total("ends", weights))
        bits = (nats + records.total("spelling", weights)) / math.log(2)
        return {
            "perplexity": None if entropy is None else math.exp(min(entropy, 700)),
            "bits_per_character": ratio(bits, records.total("characters", weights)),
            "mean_reciprocal_rank": ratio(records.total("reciprocal_ranks", weights), items),
            **{f"accuracy_at_{k}": ratio(records.total(f"within:{k}", weights), items) for k in ACCURACY_AT},
            "unknown_rate": ratio(records.total("unknown", weights), items),
        }

    def counts(self, examples: Sequence[Example]) -> dict[str, int]:
        return {"examples": len(examples), "tokens": sum(len(example.input) for example in examples)}


def vocabulary_of(task: Task, train: Iterable[Example]) -> list[str]:
    assert isinstance(task, LanguageModelling)
    return task.vocabulary(train)


def text_of(sentence: Sentence) -> str:
    return " ".join(sentence.words) if sentence.text is None else sentence.text
