"""A baseline for glossing that remembers whole words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.glosses import MORPHEMES, Candidate, gloss_prediction, morphemes_of
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.core.text import leipzig
from deeplo.models.glossing.analysis import spelling_of


@dataclass(frozen=True)
class WordGlosses:
    """Gives each word its most frequent gloss in training. An unseen word is unknown, and punctuation is copied."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "glossing") or Offers(probabilities=True, is_trivial=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        morphemes: dict[tuple[str, str], str] = {}
        for example in data.main.train:
            for word, gloss, forms in zip(
                map(spelling_of, example.input), example.label, morphemes_of(example.label), strict=True
            ):
                if leipzig.is_known(gloss):
                    counts[word][str(gloss)] += 1
                    morphemes.setdefault((word, gloss), forms)
        words = {
            word: [Candidate(gloss, morphemes[word, gloss], n / (own.total() + 0.25)) for gloss, n in own.items()]
            for word, own in counts.items()
        }
        return Fit(WordGlossesModel(words))


@dataclass(frozen=True)
class WordGlossesModel:
    kind: ClassVar[str] = "word_glosses"

    words: Mapping[str, list[Candidate]]

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            given = example.features.get(MORPHEMES) or ("",) * len(example.input)
            yield gloss_prediction(list(map(self._candidates, example.input, given)))

    def _candidates(self, word: str, morphemes: str) -> list[Candidate]:
        unseen = Candidate(word if leipzig.is_punctuation(word) else leipzig.UNKNOWN, leipzig.bare(word), 1.0)
        return [
            each._replace(morphemes=morphemes or each.morphemes) for each in self.words.get(spelling_of(word), [unseen])
        ]

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", self.words)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls({word: [Candidate(*each) for each in own] for word, own in read_json(folder / "words.json").items()})
