"""Corpora of captions with pictures, for a language pair whose own parallel text is from other domains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from deeplo.core.errors import require
from deeplo.core.examples import Corpus, Example
from deeplo.core.needs import IMAGES, TARGET_SENTENCES, TARGET_TEXT
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.resources.parallel import SEEN


@dataclass(frozen=True, kw_only=True)
class Captions(Dataset):
    """`training` chooses the data: the `real` pairs of captions, only `general` pairs, or general pairs and the
    training captions as `monolingual` text in the target language. `parallel` replaces the built-in general pairs.
    """

    training: Literal["real", "general", "monolingual"] = "real"

    def captions(self, task: Task) -> Mapping[str, Corpus]:
        """Return the captions by split, each with its picture."""
        raise NotImplementedError

    def general(self, task: Task) -> Corpus:
        raise NotImplementedError

    def tasks(self) -> Sequence[str]:
        return ("translation",)

    def lacks_train(self) -> bool:
        return self.train is None and self.training != "real"

    def built_in_resources(self) -> Mapping[str, Any]:
        """Name the pictures and the target text. They have no values here, since `built_in` returns them."""
        return dict.fromkeys({"real": [IMAGES], "general": [], "monolingual": [IMAGES, TARGET_TEXT]}[self.training])

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        require(self.images is None, "This dataset has pictures of its own. Drop dataset.images, or use dataset=files.")
        corpora = dict(self.captions(task))
        if self.training == "real":
            return corpora
        captions = corpora.pop("train").examples
        known = {example.label for example in captions}
        for split, corpus in corpora.items():
            marked = (_seen(example) if example.label in known else example for example in corpus.examples)
            corpora[split] = replace(corpus, examples=tuple(marked))
        if self.training == "monolingual":
            hidden = (
                replace(task.example(caption.id, caption.label), features=caption.features) for caption in captions
            )
            corpora[TARGET_SENTENCES] = Corpus(tuple(hidden))
        return corpora if "train" in self.files() else corpora | {"train": self.general(task)}


def _seen(example: Example) -> Example:
    return replace(example, features={**example.features, SEEN: True})
