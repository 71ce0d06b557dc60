"""Phrase-based statistical translation, after Moses (Koehn et al. 2007)."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from deeplo.core.errors import Notice, require, require_at_least
from deeplo.core.events import Listing, Point, Progress
from deeplo.core.examples import MAIN, Example, Prediction, nfc
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import TARGET_TEXT
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.core.text.tokens import JOINER, joined, tokenized
from deeplo.models.language.kneser_ney import KneserNey
from deeplo.models.translation.mert import NBestLists
from deeplo.models.translation.phrase_search import FEATURES, PhraseSearch
from deeplo.models.translation.phrase_table import PhraseTable
from deeplo.models.translation.word_alignment import align_words
from deeplo.resources.parallel import target_examples
from deeplo.tasks.translation.scores import bleu

_FIRST_WEIGHTS = (0.2, 0.2, 0.2, 0.2, -0.2, 0.2, 1.0, -3.0, 0.5, 0.1)
_LONGEST_SENTENCE = 80  # tokens
_CANDIDATES = 40  # for each sentence in each round
_FEWEST_TO_TUNE_ON = 20
_MOST_TO_TUNE_ON = 2000
_SENTENCES_REMEMBERED = 100_000
_UNITS: dict[str, tuple[Callable[[str], list[str]], Callable[[Iterable[str]], str]]] = {
    "translation": (tokenized, joined),
    "transduction": (lambda word: list(word.replace(" ", JOINER)), lambda units: "".join(units).replace(JOINER, " ")),
}


@dataclass(frozen=True, kw_only=True)
class PhraseBased:
    """Aligns the words, extracts phrases, counts n-grams of the labels and any target text, and tunes the weights.

    For normalization, where each example is one word, it translates characters instead of words.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy", "sacrebleu")

    phrase_length: int = 5
    order: int = 4
    beam: int = 40
    distortion_limit: int = 6
    tuning_rounds: int = 3

    def __post_init__(self) -> None:
        require_at_least(1, phrase_length=self.phrase_length, order=self.order, beam=self.beam)
        require_at_least(0, distortion_limit=self.distortion_limit, tuning_rounds=self.tuning_rounds)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = Offers(stops_early=self.tuning_rounds > 0, uses_resources=tuple(have & {TARGET_TEXT}))
        return wrong_kind(task, "translation", "transduction") or offers

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        main, weights = data.main, np.array(_FIRST_WEIGHTS) / np.abs(_FIRST_WEIGHTS).sum()
        search = self._search(main.train, data, weights.tolist(), context)
        if self.tuning_rounds and len(main.stop) >= _FEWEST_TO_TUNE_ON:
            search = self._tuned(search, data, context)
        elif self.tuning_rounds:
            message = f"The weights are not tuned: that takes {_FEWEST_TO_TUNE_ON} pairs, not {len(main.stop)}."
            context.emit(Notice(f"{message} Give more as dataset.dev."))
        if main.may_train_on_stop and main.stop:
            search = self._search([*main.train, *main.stop], data, search.weights, context)
        rows = [(name, round(weight, 3)) for name, weight in zip(FEATURES, search.weights, strict=True)]
        context.emit(Listing("Feature weights", ("feature", "weight"), rows))
        return Fit(PhraseModel(search, main.task.kind))

    def _search(self, train: Sequence[Example], data: Data, weights: Sequence[float], context: Context) -> PhraseSearch:
        split, _ = _UNITS[data.main.task.kind]
        pairs = [(split(str(example.input)), split(str(example.label))) for example in train]
        usable = [pair for pair in pairs if all(0 < len(side) <= _LONGEST_SENTENCE for side in pair)]
        require(usable, f"Every training pair has over {_LONGEST_SENTENCE} tokens. Split them into sentences.")
        sources, targets = zip(*usable, strict=True)
        context.emit(Progress("aligning words", 0))
        links = align_words(sources, targets)
        context.emit(Progress("extracting phrases", 0))
        table = PhraseTable.extract(sources, targets, links, self.phrase_length)
        known = {example.label for example in train}
        more = (split(str(each.input)) for each in target_examples(data) if each.input not in known)
        model = KneserNey.train([*(target for _, target in pairs), *more], self.order)
        return PhraseSearch(table, model, weights, self.phrase_length, self.beam, self.distortion_limit)

    def _tuned(self, search: PhraseSearch, data: Data, context: Context) -> PhraseSearch:
        """Tune the weights by minimum error rate training, and keep those of the round with the best BLEU."""
        stop, rng = data.main.stop[:_MOST_TO_TUNE_ON], np.random.default_rng(context.rng("tuning").getrandbits(64))
        (split, join), metric = _UNITS[data.main.task.kind], bleu(getattr(data.main.task, "bleu_tokenizer", "char"))
        candidates, tried = NBestLists([str(example.label) for example in stop], metric), []
        for number in range(self.tuning_rounds + 1):
            context.emit(Progress("tuning round", number, self.tuning_rounds))
            is_last, best = number == self.tuning_rounds, []
            for sentence, example in enumerate(stop):
                derivations = islice(search.derivations(split(str(example.input))), 1 if is_last else _CANDIDATES)
                found = [(each.features, join(each.words)) for each in derivations]
                candidates.add(sentence, found)
                best.append(found[0][1])
            tried.append((candidates.score(best), search.weights))
            context.emit(Point("tuning", number, {"bleu": tried[-1][0]}))
            weights = max(tried)[1] if is_last else candidates.best_weights(np.array(search.weights), rng).tolist()
            search = PhraseSearch(search.table, search.model, weights, search.longest, search.beam, search.distortion)
        return search


class PhraseModel:
    """The confidence is the product of the phrases' relative frequencies, and 0 where a word had to be copied."""

    kind: ClassVar[str] = "phrase_based"

    def __init__(self, search: PhraseSearch, units: str) -> None:
        self.search, self.units = search, units

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        translate = functools.lru_cache(_SENTENCES_REMEMBERED)(self._translate)
        return (translate(str(example.input)) for example in examples)

    def _translate(self, text: str) -> Prediction:
        split, join = _UNITS[self.units]
        best = next(self.search.derivations(split(text)))
        features = dict(zip(FEATURES, best.features, strict=True))
        return Prediction(nfc(join(best.words)), 0.0 if features["copied"] else math.exp(features["direct"]))

    def save(self, folder: Path) -> None:
        write_json(folder / "phrases.json", self.search.table.entries)
        self.search.model.save(folder / "ngrams.json")
        settings = {name: getattr(self.search, name) for name in ("weights", "longest", "beam", "distortion")}
        write_json(folder / "search.json", {"units": self.units, "search": settings})

    @classmethod
    def load(cls, folder: Path) -> Self:
        table, model = PhraseTable(read_json(folder / "phrases.json")), KneserNey.load(folder / "ngrams.json")
        stored = read_json(folder / "search.json")
        return cls(PhraseSearch(table, model, **stored["search"]), stored["units"])
