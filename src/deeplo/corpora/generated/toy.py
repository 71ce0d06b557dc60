"""Generated data, for tests and for trying things offline. Scores on it say nothing about real languages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from deeplo.core.errors import require_at_least
from deeplo.core.examples import MAIN, Corpus, Example, Label, Text
from deeplo.core.images import IMAGE, Image
from deeplo.core.learner import seeded
from deeplo.core.needs import NOISY
from deeplo.core.spans import Span, spans_of
from deeplo.core.task import Task
from deeplo.corpora.generated.toy_treebank import toy_layers
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.toy_language import TOPICS, Token, ToyLanguage, Utterance, glossed, old_spelling
from deeplo.tasks.glossing.task import Glossing
from deeplo.tasks.srl.columns import Frames
from deeplo.tasks.srl.task import frame_examples

_NOISE = 0.2


def _words(utterance: Utterance) -> tuple[str, ...]:
    return tuple(token.word for token in utterance.tokens)


def _themes(utterance: Utterance) -> tuple[str, ...]:
    """Its topic, unless that is the first one, and `place` if it has a preposition. So some have no label."""
    has_place = any(token.pos == "ADP" for token in utterance.tokens)
    return (*[utterance.topic] * (utterance.topic != TOPICS[0]), *["place"] * has_place)


_INPUTS_AND_LABELS: dict[str, Callable[[Utterance], list[tuple[Text, Label]]]] = {
    "treebank": lambda utterance: [(_words(utterance), toy_layers(utterance))],
    "pos": lambda utterance: [(_words(utterance), tuple(token.pos for token in utterance.tokens))],
    "ner": lambda utterance: [(_words(utterance), tuple(token.entity for token in utterance.tokens))],
    "classification": lambda utterance: [(" ".join(_words(utterance)), utterance.topic)],
    "multilabel": lambda utterance: [(" ".join(_words(utterance)), _themes(utterance))],
    "language_modelling": lambda utterance: [(_words(utterance), _words(utterance))],
    "normalization": lambda utterance: [(old_spelling(word), word) for word in _words(utterance)],
}


def _translated(task: Task, name: str, utterance: Utterance) -> Example:
    """Translate by spelling backwards, putting adjectives last and adding the topic, which the image shows."""
    tokens = utterance.tokens[:-1]
    order = sorted(range(len(tokens)), key=lambda n: n + 1.5 * (tokens[n].pos == "ADJ"))
    target = [*(tokens[n].word[::-1].lower() for n in order), utterance.topic]
    image = Image(name, np.array([topic == utterance.topic for topic in TOPICS], np.float32))
    return replace(task.example(name, _words(utterance), " ".join(target)), features={IMAGE: image})


def _clauses(language: ToyLanguage, count: int) -> Frames:
    """Generate several clauses, so that a word's role depends on which verb is asked about."""
    tokens: list[Token] = []
    verbs, roles = [], []
    for _ in range(count):
        start = len(tokens)
        tokens += language.utterance().tokens
        verb, *ends = (n for n in range(start, len(tokens)) if tokens[n].pos in ("VERB", "ADP", "PUNCT"))
        places = (Span("ARGM-LOC", *bounds) for bounds in pairwise(ends))
        verbs.append(verb)
        roles.append([Span("ARG0", start, verb), Span("ARG1", verb + 1, ends[0]), *places])
    layers = {"entities": spans_of([token.entity for token in tokens])}
    return Frames([token.word for token in tokens], range(1, len(tokens) + 1), verbs, roles, layers)


@dataclass(frozen=True, kw_only=True)
class Toy(Dataset):
    """Train has `sentences` examples, and dev and test a quarter as many. `language` seeds the generator."""

    sentences: int = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(4, sentences=self.sentences)

    def languages(self) -> None:
        return None

    def tasks(self) -> Sequence[str]:
        return (*_INPUTS_AND_LABELS, "srl", "translation", "glossing")

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        language = ToyLanguage(seeded(0, self.language or "toy"))
        sizes = {"train": self.sentences, "dev": self.sentences // 4, "test": self.sentences // 4}
        corpora = {}
        for split, size in sizes.items():
            if task.has_focus:
                sentences = [_clauses(language, 1 + n % 2) for n in range(size)]
                corpora[split] = Corpus(tuple(frame_examples(sentences, split)))
                continue
            if task.kind == "translation":
                examples = (_translated(task, f"{split}:{n}", language.utterance()) for n in range(1, size + 1))
                corpora[split] = Corpus(tuple(examples))
                continue
            if isinstance(task, Glossing):
                records = (glossed(language.utterance()) for _ in range(size))
                corpora[split] = Corpus(tuple(task.glossed(record, split, n) for n, record in enumerate(records, 1)))
                continue
            pairs = [pair for _ in range(size) for pair in _INPUTS_AND_LABELS[task.name](language.utterance())]
            corpora[split] = task.corpus(split, pairs)
        return corpora

    def built_in_resources(self) -> Mapping[str, Any]:
        return {NOISY: self.built_in_noisy}

    def built_in_noisy(self, task: Task) -> Corpus:
        """Return train, with a fifth of its labels or tags replaced by those of a random example."""
        train, rng = self.built_in(task)["train"].examples, seeded(0, "noise")

        def noisy(label: Label) -> Label:
            if isinstance(label, str) or task.kind == "multilabel":
                return rng.choice(train).label if rng.random() < _NOISE else label
            if task.kind == "treebank":  # whose labels fit only their own sentences
                return label
            return tuple(rng.choice(rng.choice(train).label) if rng.random() < _NOISE else tag for tag in label)

        return Corpus(tuple(replace(example, labels={MAIN: noisy(example.label)}) for example in train))
