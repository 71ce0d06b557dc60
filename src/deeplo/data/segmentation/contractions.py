"""Forms that stand for several words, such as `del` for `de el`: those seen in training, and productive clitics."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from deeplo.data.segmentation.units import characters, checked, checked_strings, fold

Words = tuple[str, ...]

_LONGEST_AFFIX = 8
_SHORTEST_STEM = 2
_CONTEXT_LETTERS = 2
_MIN_FORMS = 3
_MIN_PRECISION = 0.7


@dataclass(frozen=True, eq=False)
class Contractions:
    """`forms` gives the words of whole forms. The other two rewrite an end of any other form: `rlo` to `r`, `lo`."""

    forms: Mapping[str, Words] = field(default_factory=dict)
    suffixes: Mapping[str, Words] = field(default_factory=dict)
    prefixes: Mapping[str, Words] = field(default_factory=dict)

    @classmethod
    def learn(cls, tokens: Iterable[tuple[str, Words]]) -> Self:
        """Learn from every training token and its words. A form with several analyses gets its commonest."""
        analyses: defaultdict[str, Counter[Words]] = defaultdict(Counter)
        for (form, words), count in Counter(tokens).items():
            analyses[fold(form)][tuple(map(fold, words))] += count
        best = {form: max(counts, key=counts.__getitem__) for form, counts in analyses.items()}
        if all(len(words) == 1 for words in best.values()):
            return cls()
        mirrored = _suffix_rules({form[::-1]: _mirror(words) for form, words in best.items()})
        rules = cls({}, _suffix_rules(best), {affix[::-1]: _mirror(words) for affix, words in mirrored.items()})
        exceptions = {form: words for form, words in best.items() if rules._analyse(form) != words}
        return cls(exceptions, rules.suffixes, rules.prefixes)

    def words(self, form: str) -> Words:
        """The words of a form, in its own case and Unicode normalisation."""
        words = self._analyse(fold(form)) if self.forms or self.suffixes or self.prefixes else ()
        if len(words) < 2:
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

    def as_json(self) -> dict[str, Any]:
        tables = {"forms": self.forms, "suffixes": self.suffixes, "prefixes": self.prefixes}
        return {name: {form: list(words) for form, words in table.items()} for name, table in tables.items()}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        tables = (checked(checked(stored, dict)[name], dict) for name in ("forms", "suffixes", "prefixes"))
        return cls(*({form: tuple(checked_strings(words)) for form, words in table.items()} for table in tables))


def _mirror(words: Words) -> Words:
    return tuple(word[::-1] for word in reversed(words))


def _suffix_rules(analyses: Mapping[str, Words]) -> dict[str, Words]:
    """The rewritings that are right for several forms, and for most of the forms that have their suffix."""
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
    shared = 0
    while shared < min(len(form) - 1, len(words[0])) and form[shared] == words[0][shared]:
        shared += 1
    for stem in range(max(shared - _CONTEXT_LETTERS, _SHORTEST_STEM, len(form) - _LONGEST_AFFIX), shared + 1):
        yield form[stem:], (words[0][stem:], *words[1:])


def _cut_into(form: str, words: Words) -> Words:
    """The form's own spelling of the words, if it is just the words one after another."""
    pieces, piece = [], ""
    for character in characters(form):
        piece += character
        if len(pieces) < len(words) and fold(piece) == words[len(pieces)]:
            pieces.append(piece)
            piece = ""
    return tuple(pieces) if len(pieces) == len(words) and not piece else ()
