"""Dictionaries: a word and its match on each line."""

from pathlib import Path

from deeplo.data.examples import nfc
from deeplo.data.formats.options import ReadOptions
from deeplo.tasks.normalization_files import read_pairs

WordPairs = tuple[tuple[str, str], ...]


def read_word_pairs(path: Path, encoding: str | None = None) -> WordPairs:
    sentences = read_pairs(path, ReadOptions(encoding=encoding, text_column=1, label_column=2)).sentences
    return tuple((nfc(pair.input), nfc(pair.label)) for pairs in sentences for pair in pairs)
