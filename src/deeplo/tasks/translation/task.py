"""A sentence in another language for each sentence, perhaps with a picture of what it describes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from deeplo.core.errors import InputError, nothing_in
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, Text, as_string, duplicate_group, in_named_group
from deeplo.core.images import IMAGE, image_of
from deeplo.core.labels.whole import String
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.core.task import Annotated, Predict, Task
from deeplo.core.text.tokens import normalized, tokenized
from deeplo.formats.tables.table_output import table_output
from deeplo.resources.parallel import SEEN
from deeplo.tasks.labels import skipped_notice
from deeplo.tasks.prediction_rows import write_predictions
from deeplo.tasks.translation.images import images_for
from deeplo.tasks.translation.reading import Segments, open_segments, read_aligned, read_segments
from deeplo.tasks.translation.scores import SacreMetric, bleu, chrf, meteor

_MOST_TOKENS = 1000
_AS_GIVEN = "reference as given"
"""The label that holds the reference as the file has it, where normalising changes it."""


@dataclass(frozen=True)
class Translation(Task):
    """An input and its label are each one normalized string, which models split with `tokenized`.

    Translations are scored against the references as they were given. `Dataset.task_for` settles an `auto` tokenizer.
    """

    name = "translation"
    kind = "translation"
    label_type = String()
    primary = "bleu"
    score_range = (0.0, 100.0)
    libraries = ("sacrebleu", "nltk")

    lowercase: bool = False
    bleu_tokenizer: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto"

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        text = self._cleaned(text)
        labels = {} if label is None else {MAIN: self._cleaned(label)}
        if label is not None and (given := self._cased(" ".join(as_string(label).split()))) != labels[MAIN]:
            labels[_AS_GIVEN] = given
        return Example(name, duplicate_group(text), text, labels)

    def _cased(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def _cleaned(self, text: str | Sequence[str]) -> str:
        return normalized(self._cased(as_string(text)))

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        return self._corpus(read_segments(path, options, labelled=True), options, name, labelled=True)

    def read_aligned(self, paths: Sequence[Path], options: ReadOptions, name: str) -> Corpus:
        return self._corpus(read_aligned(paths, options), options, name, labelled=True)

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        return self._corpus(read_segments(path, options, labelled=False), options, name, labelled=False)

    def _corpus(self, file: Segments, options: ReadOptions, name: str, labelled: bool) -> Corpus:
        """Make a corpus. Aligned files often have pairs with an empty side, which are skipped and reported."""
        every = self._examples(file, options, name, labelled)
        skipped = [example.line for example in every if not (example.input and all(example.labels.values()))]
        examples = tuple(example for example in every if example.input and all(example.labels.values()))
        if not examples:
            raise nothing_in(file.path, "sentence with a translation" if labelled else "text")
        notices = skipped_notice("This pair lacks a side", skipped, file.path) if labelled else []
        return Corpus(examples, file.facts, (*file.notices, *notices))

    def _examples(self, file: Segments, options: ReadOptions, name: str, labelled: bool) -> list[Example]:
        examples = []
        for number, (line, source, target, _, group) in enumerate(file.rows, 1):
            if any(len(side) > _MOST_TOKENS and len(tokenized(side)) > _MOST_TOKENS for side in (source, target)):
                message = f"This is over the limit of {_MOST_TOKENS:,} tokens. Give each sentence a line of its own."
                raise InputError(message, file.path, line)
            example = self.example(f"{name}:{number}", source, target if labelled else None)
            examples.append(in_named_group(replace(example, line=line), group))
        if options.images is None:
            return examples
        pictures = [(row.line, next(iter(row.extras), "")) for row in file.rows]
        images = images_for(options.images, pictures, file.path, name)
        return [
            replace(example, features={IMAGE: image}, document=example.document or picture or None)
            for example, image, (_, picture) in zip(examples, images, pictures, strict=True)
        ]

    def write(self, examples: Sequence[Example], path: Path) -> None:
        names = [image.name if (image := image_of(example)) else None for example in examples]
        width = 3 if any(names) else 2
        with table_output(path, ["source", "target", "image"][:width]) as write_row:
            for example, name in zip(examples, names, strict=True):
                write_row([str(example.input), str(example.label), name][:width])

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        layout = open_segments(source, options, labelled=False)
        rows = list(layout.rows())
        filled = [layout.pair_of(row) for row in rows if row.cells]
        examples = self._examples(Segments(source, filled, {}, ()), options, "input", labelled=False)
        predictions = self.labelled_by(predict, examples)
        labelled = ((row, next(predictions) if row.cells else Prediction("", 1.0)) for row in rows)
        return Annotated({"examples": write_predictions(layout, labelled, output)}, layout.notices)

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        """An example is seen if training has its reference, from whichever source sentence."""
        seen = {example.labels.get(target) for example in train}
        given = _AS_GIVEN if target == MAIN else target
        references = [str(example.labels.get(given, example.labels[target])) for example in gold]
        pairs = [str(prediction.label) for prediction in predicted], references
        counts = bleu(self.bleu_tokenizer).counts(*pairs), chrf().counts(*pairs)
        return [
            {"sentences": 1, "unseen": int(example.labels[target] not in seen and SEEN not in example.features)}
            | {meteor().name: meteor()(translation, reference)}
            | {f"bleu:{number}": count for number, count in enumerate(ngrams)}
            | {f"chrf:{number}": count for number, count in enumerate(characters)}
            for example, translation, reference, ngrams, characters in zip(gold, *pairs, *counts, strict=True)
        ]

    def score(self, records: Records, weights: Weights = None) -> Scores:
        weights = np.ones(len(records)) if weights is None else weights
        sentences = records.total("sentences", weights)
        return {
            "bleu": self.primary_score(records, weights),
            "chrf": _reduced(chrf(), "chrf", records, weights),
            **{name: ratio(records.total(name, weights), sentences) for name in records.names if "meteor" in name},
            "unseen_bleu": self.primary_score(records, weights * records.column("unseen")),
        }

    def primary_score(self, records: Records, weights: Weights) -> float | None:
        return _reduced(bleu(self.bleu_tokenizer), "bleu", records, weights)

    def signatures(self) -> dict[str, str]:
        """Name each metric's variant. sacrebleu cannot tell that its text was put in lower case, so that is added."""
        case = "case:lc" if self.lowercase else "case:mixed"
        metrics = {"bleu": bleu(self.bleu_tokenizer), "chrf": chrf()}
        return {name: metric.signature.replace("case:mixed", case) for name, metric in metrics.items()}


def _reduced(metric: SacreMetric, name: str, records: Records, weights: Weights) -> float | None:
    totals = np.array([records.total(f"{name}:{number}", weights) for number in range(metric.size)])
    return metric.score(totals) if records.total("sentences", weights) else None
