"""Feedback: an unreliable signal of each text's class, from a column or simulated from the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from deeplo.core.errors import Notice, quoted, require
from deeplo.core.examples import Corpus, Example
from deeplo.core.learner import Offers, seeded
from deeplo.core.needs import NOISY
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Corpora, Resource
from deeplo.formats.tables.row import is_number_or_date
from deeplo.resources.feedback import feedback_of, with_feedback

_CONFUSED_WITH = 3
_NOTABLE_STRANGE_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Feedback(Resource):
    """`dataset.feedback` is one of the `ReadOptions`, since the task reads its columns with the rest of each row."""

    name = "feedback"
    kinds = ("classification",)
    is_read = False

    feedback_noise: float | None = None
    feedback_errors: Literal["uniform", "confusable"] = "uniform"

    def __post_init__(self) -> None:
        if (noise := self.feedback_noise) is not None:
            require(0 <= noise <= 1, f"feedback_noise must be from 0 to 1, not {noise}.", key="feedback_noise")

    def is_given(self, dataset: Dataset) -> bool:
        return bool(dataset.feedback) or self.feedback_noise is not None

    def require_fit_for(self, dataset: Dataset, task: Task) -> None:
        super().require_fit_for(dataset, task)
        message = "dataset.feedback_noise simulates feedback from the labels. Drop dataset.feedback and .unlabelled."
        require(self.feedback_noise is None or not (dataset.feedback or dataset.unlabelled), message)
        message = "dataset.transductive would leak the scored texts' feedback. Drop one."
        require(not dataset.transductive, message, key="dataset.transductive")

    def provides(self, dataset: Dataset, has_pool: bool) -> Iterable[str]:
        return (NOISY,) if has_pool else ()

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {self.name: offers.uses_noisy or offers.uses_feedback} if dataset.feedback else {}

    def prepare(self, dataset: Dataset, corpora: Corpora, seed: int) -> tuple[Corpora, Iterable[Notice]]:
        corpora = _spelt_alike(corpora) if dataset.feedback else with_simulated_feedback(dataset, corpora, seed)
        return corpora, _problems(dataset, corpora)


def _spelt_alike(corpora: Mapping[str, Corpus]) -> dict[str, Corpus]:
    """A cell that differs only in case from a class, or from a cell of train, takes that spelling."""
    train = corpora["train"].examples
    classes = {str(example.label): str(example.label) for example in train}
    spellings = {
        known.casefold(): known for known in (*(cell for example in train for cell in feedback_of(example)), *classes)
    }

    def respelt(example: Example) -> Example:
        cells = tuple(classes.get(cell) or spellings.get(cell.casefold(), cell) for cell in feedback_of(example))
        return example if cells == feedback_of(example) else with_feedback(example, cells)

    return {role: replace(corpus, examples=tuple(map(respelt, corpus.examples))) for role, corpus in corpora.items()}


def with_simulated_feedback(dataset: Dataset, corpora: Mapping[str, Corpus], seed: int) -> Mapping[str, Corpus]:
    """Train and dev get their own labels as feedback, but a share `feedback_noise` of them get a wrong one."""
    settings = dataset.resource(Feedback)
    if settings.feedback_noise is None:
        return corpora
    train = corpora["train"].examples
    classes = sorted({str(example.label) for example in train})
    nearest = confusable_classes(train) if settings.feedback_errors == "confusable" else {}
    simulated = dict(corpora)
    for split in corpora.keys() & {"train", "dev"}:
        rng, examples = seeded(seed, f"feedback {split}"), corpora[split].examples
        cells = [str(example.label) for example in examples]
        for row in rng.sample(range(len(cells)), round(settings.feedback_noise * len(cells))):
            wrong = nearest.get(cells[row]) or [label for label in classes if label != cells[row]]
            cells[row] = rng.choice(wrong or classes)
        simulated[split] = replace(corpora[split], examples=tuple(map(with_feedback, examples, zip(cells))))
    return simulated


def confusable_classes(examples: Sequence[Example]) -> dict[str, list[str]]:
    """For each class, find the few others whose texts have the most similar TF-IDF vectors."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts: defaultdict[str, list[str]] = defaultdict(list)
    for example in examples:
        texts[str(example.label)].append(str(example.input))
    classes = sorted(texts)
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), preprocessor=lambda text: f"{text.lower()} _")
    vectors = vectorizer.fit_transform(" ".join(texts[label]) for label in classes)
    nearest = {}
    for number, label in enumerate(classes):
        order = np.argsort(-(vectors @ vectors[number].T).toarray().ravel(), kind="stable")
        nearest[label] = [classes[other] for other in order if other != number][:_CONFUSED_WITH]
    return nearest


def _problems(dataset: Dataset, corpora: Mapping[str, Corpus]) -> Iterator[Notice]:
    for role in ("train", "unlabelled"):
        examples = corpora[role].examples if role in corpora else ()
        for column, name in enumerate(dataset.feedback_columns):
            if lacking := [example for example in examples if not any(feedback_of(example)[column : column + 1])]:
                message = f"Column {name} is empty here, and in {len(lacking):,} of {len(examples):,} rows in all."
                file = lacking[0].file or dataset.files().get(role) or dataset.files().get("train")
                yield Notice(f"{message} Those texts go without it.", file, lacking[0].line)
    if dataset.feedback and "unlabelled" in corpora:
        yield from _strange_values(dataset, corpora["train"].examples, corpora["unlabelled"].examples)


def _strange_values(dataset: Dataset, train: Sequence[Example], pool: Sequence[Example]) -> Iterator[Notice]:
    for column, name in enumerate(dataset.feedback_columns):
        known = {
            "",
            *(example.label for example in train),
            *(cell for example in train for cell in feedback_of(example)),
        }
        values = Counter(cell for example in pool for cell in feedback_of(example)[column : column + 1])
        strange = Counter({cell: n for cell, n in values.items() if cell not in known and not is_number_or_date(cell)})
        if strange.total() > _NOTABLE_STRANGE_SHARE * len(pool):
            examples = ", ".join(quoted(cell) for cell, _ in strange.most_common(3))
            message = f"In {strange.total():,} rows, column {name} has a value that train lacks, such as {examples}."
            yield Notice(f"{message} Those tell nothing; spell them as train does.", dataset.files().get("unlabelled"))
