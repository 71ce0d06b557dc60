"""The demo's corpus: HKCanCor (Luke and Wong 2015; CC BY 4.0), as the package pycantonese ships it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset

_CONVERSATIONS = {"dev": slice(0, 1), "test": slice(1, 4), "train": slice(4, 24)}


@dataclass(frozen=True, kw_only=True)
class Cantonese(Dataset):
    """The first 24 conversations are used, each in one split. Tags are mapped to Universal Dependencies."""

    libraries: ClassVar[tuple[str, ...]] = ("pycantonese",)

    def tasks(self) -> Sequence[str]:
        return ("pos",)

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        import pycantonese
        from pycantonese.pos_tagging import hkcancor_to_ud

        conversations: Any = pycantonese.hkcancor().tokens(by_utterance=True, by_file=True)
        corpora = {}
        for split, part in _CONVERSATIONS.items():
            examples = []
            for number, utterances in enumerate(conversations[part]):
                for position, tokens in enumerate(filter(None, utterances)):
                    # The corpus leaves punctuation without a tag.
                    tags = tuple(hkcancor_to_ud(token.pos) if token.pos else "PUNCT" for token in tokens)
                    example = task.example(f"{split}:{number}.{position}", [token.word for token in tokens], tags)
                    examples.append(replace(example, document=f"{split}:{number}"))
            corpora[split] = Corpus(tuple(examples))
        return corpora
