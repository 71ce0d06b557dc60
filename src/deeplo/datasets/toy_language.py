"""A generated language with something to learn for every task."""

import random
from typing import NamedTuple

from deeplo.formats.glossing.record import Record

_CONSONANTS, _VOWELS = "ptkmnslrv", "aeiou"
_ENDINGS = {"NOUN": ("a", "at", "an"), "VERB": ("ish", "em", "an"), "ADJ": ("ul", "ol")}
_CLOSED_CLASSES = {"DET": ("ko", "ne", "su"), "ADP": ("vi", "ta", "ne")}
_NAME_ENDINGS = {"PER": "son", "LOC": "grad"}
_CATEGORIES = {"NOUN": ("SG", "PL", "ACC"), "VERB": ("PST", "FUT", "PRS"), "ADJ": ("POS", "CMPR")}
TOPICS = ("farming", "sailing", "trade")
_OLD_SPELLINGS = (("sh", "x"), ("k", "c"), ("v", "u"), ("i", "y"))
_STEMS = 60


class Token(NamedTuple):
    word: str
    pos: str
    entity: str = "O"


class Utterance(NamedTuple):
    tokens: list[Token]
    topic: str


class ToyLanguage:
    """Endings mark word classes and names, though `-an` and `ne` need context. Each topic favours its own stems."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._stems = {kind: [self._stem() for _ in range(_STEMS)] for kind in (*TOPICS, "general", "name")}
        self._zipf = [1 / rank for rank in range(1, _STEMS + 1)]

    def utterance(self) -> Utterance:
        topic = self._rng.choice(TOPICS)
        tokens = [*self._noun_phrase(topic), self._open("VERB", topic), *self._noun_phrase(topic)]
        while self._rng.random() < 0.4:
            tokens += [self._closed("ADP"), *self._noun_phrase(topic)]
        return Utterance([*tokens, Token(".", "PUNCT")], topic)

    def _noun_phrase(self, topic: str) -> list[Token]:
        if self._rng.random() < 0.3:
            entity = self._rng.choice(list(_NAME_ENDINGS))
            words = [self._draw("name") for _ in range(self._rng.randint(1, 2))]
            words[-1] += _NAME_ENDINGS[entity]
            return [Token(word.title(), "PROPN", f"{'I' if n else 'B'}-{entity}") for n, word in enumerate(words)]
        adjectives = [self._open("ADJ", topic)] if self._rng.random() < 0.4 else []
        return [self._closed("DET"), *adjectives, self._open("NOUN", topic)]

    def _open(self, pos: str, topic: str) -> Token:
        return Token(
            self._draw(topic if self._rng.random() < 0.6 else "general") + self._rng.choice(_ENDINGS[pos]), pos
        )

    def _closed(self, pos: str) -> Token:
        return Token(self._rng.choice(_CLOSED_CLASSES[pos]), pos)

    def _draw(self, kind: str) -> str:
        return self._rng.choices(self._stems[kind], self._zipf)[0]

    def _stem(self) -> str:
        syllables = (self._rng.choice(_CONSONANTS) + self._rng.choice(_VOWELS) for _ in range(self._rng.randint(1, 2)))
        return "".join(syllables) + self._rng.choice(_CONSONANTS)


def glossed(utterance: Utterance) -> Record:
    """The utterance as interlinear text. A stem is glossed and translated by spelling it backwards."""
    words = []
    for word, pos, _ in utterance.tokens:
        endings = dict(zip(_ENDINGS.get(pos, ()), _CATEGORIES.get(pos, ()), strict=True))
        if ending := next(filter(word.endswith, endings), None):
            stem = word.removesuffix(ending)
            words.append((word, f"{stem}-{ending}", f"{stem[::-1]}-{endings[ending]}", stem[::-1]))
        else:
            words.append(
                (word, word, pos if pos in _CLOSED_CLASSES else word, "of" if pos in _CLOSED_CLASSES else word)
            )
    texts, morphemes, glosses, translated = zip(*words, strict=True)
    return Record(0, texts, morphemes, glosses, " ".join(translated))


def old_spelling(word: str) -> str:
    for modern, old in _OLD_SPELLINGS:
        word = word.replace(modern, old)
    return word
