"""Generated captions, for tests and for trying things offline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.corpora.generated.toy import Toy
from deeplo.corpora.translation.captions import Captions


@dataclass(frozen=True, kw_only=True)
class ToyCaptions(Captions):
    """The toy language's pairs serve as captions, and another toy language's as the general pairs."""

    sentences: int = 200

    def captions(self, task: Task) -> Mapping[str, Corpus]:
        return Toy(sentences=self.sentences).built_in(task)

    def general(self, task: Task) -> Corpus:
        train = Toy(sentences=self.sentences, language="general").built_in(task)["train"]
        return Corpus(tuple(replace(example, features={}) for example in train.examples))
