"""`model=glosser`, the default for glossing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from deeplo.core.errors import require
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.glosses import MORPHEMES, TRANSLATION, Candidate, gloss_prediction, morphemes_of
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.datasets.resources.lexicon import Lexicon
from deeplo.models.glossing.analysis import Analysis, Infix, Morph, Sentence
from deeplo.models.glossing.choice import Chooser
from deeplo.models.glossing.draft import Analysed, Knowledge
from deeplo.models.glossing.stages import Stages, analysed, as_segmented

_CORPUS = "corpus.json"
_WEIGHTS = "weights.npz"
_MODES = ("from_words", "from_morphemes")


@dataclass(frozen=True)
class Glosser:
    """Lists each word's possible analyses, and chooses one by its context and the translation. See `stages`.

    `l2` shrinks the weights of that choice.
    """

    l2: float = 1.0

    def __post_init__(self) -> None:
        require(self.l2 > 0, f"l2 must be above 0, not {self.l2}.", key="l2")

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "glossing") or Offers(probabilities=True, uses_resources=tuple(have & {Lexicon.name}))

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        sentences = [
            _sentence(example)._replace(morphemes=morphemes_of(example.label), glosses=tuple(map(str, example.label)))
            for example in data.main.train
        ]
        return Fit(GlosserModel(analysed(sentences), data.resources.get(Lexicon.name, ()), self.l2))


def _sentence(example: Example) -> Sentence:
    empty = ("",) * len(example.input)
    return Sentence(
        tuple(example.input), example.features.get(MORPHEMES, empty), empty, example.features.get(TRANSLATION, "")
    )


class GlosserModel:
    """Has one set of stages for plain words and one for given morphemes. Each is trained when it is first needed."""

    kind: ClassVar[str] = "glosser"

    def __init__(self, corpus: Sequence[Analysed], lexicon: Sequence[Sequence[str]], l2: float) -> None:
        self.corpus, self.lexicon, self.l2 = corpus, lexicon, l2
        self._listed = [Morph(form.lower(), form, gloss) for form, gloss in lexicon]
        self._choosers: dict[str, tuple[Chooser, Chooser]] = {}

    @cached_property
    def from_words(self) -> Stages:
        return self._stages("from_words", self.corpus)

    @cached_property
    def from_morphemes(self) -> Stages:
        if not any(any(each.sentence.morphemes) for each in self.corpus):  # the weights suit the learnt segmentation
            return replace(self.from_words, knowledge=Knowledge(as_segmented(self.corpus), self._listed, True))
        return self._stages("from_morphemes", as_segmented(self.corpus))

    def _stages(self, mode: str, corpus: Sequence[Analysed]) -> Stages:
        is_segmented = mode == "from_morphemes"
        if mode in self._choosers:
            return Stages(Knowledge(corpus, self._listed, is_segmented), *self._choosers[mode])
        return Stages.fit(corpus, self._listed, is_segmented, self.l2)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for sentence in map(_sentence, examples):
            plain = [] if all(sentence.morphemes) else self.from_words.predict(sentence)
            given = self.from_morphemes.predict(sentence) if any(sentence.morphemes) else []
            yield gloss_prediction(
                [
                    [Candidate(each.gloss, morphemes or each.morphemes, each.probability) for each in own]
                    for number, morphemes in enumerate(sentence.morphemes)
                    for own in [(given if morphemes else plain)[number]]
                ]
            )

    def save(self, folder: Path) -> None:
        write_json(folder / _CORPUS, {"corpus": self.corpus, "lexicon": self.lexicon, "l2": self.l2})
        arrays: dict[str, Any] = {}
        for mode, stages in zip(_MODES, (self.from_words, self.from_morphemes), strict=True):
            for name, chooser in (("guesser", stages.guesser), ("reranker", stages.reranker)):
                arrays |= {f"{mode} {name} codes": chooser.codes, f"{mode} {name} weights": chooser.weights}
        np.savez(folder / _WEIGHTS, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / _CORPUS)
        corpus = [
            Analysed(
                Sentence(tuple(words), tuple(morphemes), tuple(glosses), translation), tuple(map(_analysis, analyses))
            )
            for (words, morphemes, glosses, translation), analyses in stored["corpus"]
        ]
        model = cls(corpus, stored["lexicon"], stored["l2"])
        with np.load(folder / _WEIGHTS, allow_pickle=False) as arrays:
            for mode in _MODES:
                guesser, reranker = (
                    Chooser(arrays[f"{mode} {name} codes"], arrays[f"{mode} {name} weights"])
                    for name in ("guesser", "reranker")
                )
                model._choosers[mode] = guesser, reranker
        return model


def _analysis(stored: Any) -> Analysis | None:
    if stored is None:
        return None
    morphs, boundaries, infix = stored
    return Analysis(tuple(Morph(*morph) for morph in morphs), tuple(boundaries), infix and Infix(*infix))
