"""Dictionaries: a word and its match on each line."""

from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.examples import nfc
from deeplo.core.read_options import ReadOptions
from deeplo.tasks.normalization.word_pairs import read_pairs

WordPairs = tuple[tuple[str, str], ...]


def read_word_pairs(path: Path, encoding: str | None = None) -> WordPairs:
    try:
        sentences = read_pairs(path, ReadOptions(encoding=encoding, text_column=1, label_column=2)).sentences
    except InputError as error:
        if error.key not in ("dataset.text_column", "dataset.label_column"):  # which are about the labelled files
            raise
        raise InputError("There are no pairs here. Give it two columns: a word and its match.", path) from None
    return tuple((nfc(pair.input), nfc(pair.label)) for pairs in sentences for pair in pairs if pair.label)
