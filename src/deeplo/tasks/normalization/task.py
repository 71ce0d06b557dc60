"""A word for each word: spelling normalization, lemmatization and transliteration."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, tee
from pathlib import Path
from typing import Any, Self

from rapidfuzz.distance import Levenshtein

from deeplo.core.errors import Notice, nothing_in
from deeplo.core.examples import (
    MAIN,
    Corpus,
    Example,
    Prediction,
    Text,
    as_string,
    duplicate_group,
    in_named_group,
    nfc,
)
from deeplo.core.labels.whole import String
from deeplo.core.limits import WORD_CHARACTERS
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights, accuracies, ratio
from deeplo.core.sampling import LARGEST_DOCUMENT_SHARE
from deeplo.core.segmentation.stored import from_json, to_json
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.tables.layout import Pair
from deeplo.tasks.normalization.marks import WordMarks
from deeplo.tasks.normalization.running_text import Token, open_passages, write_passages
from deeplo.tasks.normalization.word_pairs import read_pairs, write_pairs


@dataclass(frozen=True)
class Normalization(Task):
    """An input and its label are each one string.

    A word recurs in any real text, so pairs are grouped by where they stand, never by their spelling.
    """

    name = "normalization"
    kind = "transduction"
    label_type = String()
    primary = "accuracy"

    marks: WordMarks = field(default=WordMarks(), repr=False)
    """This is no setting: `trained_on` learns it from the training file."""

    def trained_on(self, train: Corpus) -> Self:
        return replace(self, marks=WordMarks.learn(str(example.input) for example in train.examples))

    def settings(self) -> dict[str, Any]:
        return to_json(self.marks)

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        return replace(self, marks=from_json(WordMarks, {**to_json(WordMarks()), **settings}))

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        return Example(name, name, _one_string(text), {} if label is None else {MAIN: _one_string(label)})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = read_pairs(path, options)
        every = _examples(file.sentences, name)
        labelled = tuple(example for example in every if example.labels)
        unlabelled = tuple(example for example in every if not example.labels)
        return Corpus(labelled, file.facts, tuple(file.notices), unlabelled)

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        layout, passages = open_passages(path, options, self.marks)
        lines = [
            [
                Pair(passage.row.line, token.text, "", group=layout.group_of(passage.row))
                for token in passage.tokens
                if _is_readable(token)
            ]
            for passage in passages
        ]
        if not any(lines):
            raise nothing_in(path, "word")
        return Corpus(_examples([line for line in lines if line], name), layout.facts, tuple(layout.notices))

    def write(self, examples: Sequence[Example], path: Path) -> None:
        write_pairs([list(sentence) for _, sentence in groupby(examples, lambda example: example.group)], path)

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        layout, passages = open_passages(source, options, self.marks)
        to_write, to_label = tee(passages)
        words = (
            self.example("", token.text) for passage in to_label for token in passage.tokens if _is_readable(token)
        )
        predictions = iter(predict(words))
        counts: Counter[str] = Counter(examples=0)
        too_long: list[int] = []

        def label(token: Token, line: int) -> Prediction:
            if not _is_readable(token):
                too_long.extend([line] * token.is_word)
                return Prediction(token.text, 0.0 if token.is_word else 1.0)
            counts["examples"] += 1
            prediction = next(predictions)
            is_untouched = prediction.label in ("", _one_string(token.text))
            return replace(prediction, label=token.text) if is_untouched else prediction

        labelled = ((passage, [label(token, passage.row.line) for token in passage.tokens]) for passage in to_write)
        write_passages(layout, labelled, output, options)
        message = f"Words of over {WORD_CHARACTERS} characters are left as they are. If they are several, add spaces."
        return Annotated(dict(counts), [*layout.notices, *(Notice(message, source, line) for line in too_long[:1])])

    def without_model(self, example: Example) -> Prediction | None:
        return (
            Prediction(example.input, 0.0) if len(example.input) > WORD_CHARACTERS else super().without_model(example)
        )

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        seen = {example.input for example in train}
        records: list[Record] = []
        for example, prediction in zip(gold, predicted, strict=True):
            label = example.labels[target]
            edits = Levenshtein.distance(label, nfc(str(prediction.label)))
            is_right, is_seen = int(edits == 0), int(example.input in seen)
            words = {"words": 1, "right": is_right, "seen": is_seen, "seen_right": is_seen * is_right}
            records.append(words | {"edits": edits, "characters": len(label)})
        return records

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """`cer`, the character error rate, is the edits that would correct the predictions per gold character."""
        cer = ratio(records.total("edits", weights), records.total("characters", weights))
        return accuracies(records, "words", weights) | {"cer": cer}


def _examples(sentences: Sequence[Sequence[Pair]], name: str) -> tuple[Example, ...]:
    """Group the pairs by sentence, unless the sentences are so few and long that splits would be uneven."""
    sizes = list(map(len, sentences))
    by_sentence = max(sizes) <= LARGEST_DOCUMENT_SHARE * sum(sizes)
    source = duplicate_group(tuple(pair.input for pairs in sentences for pair in pairs))  # the same text, in any role
    examples: list[Example] = []
    for number, pairs in enumerate(sentences, 1):
        for line, word, label, _, named_group in pairs:
            position = len(examples) + 1
            group = f"{source}:sentence:{number}" if by_sentence else f"{source}:{position}"
            example = Example(f"{name}:{position}", group, nfc(word), {MAIN: nfc(label)} if label else {}, line=line)
            examples.append(in_named_group(example, named_group))
    return tuple(examples)


def _is_readable(token: Token) -> bool:
    return token.is_word and len(token.text) <= WORD_CHARACTERS


def _one_string(text: str | Sequence[str]) -> str:
    return nfc(as_string(text)).strip(" ")
