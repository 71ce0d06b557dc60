"""Feedback that is simulated from gold labels, and what is missing from the real kind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from deeplo.data.errors import Notice
from deeplo.data.examples import Corpus, Example
from deeplo.data.feedback import feedback_of, with_feedback
from deeplo.data.learner import seeded
from deeplo.datasets.dataset import Dataset

_CONFUSED_WITH = 3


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


def missing_feedback(dataset: Dataset, corpora: Mapping[str, Corpus]) -> Iterator[Notice]:
    for role in ("train", "unlabelled"):
        examples = corpora[role].examples if role in corpora else ()
        for column, name in enumerate(dataset.feedback_columns):
            if lacking := [each for each in examples if not any(feedback_of(each)[column : column + 1])]:
                message = f"Column {name} is empty here, and in {len(lacking):,} of {len(examples):,} rows in all."
                yield Notice(f"{message} Those texts go without it.", dataset.files().get(role), lacking[0].line)
