"""Plain text, as sentences and words, with or without a tag on each word."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.read_options import Tokenize
from deeplo.core.segmentation import Segmenter, Token
from deeplo.formats.sentences.sentence import Contraction, Sentence, require_sentence_length
from deeplo.formats.text_file import TextFile

_BETWEEN_SPACES = re.compile(r"(?:\S|[\u00a0\u202f\u2007])+")  # a no-break space does not separate words
# Apostrophes are letters in many orthographies, hyphens mark clitics, and the others start hashtags and names.
_PART_OF_WORDS = frozenset("'’‘-_#@")
_SAMPLE_LINES = 1000


def read_running_text(file: TextFile, splitting: Tokenize | Segmenter) -> Iterator[Sentence]:
    """Yield at least one sentence for every line, even an empty one, so that output can line up with input."""
    if splitting == "auto":
        splitting = guess_tokenize(line for _, line in islice(file.lines(), _SAMPLE_LINES))
    for number, line in file.lines():
        yield from split_sentences(line, splitting, file.path, number)


def split_sentences(text: str, splitting: Tokenize | Segmenter, path: Path, line: int) -> list[Sentence]:
    """Split a line or a cell into sentences. Only a segmenter finds more than one."""
    sentences = [sentence_of(text, tokens) for tokens in token_offsets(text, splitting)] or [Sentence()]
    if len(sentences) == 1:
        sentences[0].text = text
    for number, sentence in enumerate(sentences):
        require_sentence_length(len(sentence.words), path, line)
        sentence.lines, sentence.continues = [line] * len(sentence.words), number > 0
    return sentences


def token_offsets(text: str, splitting: Tokenize | Segmenter) -> list[list[Token]]:
    """List the tokens of each sentence, with their places in the text."""
    if isinstance(splitting, Segmenter):
        return splitting.sentences(text)
    words = split_words(text, splitting)
    return (
        [[Token(*place, (word,)) for place, word in zip(offsets_of(words, text), words, strict=True)]] if words else []
    )


def offsets_of(words: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Return where each word starts and ends. Raise ValueError unless they stand in the text in this order."""
    offsets, end = [], 0
    for word in words:
        start = text.index(word, end)
        offsets.append((start, end := start + len(word)))
    return offsets


def sentence_of(text: str, tokens: Sequence[Token]) -> Sentence:
    sentence = Sentence(text=text[tokens[0].start : tokens[-1].end] if tokens else "")
    for start, end, words in tokens:
        if len(words) > 1:
            sentence.contractions[len(sentence.words)] = Contraction(text[start:end], len(words))
        sentence.words += words
    return sentence


def tag_separator(lines: Iterable[str]) -> str | None:
    """Return the mark between word and tag, if the lines look like `The/DET dog/NOUN` or `The_DET dog_NOUN`."""
    rows = [_BETWEEN_SPACES.findall(line) for line in lines]
    items = list(chain.from_iterable(rows)) if any(len(row) > 1 for row in rows) else []
    return next((mark for mark in "/_" if 5 * sum(mark in item[1:-1] for item in items) > 4 * len(items)), None)


def read_tagged_text(file: TextFile, separator: str) -> Iterator[Sentence]:
    for sentence in read_running_text(file, "spaces"):
        parts = [item.rpartition(separator) for item in sentence.words]
        for item, (word, _, tag) in zip(sentence.words, parts, strict=True):
            if not (word and tag):
                message = f"{quoted(item)} lacks its word or its tag. Write it as word{separator}TAG."
                raise InputError(message, file.path, sentence.lines[0])
        yield Sentence([word for word, _, _ in parts], sentence.lines, [tag for _, _, tag in parts])


def guess_tokenize(lines: Iterable[str]) -> Tokenize:
    """Split only at spaces if punctuation mostly stands alone, so that tokenized text keeps `U.S.` or `3.` whole."""
    alone = attached = 0
    for line in lines:
        for word in _BETWEEN_SPACES.findall(line):
            if all(map(_is_punctuation, word)):
                alone += 1
            elif _is_punctuation(word[-1]):
                attached += 1
    return "punctuation" if attached > alone else "spaces"


def split_words(text: str, tokenize: Tokenize = "auto") -> list[str]:
    """Split at spaces; with `punctuation`, also take punctuation marks off both ends of each word."""
    words: list[str] = _BETWEEN_SPACES.findall(text)
    if (guess_tokenize([text]) if tokenize == "auto" else tokenize) == "spaces":
        return words
    return [piece for word in words for piece in _peel(word)]


def _peel(word: str) -> list[str]:
    start, end = 0, len(word)
    while start < end and _is_punctuation(word[start]):
        start += 1
    while start < end and _is_punctuation(word[end - 1]):
        end -= 1
    return [*_runs(word[:start]), *filter(None, [word[start:end]]), *_runs(word[end:])]


def _runs(marks: str) -> list[str]:
    return ["".join(run) for _, run in groupby(marks)]


def _is_punctuation(character: str) -> bool:
    return character not in _PART_OF_WORDS and unicodedata.category(character).startswith("P")
