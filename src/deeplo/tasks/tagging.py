"""What all tasks with one tag for each token have in common."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from typing import ClassVar, Literal

from deeplo.data import limits
from deeplo.data.errors import InputError, Notice, nothing_in
from deeplo.data.examples import MAIN, Corpus, Example, Prediction, Text, duplicate_group, nfc
from deeplo.data.formats.conllu import COLUMNS, Field
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.output import output_extension
from deeplo.data.formats.row import UNUSED_PREDICTIONS, Column
from deeplo.data.formats.running_text import split_words
from deeplo.data.formats.sentence import Sentence, require_sentence_length
from deeplo.data.formats.text_file import TextFile
from deeplo.data.records import Record, Records, Scores, Weights, accuracies
from deeplo.data.task import Annotated, Predict, Task
from deeplo.tasks.labels import case_clashes, require_few_labels
from deeplo.tasks.tagging_files import LabelPlace, open_sentences
from deeplo.tasks.tagging_output import OUTPUT_EXTENSIONS, write_labelled, write_tagged
from deeplo.tasks.tagging_rows import Tagged

_LONG_SENTENCE = 200


@dataclass(frozen=True)
class Tagging(Task):
    """An input is a tuple of words, and a label is a tuple of as many tags. `unit` is what budgets count."""

    kind = "tagging"
    conllu_field: ClassVar[str]

    unit: Literal["tokens", "examples"] = "tokens"  # type: ignore[misc]

    @abstractmethod
    def choose_columns(self, columns: Sequence[Column], words: Column | None) -> Sequence[Column]:
        """The columns that may hold this task's tags. While `words` is None, only those that surely do."""

    @abstractmethod
    def checked_tags(self, sentence: Sentence, path: Path, is_conllu_column: bool) -> list[str]:
        """The sentence's tags, or an error for the first that this task cannot have."""

    @abstractmethod
    def label_record(self, gold: Sequence[str], predicted: Sequence[str]) -> Counter[str]:
        """The counts `gold:LABEL`, `predicted:LABEL` and `matched:LABEL` for one sentence."""

    def find_conllu_field(self, file: TextFile) -> str:
        return self.conllu_field

    def canonical(self, tags: Sequence[str]) -> tuple[str, ...]:
        """Tags as models learn them, and as `annotate` writes them."""
        return tuple(tags)

    def describe_tags(self, sentences: Iterable[Sequence[str]]) -> dict[str, str | int]:
        return {}

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        words = tuple(map(nfc, split_words(text) if isinstance(text, str) else text))
        require_sentence_length(len(words), None, None)
        if label is not None and len(label) != len(words):
            raise InputError(f"Example {name} has {len(words)} words and {len(label)} tags. Give each word one tag.")
        labels = {} if label is None else {MAIN: self.canonical([nfc(tag) for tag in label])}
        return Example(name, duplicate_group(words), words, labels)

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = open_sentences(path, options, LabelPlace(self.find_conllu_field, self.choose_columns))
        try:
            sentences = [sentence for sentence in file.sentences if sentence.words]
        except InputError as error:  # as where only some sentences had tags before `predict`
            if any(notice.message == UNUSED_PREDICTIONS for notice in file.notices):
                raise InputError(f"{error.message} {UNUSED_PREDICTIONS}", error.file, error.line) from None
            raise
        first_lines: dict[str, int] = {}
        is_conllu_column = file.facts["format"] == "conllu" and file.facts["label_column"] in ("upos", "xpos")
        for sentence in sentences:
            sentence.tags = self.checked_tags(sentence, path, is_conllu_column)
            for tag, line in zip(sentence.tags, sentence.lines, strict=True):
                first_lines.setdefault(tag, line)
        require_few_labels(len(first_lines), limits.DISTINCT_TAGS, "tags", path)
        return Corpus(
            self._examples(sentences, path, name),
            file.facts | self.describe_tags(sentence.tags for sentence in sentences),
            (*file.notices, *case_clashes(first_lines, path), *_unbroken(sentences, path)),
        )

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        is_hint = options.format == "interlinear"  # which the labelled files are, while a pool may be running text
        file = open_sentences(path, replace(options, format=None) if is_hint else options, None)
        if is_hint and file.is_ragged:
            file = open_sentences(path, options, None)
        examples = self._examples((sentence for sentence in file.sentences if sentence.words), path, name)
        return Corpus(examples, file.facts, tuple(file.notices))

    def _examples(self, sentences: Iterable[Sentence], path: Path, name: str) -> tuple[Example, ...]:
        examples = tuple(
            replace(
                self.example(f"{name}:{number}", sentence.words, tuple(sentence.tags) or None),
                document=None if sentence.document is None else f"{name}:document:{sentence.document}",
                line=sentence.lines[0],
            )
            for number, sentence in enumerate(sentences, 1)
        )
        if not examples:
            raise nothing_in(path, "sentence")
        return examples

    def write(self, examples: Sequence[Example], path: Path) -> None:
        write_labelled(examples, path, Field(self.conllu_field))

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        extension = output_extension(output, OUTPUT_EXTENSIONS, default=".tsv")
        # A model remembers its label column, which may be a header or a tier that means nothing in CoNLL-U.
        given = options.label_column
        is_header = isinstance(given, str) and given.partition(":")[0].lower() not in COLUMNS
        field = Field((extension == ".conllu" and not is_header and given) or self.conllu_field)
        counts: Counter[str] = Counter(examples=0, tokens=0)
        file = open_sentences(source, options, None)
        to_write, to_tag = tee(file.sentences)
        predictions = self.labelled_by(predict, (self.example("", sentence.words) for sentence in to_tag))

        def tagged() -> Tagged:
            for sentence, prediction in zip(to_write, predictions, strict=True):
                counts.update(examples=int(bool(sentence.words)), tokens=len(sentence.words))
                yield sentence, self.canonical(prediction.label), prediction

        write_tagged(file, tagged(), source, output, field)
        return Annotated(dict(counts), file.notices)

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        seen = {word for example in train for word in example.input}
        records: list[Record] = []
        for example, prediction in zip(gold, predicted, strict=True):
            tags, guesses = self.canonical(example.labels[target]), self.canonical(prediction.label)
            right = [tag == guess for tag, guess in zip(tags, guesses, strict=True)]
            seen_right = [is_right for word, is_right in zip(example.input, right, strict=True) if word in seen]
            counts = {"tokens": len(right), "right": sum(right), "seen": len(seen_right), "seen_right": sum(seen_right)}
            records.append(counts | self.label_record(tags, guesses))
        return records

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return accuracies(records, "tokens", weights)

    def cost(self, example: Example) -> int:
        return len(example.input) if self.unit == "tokens" else 1

    def cut(self, example: Example, budget: int) -> Example | None:
        if budget <= 0:
            return None
        labels = {target: tags[:budget] for target, tags in example.labels.items()}
        return replace(example, input=example.input[:budget], labels=labels)


def _unbroken(sentences: Sequence[Sentence], path: Path) -> list[Notice]:
    if len(sentences) != 1 or len(sentences[0].words) < _LONG_SENTENCE:
        return []
    message = "All tokens are read as one sentence. Put an empty row after each, or number them in a column `sentence`."
    return [Notice(message, path)]
