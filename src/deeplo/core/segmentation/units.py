"""What a segmenter learns from and what it gives, and the classes of characters that its parts share."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import regex

from deeplo.core.limits import WORD_CHARACTERS

Span = tuple[int, int]
T = TypeVar("T")

_MOST_REMEMBERED = 50_000

# Letters of the scripts that are written without spaces, for a set in a `regex.V1` pattern.
UNSPACED_LETTERS = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Yi}]&&[\p{L}\p{Nl}]]ーｰ\u0f0b"
)
UNSPACED = regex.compile(f"[{UNSPACED_LETTERS}]", regex.V1)
_CHARACTER = regex.compile(r".[\p{M}\p{Cf}ำຳﾞﾟ\u1160-\u11ff]{0,30}", regex.DOTALL)


class Token(NamedTuple):
    """A stretch of the text. A contraction has several words (`del`: de, el); any other token is its one word."""

    start: int
    end: int
    words: tuple[str, ...]


class Segmented(NamedTuple):
    """A training sentence: its tokens, its raw text if known, and the words of each contraction by position."""

    forms: Sequence[str]
    text: str | None = None
    contractions: Mapping[int, tuple[str, ...]] = MappingProxyType({})


class Remembered(dict[str, T]):
    """The results of a function of a word, worked out when they are first looked up. Unlike `lru_cache`, it pickles."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        result = self._function(word)
        if len(word) <= WORD_CHARACTERS:
            self[word] = result
        return result


def fold(text: str) -> str:
    """Return the spelling under which text is looked up: composed, in lower case, and with one kind of apostrophe."""
    # Composing takes quadratic time on a long run of accents, and no word is that long.
    if text.isascii() or len(text) > WORD_CHARACTERS:
        return text.lower()
    return unicodedata.normalize("NFC", text.lower()).replace("’", "'")


def characters(text: str) -> list[str]:
    """Split the text into characters, each with its combining marks."""
    return _CHARACTER.findall(text)


def is_word(text: str) -> bool:
    return any(map(str.isalnum, text))
