"""The task of annotating a whole treebank."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from deeplo.core import limits
from deeplo.core.errors import InputError, NoLabelsError, Notice, nothing_in, require
from deeplo.core.examples import MAIN, Corpus, Example, Label, Prediction, duplicate_group, nfc
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.layers import layered
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights
from deeplo.core.segmentation import Segmented, Segmenter
from deeplo.core.task import Annotated, Predict, Task
from deeplo.core.universal import UNIVERSAL_RELATIONS, UNIVERSAL_TAGS
from deeplo.formats.output import json_line, output_extension, rounded, text_output
from deeplo.formats.sentences.conllu_layers import layers_of, lines_of, with_layers, without_blank_layers
from deeplo.formats.sentences.sentence import Sentence
from deeplo.tasks.tagging.reading import open_sentences
from deeplo.tasks.tagging.sentences import as_written, located
from deeplo.tasks.treebank.layers import LAYERS, with_empty_features, with_given

_CHOSEN_TOGETHER = {("upos", "xpos", "feats"): ("upos", "feats"), ("lemma",): ("lemmas",), ("tree",): ("las",)}


@dataclass(frozen=True)
class Treebank(Task):
    """An input is a tuple of words. A label has those of the `LAYERS` in which some word has a value.

    The metrics are those of the CoNLL 2018 shared task on the gold words. `overall` is the mean of `upos`, `feats`,
    `lemmas` and `las`, as far as the scored sentences have those layers.
    """

    name = "treebank"
    kind = "treebank"
    label_type = LAYERS
    primary = "overall"

    unit: Literal["tokens", "examples"] = "tokens"  # type: ignore[misc]
    segmenter: Segmenter = field(default=Segmenter(), repr=False)

    def example(self, name: str, text: str | Sequence[str], label: Label = None) -> Example:
        if isinstance(text, str):
            text = [word for token in self.segmenter.tokens(text) for word in token.words]
        words = tuple(map(nfc, text))
        if len(words) > limits.TREE_WORDS:
            message = f"This sentence has {len(words):,} words, and the limit for a tree is {limits.TREE_WORDS:,}."
            raise InputError(f"{message} Split it. In running text, a new line starts a new sentence.")
        for layer, parts in (label or {}).items():
            require(layer in LAYERS.types, f"Example {name} has a layer {layer}. Use: {', '.join(LAYERS.types)}.")
            require(len(parts) == len(words), f"Example {name} needs one {layer} for each of its {len(words)} words.")
        labels = {} if label is None else {MAIN: without_blank_layers(label)}
        return Example(name, duplicate_group(words), words, labels)

    def _example_of(self, name: str, sentence: Sentence, path: Path, label: Label = None) -> Example:
        try:
            return self.example(name, sentence.words, label)
        except InputError as error:
            raise InputError(error.message, path, sentence.lines[0]) from None

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = open_sentences(path, options, None)
        if file.facts["format"] != "conllu":
            message = "task=treebank learns from CoNLL-U, with ten columns. For a file of words and tags, use task=pos."
            raise InputError(message, path, key="task")
        if not (sentences := [sentence for sentence in file.sentences if sentence.words]):
            raise nothing_in(path, "sentence")
        labelled: list[Example] = []
        unlabelled: list[Example] = []
        for sentence in sentences:
            label = layers_of(sentence, path)
            own, prefix = (labelled, name) if label else (unlabelled, f"{name}:unlabelled")
            example = self._example_of(f"{prefix}:{len(own) + 1}", sentence, path, label or None)
            own.append(located(example, sentence, name))
        if not labelled:
            raise NoLabelsError("No word has a lemma, a tag, features or a head. Annotate some sentences.", path)
        message = f"Sentences without annotation, which are read as unlabelled text: {len(unlabelled):,}."
        notices = tuple(Notice(message, path, example.line) for example in unlabelled[:1])
        counts = Counter(layer for example in labelled for layer in example.label)
        facts = file.facts | {"layers": ", ".join(f"{layer} ({counts[layer]:,})" for layer in counts)}
        return Corpus(tuple(labelled), facts, notices, tuple(unlabelled), as_written(sentences))

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = open_sentences(path, options, None, self.segmenter)
        sentences = enumerate((sentence for sentence in file.sentences if sentence.words), 1)
        examples = tuple(located(self._example_of(f"{name}:{n}", each, path), each, name) for n, each in sentences)
        if not examples:
            raise nothing_in(path, "sentence")
        return Corpus(examples, file.facts, tuple(file.notices))

    def write(self, examples: Sequence[Example], path: Path) -> None:
        output_extension(path, (".conllu",), default=".conllu")
        with text_output(path) as stream:
            document = None
            for number, example in enumerate(examples, 1):
                is_new, document = example.document != document, example.document
                lines = with_layers(lines_of(Sentence(list(example.input)), number), example.label)
                stream.write("# newdoc\n" * is_new + "\n".join(lines) + "\n\n")

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        """Fill the blank cells of CoNLL-U, given the others. Any other input becomes new CoNLL-U."""
        extension = output_extension(output, (".conllu", ".jsonl"), default=".conllu")
        file = open_sentences(source, options, None, self.segmenter)
        to_write, to_label = tee(sentence for sentence in file.sentences if sentence.words or sentence.conllu)
        examples = (with_given(self._example_of("", each, source), layers_of(each, source)) for each in to_label)
        counts: Counter[str] = Counter(examples=0, tokens=0)
        with text_output(output) as stream:
            for sentence, prediction in zip(to_write, self.labelled_by(predict, examples), strict=True):
                counts.update(examples=int(bool(sentence.words)), tokens=len(sentence.words))
                if extension == ".conllu":
                    lines = with_layers(lines_of(sentence, counts["examples"]), prediction.label, only_blanks=True)
                    stream.write("\n".join(lines) + "\n\n")
                elif sentence.words:
                    fields = {"input": sentence.words, "prediction": LAYERS.to_json(prediction.label)}
                    fields |= {"confidence": rounded(prediction.confidence), "line": sentence.lines[0]}
                    stream.write(json_line(fields))
        return Annotated(dict(counts), file.notices)

    def without_model(self, example: Example) -> Prediction | None:
        return None if example.input else layered({})

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        labels = with_empty_features([example.labels[target] for example in gold])
        return [LAYERS.record(prediction.label, label) for prediction, label in zip(predicted, labels, strict=True)]

    def score(self, records: Records, weights: Weights = None) -> Scores:
        own = LAYERS.score(records, weights)
        scores = {"upos": own["upos_accuracy"], "feats": own["feats_accuracy"], "lemmas": own["lemma_accuracy"]}
        scores |= {"las": own["tree_las"]}
        others = {"uas": own["tree_uas"], "xpos": own["xpos_accuracy"]}
        known = list(_known(scores)) or list(_known(others))
        return {"overall": fmean(known) if known else None} | scores | others

    def best_by_layer(self, scores: Sequence[Scores]) -> LabelType | None:
        """Tags and features come from one model, so that they agree."""
        sources: dict[str, int] = {}
        for layers, metrics in _CHOSEN_TOGETHER.items():
            totals = [sum(own[metric] or 0 for metric in metrics) for own in scores]
            sources |= dict.fromkeys(layers, totals.index(max(totals))) if any(totals) else {}
        return replace(LAYERS, sources=sources) if len(set(sources.values())) > 1 else None

    def label_choices(self, names: Iterable[str]) -> list[str]:
        """A few sentences show only some of the universal tags and relations, so all of them are allowed."""
        universal = [*(f"upos/{tag}" for tag in UNIVERSAL_TAGS), *(f"tree/{name}" for name in UNIVERSAL_RELATIONS)]
        return sorted({*names, *universal})

    def trained_on(self, train: Corpus) -> Self:
        written = train.written or (Segmented(example.input) for example in train.examples)
        return replace(self, segmenter=Segmenter.learn(written))

    def settings(self) -> dict[str, Any]:
        return {"unit": self.unit, "segmenter": self.segmenter.as_json()}

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        return super().with_settings({**settings, "segmenter": Segmenter.from_json(settings["segmenter"])})

    def cost(self, example: Example) -> int:
        return len(example.input) if self.unit == "tokens" else 1


def _known(scores: Scores) -> Iterator[float]:
    return (score for score in scores.values() if score is not None)
