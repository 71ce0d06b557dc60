"""Generated captions, for tests and for trying things offline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from deeplo.data.examples import Corpus
from deeplo.data.task import Task
from deeplo.datasets.captions import Captions
from deeplo.datasets.toy import Toy


@dataclass(frozen=True, kw_only=True)
class ToyCaptions(Captions):
    """The toy language's pairs as captions, and another toy language's as the general pairs."""

    sentences: int = 200

    def captions(self, task: Task) -> Mapping[str, Corpus]:
        return Toy(sentences=self.sentences).built_in(task)

    def general(self, task: Task) -> Corpus:
        train = Toy(sentences=self.sentences, language="general").built_in(task)["train"]
        return Corpus(tuple(replace(example, features={}) for example in train.examples))
