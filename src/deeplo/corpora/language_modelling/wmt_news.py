"""News in English and in French, from the test sets of WMT 2008 to 2014."""

import gzip
import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deeplo.core.errors import require
from deeplo.core.examples import Corpus
from deeplo.core.needs import AUXILIARY, DICTIONARY, TEST_DICTIONARY
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue, find_pin
from deeplo.datasets.resources.auxiliary import Auxiliary, AuxiliaryTargets
from deeplo.datasets.resources.dictionaries import WordPairs, read_word_pairs

_CODES = {"english": "en", "french": "fr"}
_YEARS = tuple(range(2008, 2015))
_HELD_OUT_LINES = 500
_TESTED_EVERY = 4
_MARKS = (*'.,:;!?()"-%#', "##", "###", "####")


@dataclass(frozen=True, kw_only=True)
class WmtNews(Dataset):
    """The news is in lower case, with # for each digit. Its last lines are dev and test."""

    language: str = "english"
    years: tuple[int, ...] = _YEARS

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.years and {*self.years} <= {*_YEARS}, f"years must be among {_YEARS[0]} to {_YEARS[-1]}.", key="years"
        )

    def languages(self) -> Sequence[str]:
        return tuple(_CODES)

    def tasks(self) -> Sequence[str]:
        return ("language_modelling",)

    def pins(self) -> Sequence[Pin]:
        return self._texts()

    def _texts(self) -> list[Pin]:
        name = rf"({'|'.join(map(str, self.years))}).*\.{_CODES[self.language]}\.tok"
        return [pin for pin in catalogue("language_modelling") if re.search(name, pin.path)]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        text = "".join(gzip.decompress(pin.fetch().read_bytes()).decode() for pin in self._texts())
        lines = re.sub(r"\d", "#", html.unescape(text).replace("@-@", "-").lower()).split("\n")
        examples = tuple(task.example(f"news:{n}", line.split(), "") for n, line in enumerate(lines, 1) if line.strip())
        dev, test = -2 * _HELD_OUT_LINES, -_HELD_OUT_LINES
        return {"train": Corpus(examples[:dev]), "dev": Corpus(examples[dev:test]), "test": Corpus(examples[test:])}


@dataclass(frozen=True, kw_only=True)
class EnglishFrench(WmtNews):
    """The main text is English news. The auxiliary one is French news of other years, so it is no translation.

    Of the dictionary of Glavaš et al. 2019, every fourth pair is for testing, unless its words are spelt alike.
    Punctuation and numbers are added to the rest.
    """

    years: tuple[int, ...] = (2008, 2009, 2010, 2011)

    def languages(self) -> Sequence[str]:
        return ("english",)

    def pins(self) -> Sequence[Pin]:
        return [*self._texts(), *self._dictionaries()]

    def _dictionaries(self) -> list[Pin]:
        paths = (f"bli_datasets/en-fr/yacle.{part}.en-fr.tsv" for part in ("train.freq.5k", "test.freq.2k"))
        return [find_pin("language_modelling", "codogogo/xling-eval", path) for path in paths]

    def built_in_resources(self) -> Mapping[str, Any]:
        french = WmtNews(language="french", years=tuple(year for year in _YEARS if year not in self.years))
        return {
            AUXILIARY: {}
            if self.resource(AuxiliaryTargets).auxiliary
            else {"french": Auxiliary(dataset=french, size=self.size)},
            DICTIONARY: lambda: self._word_pairs()[0],
            TEST_DICTIONARY: lambda: self._word_pairs()[1],
        }

    def _word_pairs(self) -> tuple[WordPairs, WordPairs]:
        """Return the pairs to learn from, and those to measure on."""
        pairs = [(en.lower(), fr.lower()) for pin in self._dictionaries() for en, fr in read_word_pairs(pin.fetch())]
        tested = tuple((english, french) for english, french in pairs[::_TESTED_EVERY] if english != french)
        del pairs[::_TESTED_EVERY]
        return (*((mark, mark) for mark in _MARKS), *pairs), tested
