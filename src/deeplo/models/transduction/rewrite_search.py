"""Generating a word's candidate spellings, with the features that rank them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from deeplo.models.language.kneser_ney import KneserNey, State
from deeplo.models.transduction.alignment import WORD_END, Alignment
from deeplo.models.transduction.lexicon import Lexicon
from deeplo.models.transduction.rewrite_rules import Rules

EVIDENCE = {
    "rules": 0.6,
    "steps": 0.2,
    "changes": 0.0,
    "unchanged": 0.0,
    "length": 0.3,
    "label_spelling": 0.2,
    "is_label": 1.5,
    "label_count": 0.2,
    "list_spelling": 0.2,
    "is_listed": 2.0,
    "list_count": 0.2,
}
"""The features of a candidate, each with its initial weight."""

_STEP_ORDER = 4
_STEP_WEIGHT = 0.5
_OPTIONS = 6
_UNLIKELY = -7.0
_BEAM_WIDTH = 12.0
_LISTED_OPTIONS = 12
_LISTED_BEAM = 30
_LISTED_CANDIDATES = 5

Options = Sequence[Sequence[tuple[str, float]]]
_Hypothesis = tuple[float, str, tuple[str, ...], float, State]  # its score, a `_Path`, and the joint model's state


class _Path(NamedTuple):
    text: str
    chunks: tuple[str, ...]
    rules: float


@dataclass(frozen=True)
class CandidateGenerator:
    """Generates candidates. `steps` is a joint n-gram model of characters and chunks (Bisani and Ney 2008)."""

    rules: Rules
    steps: KneserNey
    labels: Lexicon
    word_list: Lexicon
    beam: int

    @classmethod
    def train(cls, alignments: Mapping[Alignment, int], word_list: Lexicon, beam: int) -> Self:
        """Train on each distinct pair once, since unseen words resemble rare words more than common ones."""
        labels: Counter[str] = Counter()
        for alignment, count in alignments.items():
            labels["".join(chunk for _, chunk in alignment)] += count
        rules = Rules.train(list(alignments))
        return cls(rules, KneserNey.train(alignments, _STEP_ORDER), Lexicon(labels), word_list, beam)

    def candidates(self, word: str) -> dict[str, tuple[float, ...]]:
        """Return each candidate spelling with its `EVIDENCE`. The word itself is always a candidate."""
        options = self.rules.options(word)
        characters = (*word, WORD_END)
        copy = sum(dict(chunks)[character] for character, chunks in zip(characters, options, strict=True))
        paths = [
            *self._likeliest(characters, options),
            *self._listed(options, self.labels),
            *self._listed(options, self.word_list),
        ]
        candidates: dict[str, tuple[float, ...]] = {}
        for text, chunks, rules in [*(path for path in paths if _is_word(path.text)), _Path(word, characters, copy)]:
            if text not in candidates:
                steps = self.steps.log_probability(zip(characters, chunks, strict=True))
                shape = sum(map(str.__ne__, characters, chunks)), text == word, len(text) - len(word)
                candidates[text] = (rules, steps, *shape, *self.labels.evidence(text), *self.word_list.evidence(text))
        return candidates

    def _likeliest(self, characters: Sequence[str], options: Options) -> list[_Path]:
        """Find the best spellings by beam search under the rules and the joint model."""
        step = self.steps.step
        beam: list[_Hypothesis] = [(0.0, "", (), 0.0, self.steps.start)]
        for character, choices in zip(characters, options, strict=True):
            grown: list[_Hypothesis] = []
            for chunk, rule in choices[:_OPTIONS]:
                if rule < _UNLIKELY and grown:
                    break
                for score, text, chunks, rules, state in beam:
                    joint, after = step(state, (character, chunk))
                    grown.append(
                        (score + rule + _STEP_WEIGHT * joint, text + chunk, (*chunks, chunk), rules + rule, after)
                    )
            grown.sort(reverse=True)
            beam = [path for path in grown[: self.beam] if path[0] > grown[0][0] - _BEAM_WIDTH]
        return [_Path(*path[1:4]) for path in beam]

    def _listed(self, options: Options, lexicon: Lexicon) -> list[_Path]:
        """Find spellings that are in the lexicon. Only its prefixes are followed, so the beam can be wider."""
        beam: list[tuple[float, str, tuple[str, ...]]] = [(0.0, "", ())]
        for choices in options:
            grown = [
                (rules + rule, text + chunk, (*chunks, chunk))
                for rules, text, chunks in beam
                for chunk, rule in choices[:_LISTED_OPTIONS]
                if rules + rule > -_BEAM_WIDTH and lexicon.has_prefix(text + chunk)
            ]
            beam = sorted(grown, reverse=True)[:_LISTED_BEAM]
        known = [_Path(text, chunks, rules) for rules, text, chunks in beam if text in lexicon.counts]
        return known[:_LISTED_CANDIDATES]


def _is_word(text: str) -> bool:
    return bool(text) and text == text.strip()
