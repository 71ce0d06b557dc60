"""Icon sets, and the icons that stand for a text (Dudy and Bedrick 2018, section 3)."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from deeplo.core.errors import quoted
from deeplo.core.examples import nfc
from deeplo.formats.sentences.running_text import split_words

Term = tuple[str, ...]
"""The words of a name or a synonym."""

_ITEM_START = "<icon "  # no word has a space in it
_NAMED_IN_A_MESSAGE = 8
_QUALIFIER = re.compile(r"\([^)]*\)")
_SPELT_ALIKE = str.maketrans("’‘-_", "''  ", "\ufe0f🏻🏼🏽🏾🏿")  # an emoji's style and skin tone are dropped
_PICTURE = "[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]"
_EMOJI = re.compile(f"[🇦-🇿]{{2}}|{_PICTURE}(?:\u200d.|[\U000e0020-\U000e007f])*")
_ENGLISH_CLITIC = re.compile(r"(?<=\w)(n't|'(?:s|m|d|re|ve|ll))\b")


class Icon(NamedTuple):
    """What stands in brackets, as in `bat (animal)`, tells icons apart and is no part of a term."""

    id: str
    name: str
    synonyms: tuple[str, ...] = ()

    @property
    def item(self) -> str:
        """What stands for it in a sequence."""
        return f"{_ITEM_START}{self.id}>"

    def terms(self) -> list[Term]:
        return list(dict.fromkeys(filter(None, map(term_of, (self.name, *self.synonyms)))))


def is_icon(item: str) -> bool:
    return item.startswith(_ITEM_START)


def words_of(text: str) -> Term:
    """In lower case and without punctuation. English clitics are split off, as tables of word vectors have them."""
    spaced = _EMOJI.sub(r" \g<0> ", nfc(text).lower().translate(_SPELT_ALIKE))
    words = (word.strip("'") for word in split_words(spaced, "punctuation"))
    kept = (word for word in words if any(unicodedata.category(each)[0] != "P" for each in word))
    return tuple(" ".join(_ENGLISH_CLITIC.sub(r" \1", word) for word in kept).split())


@functools.lru_cache(maxsize=1 << 15)
def term_of(text: str) -> Term:
    return words_of(_QUALIFIER.sub("", text))


def some_of(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_NAMED_IN_A_MESSAGE])) + ", …" * (len(names) > _NAMED_IN_A_MESSAGE)


class IconIndex:
    """Finds icons by their terms.

    Of the icons that share a term, it goes to one that has it as its name; then to one whose name has no qualifier;
    then to the one with the most terms; then to the first. An icon that is left with no term is a variant of the
    icon that took its first, and is read as that.
    """

    def __init__(self, icons: Sequence[Icon]) -> None:
        self.by_id = {icon.id: icon for icon in icons}
        self.by_item = {icon.item: icon for icon in icons}
        ranked = sorted(icons, key=lambda icon: ("(" in icon.name, -len(icon.terms())))
        self.by_term: dict[Term, Icon] = {}
        for term, icon in [*((term_of(i.name), i) for i in ranked), *((t, i) for i in ranked for t in i.terms())]:
            if term:
                self.by_term.setdefault(term, icon)
        self._by_name = {icon.name.lower(): icon for icon in reversed(ranked)}
        reached = {icon.id for icon in self.by_term.values()}
        self.distinct = [icon for icon in icons if icon.id in reached]
        self._variants = {i.id: self.by_term[i.terms()[0]] for i in icons if i.id not in reached and i.terms()}
        self._longest = {term[0]: len(term) for term in sorted(self.by_term, key=len)}

    def chosen(self, text: str) -> Iterator[str]:
        """The items for ids, names or synonyms. An id comes first, and then a whole name with its qualifier.

        Among words, as in `I want 2`, a number is no id.
        """
        whole = self.by_id.get(text) or self._by_name.get(text.lower())
        found = [(whole, text)] if whole else [(self.by_id.get(token), token) for token in text.split()]
        if not all(icon for icon, _ in found):
            found = [(None if token.isdecimal() else icon, token) for icon, token in found]
        for icon, run in groupby(found, lambda pair: pair[0]):
            tokens = [token for _, token in run]
            if icon is None:
                yield from self.items(term_of(" ".join(tokens)))
            else:
                yield from [self._variants.get(icon.id, icon).item] * len(tokens)

    def items(self, words: Iterable[str]) -> Iterator[str]:
        """From left to right, the icon of the longest term that starts at a word, or else the word itself."""
        words, start = tuple(words), 0
        while start < len(words):
            terms = (words[start : start + length] for length in range(self._longest.get(words[start], 0), 0, -1))
            term = next((each for each in terms if each in self.by_term), None)
            yield words[start] if term is None else self.by_term[term].item
            start += 1 if term is None else len(term)

    def label(self, item: str) -> str:
        """An icon's name, with its id if that name stands for another icon. A word is its own label."""
        if (icon := self.by_item.get(item)) is None:
            return item
        return icon.name if self._by_name[icon.name.lower()] == icon else f"{icon.name} ({icon.id})"
