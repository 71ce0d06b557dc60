"""Generated data, for tests and for trying things offline. Scores on it say nothing about real languages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from deeplo.data.errors import require_at_least
from deeplo.data.examples import Corpus, Text
from deeplo.data.learner import seeded
from deeplo.data.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.toy_language import ToyLanguage, Utterance, old_spelling


def _words(utterance: Utterance) -> tuple[str, ...]:
    return tuple(token.word for token in utterance.tokens)


_INPUTS_AND_LABELS: dict[str, Callable[[Utterance], list[tuple[Text, Text]]]] = {
    "pos": lambda utterance: [(_words(utterance), tuple(token.pos for token in utterance.tokens))],
    "ner": lambda utterance: [(_words(utterance), tuple(token.entity for token in utterance.tokens))],
    "classification": lambda utterance: [(" ".join(_words(utterance)), utterance.topic)],
    "normalization": lambda utterance: [(old_spelling(word), word) for word in _words(utterance)],
}


@dataclass(frozen=True, kw_only=True)
class Toy(Dataset):
    """`sentences` for training, and a quarter as many each for dev and test. `language` seeds the generator."""

    sentences: int = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(4, sentences=self.sentences)

    def tasks(self) -> Sequence[str]:
        return tuple(_INPUTS_AND_LABELS)

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        language = ToyLanguage(seeded(0, self.language or "toy"))
        sizes = {"train": self.sentences, "dev": self.sentences // 4, "test": self.sentences // 4}
        corpora = {}
        for split, size in sizes.items():
            pairs = [pair for _ in range(size) for pair in _INPUTS_AND_LABELS[task.name](language.utterance())]
            corpora[split] = Corpus(tuple(task.example(f"{split}:{n}", *pair) for n, pair in enumerate(pairs, 1)))
        return corpora
