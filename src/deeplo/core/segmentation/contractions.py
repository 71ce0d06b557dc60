"""Splits a form that stands for several words, such as `del` for `de el`, or `cantarlo` for `cantar lo`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from deeplo.core.limits import WORD_CHARACTERS
from deeplo.core.segmentation.units import characters, fold

Words = tuple[str, ...]

_UNWRITABLE = re.compile(r"[\t\r\n\ud800-\udfff]")
_LONGEST_AFFIX = 8
_SHORTEST_STEM = 2
_CONTEXT_LETTERS = 2
_MIN_FORMS = 2
_MIN_PRECISION = 0.55


@dataclass(frozen=True, eq=False)
class Contractions:
    """`forms` lists whole forms with their words. `suffixes` and `prefixes` split clitics off any other form.

    For example, the suffix `rlo` with the words `r` and `lo` splits `cantarlo`, which training may never have shown.
    """

    forms: Mapping[str, Words] = field(default_factory=dict)
    suffixes: Mapping[str, Words] = field(default_factory=dict)
    prefixes: Mapping[str, Words] = field(default_factory=dict)

    @classmethod
    def learn(cls, tokens: Iterable[tuple[str, Words]]) -> Self:
        """Learn from every training token and its words. A form with several analyses gets its commonest."""
        analyses: defaultdict[str, Counter[Words]] = defaultdict(Counter)
        for (form, words), count in Counter(tokens).items():
            if _are_words(folded := tuple(map(fold, words))) and _are_words((fold(form),)):
                analyses[fold(form)][folded] += count
        best = {form: max(counts, key=counts.__getitem__) for form, counts in analyses.items()}
        if all(len(words) == 1 for words in best.values()):
            return cls()
        mirrored = _suffix_rules({form[::-1]: _mirror(words) for form, words in best.items()})
        rules = cls({}, _suffix_rules(best), {affix[::-1]: _mirror(words) for affix, words in mirrored.items()})
        exceptions = {form: words for form, words in best.items() if rules._analyse(form) != words}
        return cls(exceptions, rules.suffixes, rules.prefixes)

    def words(self, form: str) -> Words:
        """Return the words of a form, in its own case and Unicode normalisation."""
        words = self._analyse(fold(form)) if self.forms or self.suffixes or self.prefixes else ()
        if len(words) < 2 or len(form) > WORD_CHARACTERS:
            return (form,)
        if pieces := _cut_into(form, words):
            return pieces
        if form.isupper() and len(fold(form)) > 1:
            words = tuple(word.upper() for word in words)
        elif form[0].isupper():
            words = (words[0].capitalize(), *words[1:])
        if not unicodedata.is_normalized("NFC", form):
            return tuple(unicodedata.normalize("NFD", word) for word in words)
        return words

    def _analyse(self, form: str) -> Words:
        if form in self.forms:
            return self.forms[form]
        for size in range(min(_LONGEST_AFFIX, len(form) - _SHORTEST_STEM), 0, -1):
            if words := self.suffixes.get(form[-size:]):
                return (form[:-size] + words[0], *words[1:])
            if words := self.prefixes.get(form[:size]):
                return (*words[:-1], words[-1] + form[size:])
        return (form,)

    def require_writable(self) -> None:
        """Raise ValueError if a stored word would damage the file that it is written to."""
        # A rule's word beside the stem may be empty, since the stem is added to it.
        rules = [*self.suffixes.values(), *map(_mirror, self.prefixes.values())]
        if not all(map(_are_words, [*self.forms.values(), *map(_with_stem, rules)])):
            raise ValueError("A contraction in a stored segmenter has words that are empty, too long or unwritable.")


def _are_words(words: Words) -> bool:
    """Whether each word can stand in a cell of CoNLL-U, and together they are no longer than a word may be."""
    letters = "".join(words)
    return all(map(str.strip, words)) and 0 < len(letters) <= WORD_CHARACTERS and not _UNWRITABLE.search(letters)


def _with_stem(words: Words) -> Words:
    return (words[0].strip(" ") or "a", *words[1:]) if words else ()


def _mirror(words: Words) -> Words:
    return tuple(word[::-1] for word in reversed(words))


def _suffix_rules(analyses: Mapping[str, Words]) -> dict[str, Words]:
    """Return the rules that are right for several forms, and for most of the forms that have their suffix."""
    right = Counter(rule for form, words in analyses.items() if len(words) > 1 for rule in _rewritings(form, words))
    endings = Counter(
        form[-size:] for form in analyses for size in range(1, min(_LONGEST_AFFIX, len(form) - _SHORTEST_STEM) + 1)
    )
    return {
        suffix: words
        for (suffix, words), count in right.items()
        # A clitic with a mark in it, such as `n't`, is unlikely to be the end of a word by chance.
        if count >= (1 if "'" in suffix or "-" in suffix else _MIN_FORMS) and count >= _MIN_PRECISION * endings[suffix]
    }


def _rewritings(form: str, words: Words) -> Iterator[tuple[str, Words]]:
    """Yield the suffix rules that give these words, with up to two letters of the stem as context."""
    shared = 0
    while shared < min(len(form) - 1, len(words[0])) and form[shared] == words[0][shared]:
        shared += 1
    for stem in range(max(shared - _CONTEXT_LETTERS, _SHORTEST_STEM, len(form) - _LONGEST_AFFIX), shared + 1):
        yield form[stem:], (words[0][stem:], *words[1:])


def _cut_into(form: str, words: Words) -> Words:
    """Cut the form into the words as it spells them. Return nothing if it is not just the words in a row."""
    pieces: list[str] = []
    piece = ""
    for character in characters(form):
        piece += character
        if len(pieces) < len(words) and fold(piece) == words[len(pieces)]:
            pieces.append(piece)
            piece = ""
    return tuple(pieces) if len(pieces) == len(words) and not piece else ()
