"""Semantic role labelling: who did what to whom, for a given predicate."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import (
    MAIN,
    TOKEN_FEATURES,
    Corpus,
    Example,
    Prediction,
    Text,
    duplicate_group,
    in_named_group,
    nfc,
)
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records, Scores, Weights, ratio
from deeplo.core.spans import Span, bio_tags, spans_of
from deeplo.core.task import Annotated, Predict
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.tasks.labels import case_clashes
from deeplo.tasks.srl.cells import VERB, VERB_SPANS
from deeplo.tasks.srl.columns import Frames
from deeplo.tasks.srl.reading import MARKED, FrameFile, marked_sentences, read_frames
from deeplo.tasks.srl.token_features import PredicateFeatures
from deeplo.tasks.srl.writing import write_roles
from deeplo.tasks.tagging.ner import NamedEntities

ERRORS = ("missed", "spurious", "boundary", "role")


class SemanticRoles(NamedEntities):
    """An example is a sentence with one predicate as its focus. That is given, so as in CoNLL-2005 V is not scored."""

    name = "srl"
    has_focus = True

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        """Make an example whose predicate is the word in [brackets], or the one that is tagged V."""
        if isinstance(text, str):
            words: list[str] = []
            positions: list[int] = []
            for more, marks in marked_sentences(text, self.segmenter):
                words, positions = words + more, positions + [len(words) + mark for mark in marks]
        else:
            positions = [position for position, word in enumerate(text) if MARKED.fullmatch(word)]
            words = [word[1:-1] if position in positions else word for position, word in enumerate(text)]
        example = super().example(name, words, label)
        spans = [] if label is None else spans_of(example.label)
        if len(positions := positions or [span.start for span in spans if span.type == VERB]) > 1:
            raise InputError(f"Example {name} has {len(positions)} predicates. Give it once for each, marking one.")
        labels = {} if label is None else {MAIN: _role_tags(spans, len(words))}
        return _focused(replace(example, labels=labels), positions[0]) if positions else example

    def without_model(self, example: Example) -> Prediction | None:
        if example.input and example.focus is None:
            shown = quoted(" ".join(example.input))
            raise InputError(f"{shown} has no predicate. Put it in brackets: Andy [gave] John a book.")
        return super().without_model(example)

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        file = read_frames(path, options, True, self.segmenter)
        first_lines: dict[str, int] = {}
        for sentence in file.sentences:
            for span in (span for spans in sentence.roles for span in spans):
                first_lines.setdefault(span.type, sentence.lines[span.start])
        corpus = _corpus(file._replace(notices=[*file.notices, *case_clashes(first_lines, path)]), path, name)
        labelled = tuple(example for example in corpus.examples if example.labels)
        unlabelled = tuple(example for example in corpus.examples if not example.labels)
        if not labelled:
            raise InputError("No predicate in this file has its roles yet. Label some.", path)
        message = f"Predicates without a column of roles, which are read as unlabelled text: {len(unlabelled):,}."
        notices = [Notice(message, path, unlabelled[0].line)] if unlabelled else []
        return Corpus(labelled, corpus.facts, (*corpus.notices, *notices), unlabelled)

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        corpus = _corpus(read_frames(path, options, False, self.segmenter), path, name)
        return replace(corpus, examples=tuple(example.unlabelled() for example in corpus.examples))

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        file = read_frames(source, options, False, self.segmenter)
        examples = [example.unlabelled() for example in frame_examples(file.sentences, "")]
        predictions = iter(predict(examples))
        labelled = ((sentence, list(islice(predictions, len(sentence.predicates)))) for sentence in file.sentences)
        write_roles(labelled, output, CsvStyle.of(source, file.facts))
        return Annotated(self.counts(examples), [*file.notices, *_without_predicate(file.sentences, source)])

    def counts(self, examples: Sequence[Example]) -> dict[str, int]:
        return {"examples": len(examples), "predicates": len(examples)} | super().counts(examples)

    def label_record(self, gold: Sequence[str], predicted: Sequence[str]) -> Counter[str]:
        return super().label_record(gold, predicted) + span_errors(spans_of(gold), spans_of(predicted))

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """Each kind of error is given as its share of all errors."""
        errors = {f"{kind}_errors": records.total(kind, weights) for kind in ERRORS}
        shares = {name: ratio(count, sum(errors.values())) for name, count in errors.items()}
        return super().score(records, weights) | shares

    def cut(self, example: Example, budget: int) -> Example | None:
        start = super().cut(example, budget)
        if start is None or example.focus is None or example.focus >= len(start.input):
            return None
        return _focused(start, example.focus)


def span_errors(gold: Sequence[Span], predicted: Sequence[Span]) -> Counter[str]:
    """Pair off wrong spans (Ikhwantri et al. 2018, section 5). Each is in one error.

    The right words with another label are a `role` error, and overlapping words with the right label a `boundary`
    error. Any other gold span is `missed`, and any other predicted one `spurious`.
    """
    wrong = [span for span in predicted if span not in gold]
    errors: Counter[str] = Counter()
    for span in (span for span in gold if span not in predicted):
        pairs = [("role", guess) for guess in wrong if (guess.start, guess.end) == (span.start, span.end)] + [
            ("boundary", guess)
            for guess in wrong
            if guess.type == span.type and guess.start < span.end and span.start < guess.end
        ]
        errors[pairs[0][0] if pairs else "missed"] += 1
        if pairs:
            wrong.remove(pairs[0][1])
    return errors + Counter(spurious=len(wrong))


def frame_examples(sentences: Iterable[Frames], name: str) -> Iterator[Example]:
    """Yield an example for each predicate. Its id ends in the numbers of the sentence and of that word."""
    for number, sentence in enumerate(sentences, 1):
        words = tuple(map(nfc, sentence.words))
        group = duplicate_group(words)
        layers = {layer: bio_tags(spans, len(words)) for layer, spans in sentence.layers.items()}
        document = None if sentence.document is None else f"{name}:document:{sentence.document}"
        for index, at in enumerate(sentence.predicates):
            labels = layers | {MAIN: _role_tags(sentence.roles[index], len(words))} if sentence.roles else {}
            example = Example(f"{name}:{number}.{at + 1}", group, words, labels, {}, document, sentence.lines[at])
            yield _focused(in_named_group(example, sentence.group), at)


def _role_tags(spans: Iterable[Span], length: int) -> tuple[str, ...]:
    return bio_tags((span._replace(type=nfc(span.type)) for span in spans if span.type not in VERB_SPANS), length)


def _focused(example: Example, position: int) -> Example:
    return replace(example, focus=position, features={TOKEN_FEATURES: PredicateFeatures(example.input, position)})


def _corpus(file: FrameFile, path: Path, name: str) -> Corpus:
    if not (examples := tuple(frame_examples(file.sentences, name))):
        raise InputError("No sentence in this file has a predicate. Check that it is the right one.", path)
    return Corpus(examples, file.facts, (*file.notices, *_without_predicate(file.sentences, path)))


def _without_predicate(sentences: Sequence[Frames], path: Path) -> list[Notice]:
    lines = [sentence.lines[0] for sentence in sentences if not sentence.predicates]
    message = f"No predicate is marked in {len(lines):,} of {len(sentences):,} sentences, so they get no roles."
    return [Notice(message, path, lines[0])] if lines else []
