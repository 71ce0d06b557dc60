"""What all tasks with one tag for each token have in common."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from deeplo.core import limits
from deeplo.core.errors import InputError, Notice, nothing_in
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, Text, duplicate_group, nfc
from deeplo.core.labels.tokens import Tags
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights, accuracies
from deeplo.core.segmentation import Segmented, Segmenter
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.output import output_extension
from deeplo.formats.sentences.conllu import Field, field_named
from deeplo.formats.sentences.sentence import Sentence, require_sentence_length
from deeplo.formats.tables.row import Column
from deeplo.formats.tables.spreadsheet import has_no_value
from deeplo.formats.text_file import TextFile
from deeplo.tasks.labels import case_clashes, require_few_labels
from deeplo.tasks.tagging.reading import COLUMN_EXTENSIONS, LabelPlace, SentenceFile, open_sentences
from deeplo.tasks.tagging.sentences import (
    as_written,
    joined_by_line,
    located,
    require_sentence_breaks,
    split_off_unlabelled,
)
from deeplo.tasks.tagging.writing import OUTPUT_EXTENSIONS, write_labelled, write_tagged


@dataclass(frozen=True)
class Tagging(Task):
    """An input is a tuple of words, and a label is a tuple of as many tags. `unit` is what budgets count.

    The `segmenter` splits running text. It is no setting: `trained_on` learns it from the training file.
    """

    kind = "tagging"
    label_type = Tags()
    conllu_field: ClassVar[str]

    unit: Literal["tokens", "examples"] = "tokens"  # type: ignore[misc]
    segmenter: Segmenter = field(default=Segmenter(), repr=False)

    @abstractmethod
    def choose_columns(self, columns: Sequence[Column], words: Column | None) -> Sequence[Column]:
        """List the columns that may hold this task's tags. While `words` is None, list only those that surely do."""

    @abstractmethod
    def respell_tags(self, sentences: Sequence[Sentence], path: Path, field: Field | None) -> list[Notice]:
        """Rewrite a file's tags as this task spells them, and each missing one as "". `field` is theirs in CoNLL-U."""

    def label_record(self, gold: Sequence[str], predicted: Sequence[str]) -> Counter[str]:
        return self.label_type.label_record(predicted, gold)

    def find_conllu_field(self, file: TextFile) -> Field | None:
        return Field(self.conllu_field)

    def canonical(self, tags: Sequence[str]) -> tuple[str, ...]:
        """Return the tags as models learn them, and as `annotate` writes them."""
        return tuple(tags)

    def describe_tags(self, sentences: Iterable[Sequence[str]]) -> dict[str, str | int]:
        return {}

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        if isinstance(text, str):
            text = [word for token in self.segmenter.tokens(text) for word in token.words]
        words = tuple(map(nfc, text))
        require_sentence_length(len(words), None, None)
        if label is not None and len(label) != len(words):
            raise InputError(f"Example {name} has {len(words)} words and {len(label)} tags. Give each word one tag.")
        labels = {} if label is None else {MAIN: self.canonical([nfc(tag) for tag in label])}
        return Example(name, duplicate_group(words), words, labels)

    def trained_on(self, train: Corpus) -> Self:
        written = train.written or (Segmented(example.input) for example in train.examples)
        return replace(self, segmenter=Segmenter.learn(written))

    def settings(self) -> dict[str, Any]:
        return {"unit": self.unit, "segmenter": self.segmenter.as_json()}

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        segmenter = Segmenter.from_json(settings["segmenter"]) if "segmenter" in settings else self.segmenter
        return super().with_settings({**settings, "segmenter": segmenter})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = open_sentences(path, options, LabelPlace(self.find_conllu_field, self.choose_columns, self.has_spans))
        sentences = [sentence for sentence in file.sentences if sentence.words]
        if not sentences:
            raise nothing_in(path, "sentence")
        if errors := {tag for tag in {tag for sentence in sentences for tag in sentence.tags} if has_no_value(tag)}:
            for sentence in sentences:
                sentence.tags = ["" if tag in errors else tag for tag in sentence.tags]
        notices = [*file.notices, *self.respell_tags(sentences, path, file.field)]
        labelled, unlabelled, about_unlabelled = split_off_unlabelled(sentences, path)
        first_lines: dict[str, int] = {}
        for sentence in labelled:
            for tag, line in zip(sentence.tags, sentence.lines, strict=True):
                first_lines.setdefault(tag, line)
        require_few_labels(len(first_lines), limits.DISTINCT_TAGS, "tags", path)
        require_sentence_breaks(sentences, path)
        return Corpus(
            self._examples(labelled, name, name),
            file.facts | self.describe_tags(sentence.tags for sentence in labelled),
            (*notices, *about_unlabelled, *case_clashes(first_lines, path)),
            self._examples(unlabelled, f"{name}:unlabelled", name),
            as_written(sentences),
        )

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        is_hint = options.format == "interlinear"  # which the labelled files are, while a pool may be running text
        try:
            file = open_sentences(path, replace(options, format=None) if is_hint else options, None, self.segmenter)
        except InputError as error:
            if not (is_hint and error.key == "dataset.format"):
                raise
            file = open_sentences(path, options, None, self.segmenter)
        if not (examples := self._examples((sentence for sentence in file.sentences if sentence.words), name, name)):
            raise nothing_in(path, "sentence")
        return Corpus(examples, file.facts, tuple(file.notices))

    def _examples(self, sentences: Iterable[Sentence], prefix: str, name: str) -> tuple[Example, ...]:
        return tuple(
            located(self.example(f"{prefix}:{number}", sentence.words, tuple(sentence.tags) or None), sentence, name)
            for number, sentence in enumerate(sentences, 1)
        )

    def write(self, examples: Sequence[Example], path: Path) -> None:
        write_labelled(examples, path, Field(self.conllu_field))

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        extension = output_extension(output, OUTPUT_EXTENSIONS, default=".tsv")
        counts: Counter[str] = Counter(examples=0, tokens=0)
        file = open_sentences(source, options, None, self.segmenter)
        place = self._output_field(file, source, options) if extension == ".conllu" else Field(self.conllu_field)
        to_write, to_tag = tee(file.sentences)
        predictions = self.labelled_by(predict, (self.example("", sentence.words) for sentence in to_tag))

        def tagged() -> Iterator[tuple[Sentence, Sequence[str], Prediction]]:
            for sentence, prediction in zip(to_write, predictions, strict=True):
                counts.update(examples=int(bool(sentence.words)), tokens=len(sentence.words))
                yield sentence, self.canonical(prediction.label), prediction

        lines_up = extension == ".txt" or (file.table and extension not in (".conllu", *COLUMN_EXTENSIONS))
        write_tagged(file, joined_by_line(tagged()) if lines_up else tagged(), source, output, place)
        return Annotated(dict(counts), file.notices)

    def _output_field(self, file: SentenceFile, source: Path, options: ReadOptions) -> Field:
        """Return the CoNLL-U field for the tags: the named one, or else where the input has such tags already."""
        if file.facts["format"] != "conllu":
            return Field(options.label_column or self.conllu_field)
        text = TextFile(source, options.encoding)
        if options.label_column is not None:
            return field_named(options.label_column, text)
        return self.find_conllu_field(text) or Field(self.conllu_field)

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
