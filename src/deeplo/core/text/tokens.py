"""Normalizes text in any script, and splits it into tokens that can be joined into the same text again."""

import re
from collections.abc import Iterable

import regex

from deeplo.core.examples import nfc

JOINER = "￭"
"""Marks the side on which a token touches its neighbour, as in `lap ￭.` and `(￭ two`."""

_INVISIBLE = re.compile(f"[\ufeff\u00ad\u2060\u200e\u200f{JOINER}]")
# In Devanagari, joiners only choose a glyph, and a bar is typed for the danda. Persian and Sinhala need their joiners.
_DEVANAGARI_JOINERS = re.compile("(?<=[\u0900-\u097f])[\u200c\u200d]+")
_TYPED_DANDA = re.compile("(?<=[\u0900-\u097f])( ?)[|]")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]"
_TOKEN = regex.compile(rf"(?V1)(?P<word>(?:(?<={_LETTER})['’])?{_LETTER}+(?:(?<=\d)[.,:]\d+)*)|\X")


def normalized(text: str) -> str:
    """Return the text in NFC (which also unifies letters with a nukta), with single spaces and no invisible marks."""
    text = _DEVANAGARI_JOINERS.sub("", _INVISIBLE.sub("", text)).replace("\u200b", " ")
    return nfc(_TYPED_DANDA.sub(r"\1।", " ".join(text.split())))


def tokenized(text: str) -> list[str]:
    """Split a text into words with their vowel signs, numbers, clitics such as `'s`, and single signs.

    In scripts that have no spaces, each character is a token. Where two tokens touch, the one that is no word takes
    the `JOINER`, so that a word is the same token wherever it stands.
    """
    tokens: list[str] = []
    for chunk in text.split():
        if chunk.isalpha() and chunk.isascii():
            tokens.append(chunk)
            continue
        follows_sign = False
        for number, found in enumerate(_TOKEN.finditer(chunk)):
            if found["word"] and follows_sign:
                tokens[-1] += JOINER
                tokens.append(found[0])
            else:
                tokens.append(JOINER + found[0] if number else found[0])
            follows_sign = not found["word"]
    return tokens


def joined(tokens: Iterable[str]) -> str:
    """Undoes `tokenized`."""
    return re.sub(f" ?{JOINER}(?: ?{JOINER})* ?", "", " ".join(tokens))
