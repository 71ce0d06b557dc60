"""Beam search over the ways to cut a sentence into phrases, translate them and reorder them (Koehn 2004)."""

import functools
import heapq
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from deeplo.models.language.kneser_ney import END, KneserNey, State
from deeplo.models.translation import phrase_table
from deeplo.models.translation.phrase_table import Phrase, PhraseTable
from deeplo.models.translation.word_alignment import Sentence

FEATURES = (*phrase_table.FEATURES, "language model", "distortion")

_TRANSLATIONS_OF_A_PHRASE = 20
_REMEMBERED = 1 << 17


class TranslationOption(NamedTuple):
    """A phrase's translation. `score` is the table's; `estimate` adds the language model's, without context."""

    estimate: float
    score: float
    phrase: Phrase


class Derivation(NamedTuple):
    words: tuple[str, ...]
    features: tuple[float, ...]


class _Arc(NamedTuple):
    score: float
    origin: "_Node"
    phrase: Phrase
    fluency: float
    jump: int


@dataclass(slots=True)
class _Node:
    """Recombined hypotheses, which share their future. `covered` has a bit for each translated source word."""

    covered: int
    end: int
    state: State
    score: float = -math.inf
    arcs: list[_Arc] = field(default_factory=list)


class PhraseSearch:
    """A stack decoder that maximises `weights` · `FEATURES`.

    There is a stack for each number of translated words. It takes the `beam` extensions with the best score plus future
    cost, and only those are scored by the language model in context.
    """

    def __init__(
        self, table: PhraseTable, model: KneserNey, weights: Sequence[float], longest: int, beam: int, distortion: int
    ) -> None:
        self.table, self.model, self.weights = table, model, weights
        self.longest, self.beam, self.distortion = longest, beam, distortion
        self._options = functools.lru_cache(_REMEMBERED)(self._best_options)

    def derivations(self, words: Sentence) -> Iterator[Derivation]:
        """Yield the translations in the search graph, best first, by A* search backwards from the end."""
        order = count()
        heap: list[Any] = [(-node.score, next(order), node, ()) for node in self._search(tuple(words))]
        heapq.heapify(heap)
        while heap:
            cost, _, node, path = heapq.heappop(heap)
            for arc in node.arcs:
                heapq.heappush(heap, (cost + (node.score - arc.score), -next(order), arc.origin, (arc, *path)))
            if not node.arcs:
                rows = [(*arc.phrase.features, arc.fluency, -arc.jump) for arc in path] or [(0,) * len(FEATURES)]
                written = tuple(word for arc in path for word in arc.phrase.words)
                yield Derivation(written, tuple(map(sum, zip(*rows, strict=True))))

    def _search(self, words: tuple[str, ...]) -> list[_Node]:
        length = len(words)
        spans = {
            (start, end): options
            for start in range(length)
            for end in range(start + 1, min(start + self.longest, length) + 1)
            if (options := self._options(words[start:end]))
        }
        moves = _Moves(spans, length, self.distortion, self.weights[-1])
        waiting: list[list[Any]] = [[] for _ in range(length + 1)]
        nodes, order = [_Node(0, 0, self.model.start, 0.0)], count()
        for done in range(length):
            for node in nodes:
                for estimate, start, end in moves.after(node.covered, node.end):
                    waiting[done + end - start].append((-node.score - estimate, next(order), node, start, end, 0))
            nodes = self._stack(waiting[done + 1], spans, is_last=done + 1 == length)
        return nodes

    def _stack(
        self, heap: list[Any], spans: dict[tuple[int, int], list[TranslationOption]], is_last: bool
    ) -> list[_Node]:
        """Fill a stack with the best extensions. Once a span's translation is taken, its next best is queued."""
        heapq.heapify(heap)
        nodes: dict[tuple[int, int, State], _Node] = {}
        for _ in range(self.beam):
            if not heap:
                break
            cost, order, origin, start, end, rank = heapq.heappop(heap)
            options = spans[start, end]
            estimate, score, phrase = options[rank]
            if rank + 1 < len(options):
                heapq.heappush(
                    heap, (cost + estimate - options[rank + 1].estimate, order, origin, start, end, rank + 1)
                )
            fluency, state = self._fluency(origin.state, (*phrase.words, END) if is_last else phrase.words)
            jump = abs(start - origin.end)
            score += origin.score + self.weights[-2] * fluency - self.weights[-1] * jump
            key = origin.covered | (1 << end) - (1 << start), end, state
            node = nodes.get(key) or nodes.setdefault(key, _Node(*key))
            node.score = max(node.score, score)
            node.arcs.append(_Arc(score, origin, phrase, fluency, jump))
        return list(nodes.values())

    def _best_options(self, words: tuple[str, ...]) -> list[TranslationOption]:
        scored = [
            (sum(map(operator.mul, self.weights, each.features)), each) for each in self.table.translations(words)
        ]
        options = (
            TranslationOption(score + self.weights[-2] * self._fluency((), phrase.words)[0], score, phrase)
            for score, phrase in heapq.nlargest(3 * _TRANSLATIONS_OF_A_PHRASE, scored)
        )
        return heapq.nlargest(_TRANSLATIONS_OF_A_PHRASE, options)

    def _fluency(self, state: State, words: Sequence[str | None]) -> tuple[float, State]:
        total = 0.0
        for word in words:
            score, state = self.model.step(state, word)
            total += score
        return total, state


class _Moves:
    """Lists the spans that may be translated next. No jump may exceed `limit`, including that back to a gap."""

    def __init__(
        self, spans: dict[tuple[int, int], list[TranslationOption]], length: int, limit: int, jump_cost: float
    ) -> None:
        self._length, self._limit, self._jump_cost = length, limit, jump_cost
        self._from: list[list[tuple[int, float]]] = [[] for _ in range(length)]
        for (start, end), options in spans.items():
            self._from[start].append((end, options[0].estimate))
        self._future: dict[int, float] = {(1 << length) - 1: 0.0}
        for start in reversed(range(length)):  # so that no recursion is as deep as the sentence is long
            self._left((1 << start) - 1)
        self._moves: dict[tuple[int, int], list[tuple[float, int, int]]] = {}

    def after(self, covered: int, position: int) -> list[tuple[float, int, int]]:
        """Return (estimate, start, end) for each allowed span. The estimate includes the rest of the sentence."""
        if (moves := self._moves.get((covered, position))) is None:
            gap, moves = _first_gap(covered), self._moves.setdefault((covered, position), [])
            for start in range(max(gap, position - self._limit), min(position + self._limit + 1, self._length)):
                for end, estimate in self._from[start]:
                    bits = (1 << end) - (1 << start)
                    if covered & bits or (start > gap and end - gap > self._limit):
                        break
                    jumps = abs(start - position) + (end - gap if start > gap else 0)
                    moves.append((estimate + self._left(covered | bits) - self._jump_cost * jumps, start, end))
        return moves

    def _left(self, covered: int) -> float:
        """Return the future cost: the best sum of estimates for the untranslated words."""
        if (best := self._future.get(covered)) is None:
            start = _first_gap(covered)
            spans = ((estimate, (1 << end) - (1 << start)) for end, estimate in self._from[start])
            best = max(estimate + self._left(covered | bits) for estimate, bits in spans if not covered & bits)
            self._future[covered] = best
        return best


def _first_gap(covered: int) -> int:
    return (~covered & (covered + 1)).bit_length() - 1
