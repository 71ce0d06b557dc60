"""Reading GloVe, word2vec and fastText files, in text or in word2vec's binary format, and writing word2vec's text."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deeplo.core import limits
from deeplo.core.errors import InputError, quoted
from deeplo.core.vectors.table import Vectors

_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([1-9][0-9]{0,5})\s*")
_SPACES = re.compile("[ \t]+")  # any other space may be part of a word
_DECIMAL = re.compile(r"[-+]?[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?")
_NOT_IN_TEXT = re.compile("[\x00-\x08\x0e-\x1f\udc80-\udcff]")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_SAMPLED_LINES = 100
_BLOCK = 1 << 20
_WORDS_WRITTEN_TOGETHER = 4096
_LAYOUT = "Each line must be a word and then its numbers."


class WordVector(NamedTuple):
    """In a binary file, the nth entry counts as line n + 1. Bytes that are not UTF-8 are lone surrogates."""

    line: int
    word: str
    vector: NDArray[np.float32]


def read_entries(stream: IO[bytes], path: Path) -> tuple[int | None, Iterator[WordVector]]:
    """Return the number of entries that the header states, or None without a header, and the entries."""
    start = stream.read(_BLOCK)
    stream.seek(0)
    if start.startswith(_FASTTEXT_MODEL):
        raise InputError("This is a whole fastText model. Give the .vec file that comes with it.", path)
    first, _, rest = start.decode(errors="surrogateescape").partition("\n")
    if (header := _HEADER.fullmatch(first)) and _is_binary(rest, int(header[2])):
        stream.readline()
        return int(header[1]), _binary_entries(stream, int(header[2]), path)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = _lines(io.TextIOWrapper(stream, "utf-16" if is_utf16 else "utf-8-sig", "surrogateescape"), path)
    sample = list(islice(lines, _SAMPLED_LINES))
    if not sample:
        return None, iter(())
    if header := _HEADER.fullmatch(sample[0][1]):
        return int(header[1]), (_entry(*line, int(header[2]), path) for line in chain(sample[1:], lines))
    dimension = _usual_dimension(sample, path)
    return None, (_entry(*line, dimension, path) for line in chain(sample, lines))


def write_word2vec(words: Sequence[str], vectors: Vectors, path: Path) -> None:
    """Write word2vec's text format. A space in a word becomes an underscore, as in word2vec's own phrases."""
    plain = set(words)
    names = {word: "_".join(word.split()) for word in words}
    words = list({name: word for word, name in names.items() if name and (name == word or name not in plain)}.values())
    numbers = " %.6g" * vectors.dimension
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(words)} {vectors.dimension}\n")
        for start in range(0, len(words), _WORDS_WRITTEN_TOGETHER):
            together = words[start : start + _WORDS_WRITTEN_TOGETHER]
            for word, row in zip(together, vectors.lookup(together).tolist(), strict=True):
                file.write(f"{names[word]}{numbers % tuple(row)}\n")


def _is_binary(body: str, dimension: int) -> bool:
    first_line = body.partition("\n")[0].strip()
    return _trailing_numbers(first_line) < dimension and bool(_NOT_IN_TEXT.search(body[: 4 * dimension + 100]))


def _binary_entries(stream: IO[bytes], dimension: int, path: Path) -> Iterator[WordVector]:
    """Read binary entries. Each is a word, a space and its floats, and some writers add a line break."""
    waiting, line = b"", 1
    while len(waiting) <= _BLOCK + 4 * dimension and (block := stream.read(_BLOCK)):
        waiting, start = waiting + block, 0
        while (space := waiting.find(b" ", start)) >= 0 and (end := space + 1 + 4 * dimension) <= len(waiting):
            line += 1
            word = waiting[start:space].lstrip(b"\n").decode(errors="surrogateescape")
            yield WordVector(line, word, np.frombuffer(waiting, "<f4", dimension, space + 1))
            start = end
        waiting = waiting[start:]
    if waiting.strip():
        raise InputError(f"The file ends in the middle of entry {line:,}. Copy or download it again.", path, line + 1)


def _lines(text: IO[str], path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
        if len(line) > limits.LINE_CHARACTERS:
            raise InputError(f"This line has over {limits.LINE_CHARACTERS:,} characters. {_LAYOUT}", path, number)
        if line := line.rstrip(" \t\n"):
            yield number, line


def _usual_dimension(sample: Sequence[tuple[int, str]], path: Path) -> int:
    """Infer the dimension from the commonest count of numbers on a line, allowing for words such as `route 66`."""
    counts = Counter(_trailing_numbers(line) for _, line in sample)
    del counts[0]
    if not counts:
        number, line = sample[0]
        raise InputError(f"This is no GloVe, word2vec or fastText file: {quoted(line)}. {_LAYOUT}", path, number)

    def fitting(dimension: int) -> int:
        rows = (_SPACES.split(line) for _, line in sample if _trailing_numbers(line) > dimension)
        return sum(not _DECIMAL.fullmatch(fields[-dimension - 1]) for fields in rows)

    return max(counts, key=lambda dimension: (counts[dimension], fitting(dimension)))


def _trailing_numbers(line: str) -> int:
    return len(list(takewhile(_is_number, reversed(_SPACES.split(line)[1:]))))


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _entry(number: int, line: str, dimension: int, path: Path) -> WordVector:
    fields = _SPACES.split(line) if "\t" in line or "  " in line else line.split(" ")
    words, numbers = fields[:-dimension], fields[-dimension:]
    if words and not (len(words) > 1 and _DECIMAL.fullmatch(words[-1])):
        try:
            return WordVector(number, " ".join(words).strip(" "), np.array(numbers, np.float32))
        except ValueError:
            pass
    problem = f"This line has {_trailing_numbers(line)} numbers after its word, and the table has {dimension}"
    if words and (wrong := [field for field in numbers if not _is_number(field)]):
        problem = f"{quoted(wrong[-1])} is not a number, and a line must end in {dimension} of them"
    raise InputError(f"{problem}. Correct or delete the line.", path, number)
