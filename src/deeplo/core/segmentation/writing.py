"""Places training tokens in their raw text. Where a file has only tokens, the text is inferred from them."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from deeplo.core.segmentation.units import UNSPACED, Segmented, Span, fold, is_word

_OPENS = regex.compile(r"[\p{Ps}\p{Sc}¿¡]|``")
_CLOSES = regex.compile(r"[\p{Pe}\p{Term}…%]+|''")
_QUOTES = frozenset("\"'“”‘’«»‹›„")
_ELIDED = regex.compile(r"\p{L}{1,6}'")
_VOWEL = regex.compile(r"[aeiouyhœæαεηιουω\d]")
_ENCLITIC = regex.compile(r"'\p{L}{1,2}")
_HYPHEN_PREFIX = regex.compile(r"\p{L}{1,4}-")
_HYPHEN_SUFFIX = regex.compile(r"(?:-\p{L}{1,5}){1,2}")
_MOST = 0.75
_MIN_HYPHENS = 3


class Written(NamedTuple):
    """A sentence's text, the place of each token in it, and the words of each contraction."""

    text: str
    spans: list[Span]
    contractions: dict[Span, tuple[str, ...]]


class _Habits(NamedTuple):
    """Whether `l'`, `'s` and a lone `-` are written against their neighbours."""

    elision: bool
    enclitics: bool
    hyphens: bool


def write_out(sentences: Iterable[Segmented]) -> list[Written]:
    """Give each sentence its text. Raw text that merely lists the tokens, or does not match them, is ignored."""
    cleaned = [sentence for sentence in map(_clean, sentences) if sentence.forms]
    has_text = any(sentence.text and sentence.text.split() != " ".join(sentence.forms).split() for sentence in cleaned)
    habits = _habits([[fold(form) for form in sentence.forms] for sentence in cleaned])
    written = []
    for forms, raw, contractions in cleaned:
        text = raw if has_text and raw else ""
        spans = _align(forms, text)
        if not spans:
            text = _infer_text(forms, habits)
            spans = _align(forms, text)
        written.append(Written(text, spans, {spans[index]: words for index, words in contractions.items()}))
    return written


def _clean(sentence: Segmented) -> Segmented:
    forms: list[str] = []
    contractions = {}
    for index, form in enumerate(sentence.forms):
        if form.strip():
            words = tuple(sentence.contractions.get(index, ()))
            if len(words) > 1 and all(words):
                contractions[len(forms)] = words
            forms.append(unicodedata.normalize("NFC", form.strip()))
    return Segmented(forms, unicodedata.normalize("NFC", (sentence.text or "").strip()), contractions)


def _align(forms: Sequence[str], text: str) -> list[Span]:
    spans, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(form)
        spans.append((start, end))
    return spans if end == len(text) else []


def _habits(sentences: Sequence[Sequence[str]]) -> _Habits:
    """Infer how apostrophes and hyphens are written.

    Apostrophes are letters in many orthographies, so they mark clitics only if nearly all of them look like it.
    """
    elisions, enclitics = [], []
    inner_apostrophes = inner_hyphens = lone_hyphens = 0
    for forms in sentences:
        for before, form, after in zip(["", *forms], forms, [*forms[1:], ""], strict=False):
            if form == "-":
                lone_hyphens += before.isalpha() and after.isalpha()
            elif not form.isalpha() and is_word(form):
                inner_hyphens += "-" in form[1:-1]
                inner_apostrophes += "'" in form[1:-1] and form != "n't"
                if form.endswith("'"):
                    elisions.append(bool(_ELIDED.fullmatch(form) and _starts_with_vowel(after)))
                elif form.startswith("'"):
                    enclitics.append(bool(_ENCLITIC.fullmatch(form) and is_word(before)))

    def nearly_all(cases: list[bool]) -> bool:
        return sum(cases) > max(_MOST * len(cases), inner_apostrophes)

    return _Habits(nearly_all(elisions), nearly_all(enclitics), lone_hyphens >= max(_MIN_HYPHENS, 2 * inner_hyphens))


def _starts_with_vowel(form: str) -> bool:
    return bool(_VOWEL.match(unicodedata.normalize("NFD", form)))


def _infer_text(forms: Sequence[str], habits: _Habits) -> str:
    parts = [forms[0]]
    in_quotes = forms[0] in _QUOTES
    for left, right in pairwise(forms):
        quoted = in_quotes and (left in _QUOTES or right in _QUOTES)
        in_quotes ^= right in _QUOTES
        parts += ["" if quoted or _touch(fold(left), fold(right), habits) else " ", right]
    return "".join(parts)


def _touch(left: str, right: str, habits: _Habits) -> bool:
    """Whether two tokens are written without a space between them."""
    if UNSPACED.search(left) or UNSPACED.search(right):
        return True
    if left.isalpha() and right.isalpha():
        return False
    if _OPENS.fullmatch(left) or _CLOSES.fullmatch(right):
        return True
    if "-" in (left, right):
        return habits.hyphens
    if left[-1].isalnum() and right[0] in "n'-":
        return bool(
            right == "n't" or _HYPHEN_SUFFIX.fullmatch(right) or (habits.enclitics and _ENCLITIC.fullmatch(right))
        )
    return right[0].isalnum() and bool(_HYPHEN_PREFIX.fullmatch(left) or (habits.elision and _ELIDED.fullmatch(left)))
