"""Dictionaries: a word and its match on each line."""

from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.examples import nfc
from deeplo.core.needs import DICTIONARY, TEST_DICTIONARY
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Loaded, Resource
from deeplo.tasks.normalization.word_pairs import read_pairs

WordPairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class Dictionary(Resource):
    """A dictionary matches words of the main text to those of the auxiliary one. A dataset gives a function."""

    name = DICTIONARY

    dictionary: Path | None = None

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        return _load(DICTIONARY, self.dictionary, dataset)


@dataclass(frozen=True, kw_only=True)
class TestDictionary(Resource):
    """A test dictionary has further pairs, which are only measured on."""

    name = TEST_DICTIONARY

    test_dictionary: Path | None = None

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        return _load(TEST_DICTIONARY, self.test_dictionary, dataset)


def _load(name: str, path: Path | None, dataset: Dataset) -> Loaded:
    return Loaded({name: read_word_pairs(path, dataset.encoding) if path else dataset.built_in_resources()[name]()})


def read_word_pairs(path: Path, encoding: str | None = None) -> WordPairs:
    try:
        sentences = read_pairs(path, ReadOptions(encoding=encoding, text_column=1, label_column=2)).sentences
    except InputError as error:
        if error.key not in ("dataset.text_column", "dataset.label_column"):  # which are about the labelled files
            raise
        raise InputError("There are no pairs here. Give it two columns: a word and its match.", path) from None
    return tuple((nfc(pair.input), nfc(pair.label)) for pairs in sentences for pair in pairs if pair.label)
