"""Two texts whose matching words are all known, made from one (Gouws et al. 2012, section 3)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.examples import Corpus, Example
from deeplo.core.needs import AUXILIARY, TEST_DICTIONARY
from deeplo.core.task import Task
from deeplo.corpora.language_modelling.wmt_news import WmtNews
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resources.auxiliary import Auxiliary, AuxiliaryTargets
from deeplo.tasks.language_modelling.forecast import UNKNOWN_ITEM
from deeplo.tasks.language_modelling.task import LanguageModelling

_SECTIONS = 100


@dataclass(frozen=True, kw_only=True)
class Twins(Dataset):
    """Sections of `text` go in turn to side 1 and to side 2, which is the auxiliary text.

    Of its commonest `words`, the first `overlap` stay as they are, and each other becomes word_1 or word_2, by its
    side. These twins are the test dictionary. Rarer words are unknown.
    """

    text: Dataset = field(default_factory=WmtNews)
    words: int = 20_000
    overlap: float = 0.01
    side: Literal[1, 2] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(1, words=self.words)
        require_fraction(overlap=self.overlap)

    def tasks(self) -> Sequence[str]:
        return ("language_modelling",)

    def pins(self) -> Sequence[Pin]:
        return self.text.pins()

    def built_in_resources(self) -> Mapping[str, Any]:
        if self.side == 2 or self.resource(AuxiliaryTargets).auxiliary:
            return {TEST_DICTIONARY: self._twins}
        second = Twins(text=self.text, words=self.words, overlap=self.overlap, side=2)
        return {TEST_DICTIONARY: self._twins, AUXILIARY: {"second": Auxiliary(dataset=second, size=self.size)}}

    def _twins(self) -> tuple[tuple[str, str], ...]:
        return tuple((f"{word}_1", f"{word}_2") for word in self._shared_and_split()[1])

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        shared, split = self._shared_and_split()
        names = {word: word for word in shared} | {word: f"{word}_{self.side}" for word in split}

        def renamed(example: Example) -> Example:
            made = task.example(example.id, [names.get(word, UNKNOWN_ITEM) for word in example.input], "")
            return replace(made, group=example.group)

        parts = {role: corpus.examples for role, corpus in self.text.load(LanguageModelling()).items()}
        train = parts["train"]
        parts["train"] = tuple(
            example for n, example in enumerate(train) if n * _SECTIONS // len(train) % 2 == self.side - 1
        )
        return {role: Corpus(tuple(map(renamed, examples))) for role, examples in parts.items()}

    def _shared_and_split(self) -> tuple[list[str], list[str]]:
        train = self.text.load(LanguageModelling())["train"].examples
        counts = Counter(word for example in train for word in example.input if word != UNKNOWN_ITEM)
        common = [word for word, _ in counts.most_common(self.words)]
        shared = round(self.overlap * self.words)
        return common[:shared], common[shared:]
