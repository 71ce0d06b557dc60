"""The word and character n-grams of a text, in any script. A chunk is what stands between spaces."""

import functools
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import require, require_at_least
from deeplo.core.examples import Example, as_string
from deeplo.formats.sentences.running_text import split_words

_LONGEST_CACHED_CHUNK = 32  # without spaces, a chunk is a whole text, and does not recur
_WORD_SALT = 1  # keeps a word apart from the same characters inside another


def check_ngram_lengths(words: int, characters: int) -> None:
    require_at_least(0, word_ngrams=words, char_ngrams=characters)
    require(words or characters, "word_ngrams and char_ngrams are both 0. Raise one of them.", key="word_ngrams")


def texts_of(examples: Iterable[Example]) -> list[str]:
    return [as_string(example.input) for example in examples]


def words_of(text: str) -> list[str]:
    """Split a text into words and punctuation. Unlike the usual regular expression, it keeps combining marks."""
    return [
        word
        for chunk in text.split()
        for word in (_cached_words if len(chunk) <= _LONGEST_CACHED_CHUNK else _words)(chunk)
    ]


def word_ngrams(words: Sequence[str], longest: int) -> list[str]:
    return [" ".join(words[start : start + n]) for n in range(1, longest + 1) for start in range(len(words) - n + 1)]


def character_ngrams(chunk: str, longest: int) -> list[str]:
    """Return a chunk's n-grams, with spaces marking its ends. Single characters are included, for Chinese."""
    if not longest:
        return []
    marked = f" {chunk} "
    return [*chunk, *(marked[start : start + n] for n in range(2, longest + 1) for start in range(len(marked) - n + 1))]


def _words(chunk: str) -> list[str]:
    return split_words(chunk, "punctuation")


_cached_words = functools.lru_cache(maxsize=1 << 17)(_words)


@functools.lru_cache(maxsize=1 << 18)
def hashed_ngrams(text: str, longest_words: int, longest_characters: int) -> NDArray[np.uint32]:
    """Hash each lower-cased n-gram with CRC-32, which unlike `hash` is the same in every process."""
    text = text.lower()
    hashes = _hashes(word_ngrams(words_of(text), longest_words), _WORD_SALT)
    for chunk in text.split():
        hash_chunk = _cached_character_hashes if len(chunk) <= _LONGEST_CACHED_CHUNK else _character_hashes
        hashes += hash_chunk(chunk, longest_characters)
    found = np.array(hashes, np.uint32)
    found.flags.writeable = False
    return found


def _character_hashes(chunk: str, longest: int) -> list[int]:
    return _hashes(character_ngrams(chunk, longest), 0)


_cached_character_hashes = functools.lru_cache(maxsize=1 << 16)(_character_hashes)


def _hashes(ngrams: Sequence[str], salt: int) -> list[int]:
    return [zlib.crc32(ngram.encode(errors="surrogatepass"), salt) for ngram in ngrams]
