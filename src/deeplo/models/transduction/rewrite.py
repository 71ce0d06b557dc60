"""Normalization that looks up seen words, and rewrites unseen ones character by character."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.errors import Notice, require_at_least
from deeplo.core.events import Progress
from deeplo.core.examples import MAIN, Example, Prediction, nfc
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import TARGET_TEXT
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.models.baselines.lookup import LookupModel, count_pairs
from deeplo.models.casing import restore_capitals
from deeplo.models.language.kneser_ney import KneserNey
from deeplo.models.transduction.alignment import align
from deeplo.models.transduction.lexicon import Lexicon, count_words
from deeplo.models.transduction.rewrite_ranker import Candidates, Ranker
from deeplo.models.transduction.rewrite_rules import Rules
from deeplo.models.transduction.rewrite_search import CandidateGenerator

_FOLDS = 5
_REMEMBERED_WORDS = 200_000


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """Align the pairs, learn rules from the alignments, and learn to rank what the rules propose.

    The ranker learns from up to `ranking_words` training words, each rewritten by rules that were learnt without it.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy.optimize", "scipy.sparse")

    beam: int = 10
    ranking_words: int = 1500

    def __post_init__(self) -> None:
        require_at_least(1, beam=self.beam)
        require_at_least(0, ranking_words=self.ranking_words)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "transduction") or Offers(uses_resources=tuple(have & {TARGET_TEXT}))

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        lookup = LookupModel(count_pairs(data.main.train))
        counts = {
            (_decomposed(word), _decomposed(label)): count
            for word, labels in lookup.folded.items()
            for label, count in labels.items()
        }
        alignments = dict(zip(counts, align(list(counts)), strict=True))
        word_list = _word_list(data.resources.get(TARGET_TEXT, ()), [label for _, label in counts])
        if TARGET_TEXT in data.resources and not word_list.counts:
            context.emit(Notice("dataset.target_text has no words, so it was not used."))

        def generator_without(words: frozenset[str]) -> CandidateGenerator:
            kept = {alignments[pair]: count for pair, count in counts.items() if pair[0] not in words}
            return CandidateGenerator.train(kept, word_list, self.beam)

        folds = self._held_out(list(dict.fromkeys(word for word, _ in counts)), context)
        trials: list[tuple[str, Candidates, str]] = []
        for number, fold in enumerate(folds):
            context.emit(Progress("fold", number, len(folds) + 1))
            generator = generator_without(fold)
            trials += [(word, generator.candidates(word), label) for word, label in counts if word in fold]
        context.emit(Progress("fold", len(folds), len(folds) + 1))
        return Fit(RewriteModel(lookup, generator_without(frozenset()), Ranker.train(trials)))

    def _held_out(self, words: list[str], context: Context) -> list[frozenset[str]]:
        """Return the folds to train the ranker on. Each is up to a fifth of the words, with `ranking_words` in all."""
        context.rng("ranking").shuffle(words)
        size = max(len(words) // _FOLDS, 1)
        held = words[: min(self.ranking_words, size * _FOLDS)]
        return [frozenset(held[first : first + size]) for first in range(0, len(held), size)]


def _decomposed(text: str) -> str:
    """Split accents from their letters, so that a rule for a letter applies under any accent."""
    return unicodedata.normalize("NFD", text)


def _word_list(lines: Sequence[str], labels: Sequence[str]) -> Lexicon:
    is_lower_case = all(label == label.lower() for label in labels)
    counts: Counter[str] = Counter()
    for word, count in count_words(lines).items():
        counts[_decomposed(word.lower() if is_lower_case else word)] += count
    return Lexicon(counts)


class RewriteModel:
    kind: ClassVar[str] = "rewrite"

    def __init__(self, lookup: LookupModel, generator: CandidateGenerator, ranker: Ranker) -> None:
        self.lookup = lookup
        self.generator = generator
        self.ranker = ranker
        self._predictions: dict[str, Prediction] = {}

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            if (word := str(example.input)) not in self._predictions:
                if len(self._predictions) >= _REMEMBERED_WORDS:
                    self._predictions.clear()
                self._predictions[word] = self.lookup.recall(word) or self._rewrite(word)
            yield self._predictions[word]

    def _rewrite(self, word: str) -> Prediction:
        plain = _decomposed(word.lower() if self.lookup.folds_case else word)
        label, confidence = self.ranker.choose(plain, self.generator.candidates(plain))
        return Prediction(restore_capitals(word, nfc(label)) if self.lookup.folds_case else nfc(label), confidence)

    def save(self, folder: Path) -> None:
        generator = self.generator
        self.lookup.save(folder)
        write_json(folder / "rules.json", vars(generator.rules))
        write_json(folder / "ranking.json", {"beam": generator.beam, "ranker": vars(self.ranker)}, indent=2)
        generator.steps.save(folder / "steps.json")
        write_json(folder / "words.json", [generator.labels.counts, generator.word_list.counts])

    @classmethod
    def load(cls, folder: Path) -> Self:
        rules, ranking = Rules(**read_json(folder / "rules.json")), read_json(folder / "ranking.json")
        labels, word_list = map(Lexicon, read_json(folder / "words.json"))
        generator = CandidateGenerator(rules, KneserNey.load(folder / "steps.json"), labels, word_list, ranking["beam"])
        return cls(LookupModel.load(folder), generator, Ranker(**ranking["ranker"]))
