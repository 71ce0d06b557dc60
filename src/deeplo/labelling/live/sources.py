"""The user's files as the labelling page sees them: examples that have a label, and examples that need one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from deeplo.core.errors import InputError, NoLabelsError, Notice
from deeplo.core.examples import Corpus, Example
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.user_files import read_role
from deeplo.formats.batches.batch import key_of
from deeplo.labelling.batch_views import labelled_sentences
from deeplo.tasks.tagging.task import Tagging

_CONTEXT_WORDS = 8


@dataclass(frozen=True)
class Sources:
    """Examples by their keys. A key is a hash of the input, so it survives sorting and editing the files.

    `labelled` has every labelled row of `train`; a repeated input has #2, #3 … after its key. `places` gives the first
    place in `pool` of each input that has no label, and `copies` how often it stands there. `tags_so_far` has the tags
    of partly tagged sentences.
    """

    task: Task
    dataset: Dataset
    train: Corpus
    labelled: Mapping[str, Example]
    pool: Sequence[Example]
    places: Mapping[str, int]
    copies: Counter[str]
    tags_so_far: Mapping[str, Sequence[str]]
    notices: Sequence[Notice]

    @classmethod
    def read(cls, task: Task, dataset: Dataset) -> Self:
        """A train file that has no label yet, or that is also given as unlabelled text, is read as such text."""
        task, paths, options = dataset.task_for(task), dataset.paths(), dataset.read_options()
        others = tuple(path for path in paths.get("unlabelled", ()) if path != paths["train"][0])
        train = _labelled(task, dataset)
        if train is None:
            raw = read_role(task, paths["train"], options, "unlabelled")
            train = Corpus((), raw.facts, raw.notices, raw.examples)
        else:
            task = task.trained_on(train)
        more = read_role(task, others, options, "unlabelled") if others else Corpus(())

        labelled, seen = {}, Counter[str]()
        for example in train.examples:
            seen[key := key_of(example.input)] += 1
            labelled[key if seen[key] == 1 else f"{key}#{seen[key]}"] = example
        pool = [*train.unlabelled, *more.examples]
        keys = [key_of(example.input) for example in pool]
        places = {key: place for place, key in reversed([*enumerate(keys)]) if key not in labelled}
        tags: dict[str, Sequence[str]] = {}
        if train.examples and train.unlabelled and isinstance(task, Tagging):
            sentences = labelled_sentences(task, paths["train"][0], options).sentences
            tags = {key: each.tags for each in sentences if (key := key_of(tuple(each.words))) in places}
        return cls(task, dataset, train, labelled, pool, places, Counter(keys), tags, [*train.notices, *more.notices])

    @property
    def path(self) -> Path:
        return self.dataset.files()["train"]

    def example(self, key: str) -> Example | None:
        return self.pool[self.places[key]] if key in self.places else self.labelled.get(key)

    def context(self, key: str) -> tuple[str, str]:
        """Return the words before and after an example that is one word of a sentence."""
        if self.task.kind != "transduction" or key not in self.places:
            return "", ""
        place = self.places[key]
        sides = self.pool[max(place - _CONTEXT_WORDS, 0) : place], self.pool[place + 1 : place + 1 + _CONTEXT_WORDS]
        word = self.pool[place]
        before, after = (
            " ".join(str(each.input) for each in side if each.line == word.line or each.group == word.group)
            for side in sides
        )
        return before, after


def _labelled(task: Task, dataset: Dataset) -> Corpus | None:
    if dataset.files()["train"] in dataset.paths().get("unlabelled", ()):
        return None
    try:
        train = dataset.read(task, "train")
    except NoLabelsError:
        return None
    except InputError as error:
        if error.key != "dataset.label_column":
            raise
        advice = "If the file has no labels yet, give it as dataset.unlabelled instead."
        raise InputError(f"{error.message} {advice}", error.file, error.line, error.key) from None
    return train if dataset.exact_labels else task.harmonised({"train": train})["train"]
