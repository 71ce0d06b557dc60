"""Feedback that is simulated from gold labels, and the flaws of the real kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from deeplo.core.errors import Notice, quoted
from deeplo.core.examples import Corpus, Example
from deeplo.core.learner import seeded
from deeplo.datasets.dataset import Dataset
from deeplo.formats.tables.row import is_number_or_date
from deeplo.resources.feedback import feedback_of, with_feedback

_CONFUSED_WITH = 3
_NOTABLE_STRANGE_SHARE = 0.1


def prepared_feedback(dataset: Dataset, corpora: Mapping[str, Corpus], seed: int) -> Mapping[str, Corpus]:
    return _spelt_alike(corpora) if dataset.feedback else with_simulated_feedback(dataset, corpora, seed)


def _spelt_alike(corpora: Mapping[str, Corpus]) -> dict[str, Corpus]:
    """A cell that differs only in case from a class, or from a cell of train, takes that spelling."""
    train = corpora["train"].examples
    classes = {str(example.label): str(example.label) for example in train}
    spellings = {
        known.casefold(): known for known in (*(cell for each in train for cell in feedback_of(each)), *classes)
    }

    def respelt(example: Example) -> Example:
        cells = tuple(classes.get(cell) or spellings.get(cell.casefold(), cell) for cell in feedback_of(example))
        return example if cells == feedback_of(example) else with_feedback(example, cells)

    return {role: replace(corpus, examples=tuple(map(respelt, corpus.examples))) for role, corpus in corpora.items()}


def with_simulated_feedback(dataset: Dataset, corpora: Mapping[str, Corpus], seed: int) -> Mapping[str, Corpus]:
    """Train and dev get their own labels as feedback, but a share `feedback_noise` of them get a wrong one."""
    if dataset.feedback_noise is None:
        return corpora
    train = corpora["train"].examples
    classes = sorted({str(example.label) for example in train})
    nearest = confusable_classes(train) if dataset.feedback_errors == "confusable" else {}
    simulated = dict(corpora)
    for split in corpora.keys() & {"train", "dev"}:
        rng, examples = seeded(seed, f"feedback {split}"), corpora[split].examples
        cells = [str(example.label) for example in examples]
        for row in rng.sample(range(len(cells)), round(dataset.feedback_noise * len(cells))):
            wrong = nearest.get(cells[row]) or [label for label in classes if label != cells[row]]
            cells[row] = rng.choice(wrong or classes)
        simulated[split] = replace(corpora[split], examples=tuple(map(with_feedback, examples, zip(cells))))
    return simulated


def confusable_classes(examples: Sequence[Example]) -> dict[str, list[str]]:
    """For each class, the few others whose texts are most like its own, by the cosine of their TF-IDF vectors."""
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


def feedback_problems(dataset: Dataset, corpora: Mapping[str, Corpus]) -> Iterator[Notice]:
    for role in ("train", "unlabelled"):
        examples = corpora[role].examples if role in corpora else ()
        for column, name in enumerate(dataset.feedback_columns):
            if lacking := [each for each in examples if not any(feedback_of(each)[column : column + 1])]:
                message = f"Column {name} is empty here, and in {len(lacking):,} of {len(examples):,} rows in all."
                file = lacking[0].file or dataset.files().get(role) or dataset.files().get("train")
                yield Notice(f"{message} Those texts go without it.", file, lacking[0].line)
    if dataset.feedback and "unlabelled" in corpora:
        yield from _strange_values(dataset, corpora["train"].examples, corpora["unlabelled"].examples)


def _strange_values(dataset: Dataset, train: Sequence[Example], pool: Sequence[Example]) -> Iterator[Notice]:
    for column, name in enumerate(dataset.feedback_columns):
        known = {"", *(each.label for each in train), *(cell for each in train for cell in feedback_of(each))}
        values = Counter(cell for example in pool for cell in feedback_of(example)[column : column + 1])
        strange = Counter({cell: n for cell, n in values.items() if cell not in known and not is_number_or_date(cell)})
        if strange.total() > _NOTABLE_STRANGE_SHARE * len(pool):
            examples = ", ".join(quoted(cell) for cell, _ in strange.most_common(3))
            message = f"In {strange.total():,} rows, column {name} has a value that train lacks, such as {examples}."
            yield Notice(f"{message} Those tell nothing; spell them as train does.", dataset.files().get("unlabelled"))
