"""A word for each word: spelling normalization, lemmatization and transliteration."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from deeplo.data.examples import MAIN, Corpus, Example, Prediction, Text, nfc
from deeplo.data.formats.options import ReadOptions
from deeplo.data.records import Record, Records, Scores, Weights, ratio
from deeplo.data.task import Annotated, Predict, Task


class Normalization(Task):
    """An input and its label are each one string.

    A word recurs in any real text, so pairs are grouped by where they stand, never by their spelling.
    """

    name = "normalization"
    kind = "transduction"
    primary = "accuracy"

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        return Example(name, name, _one_string(text), {} if label is None else {MAIN: _one_string(label)})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        raise NotImplementedError

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        raise NotImplementedError

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        raise NotImplementedError

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        seen = {example.input for example in train}
        records: list[Record] = []
        for example, prediction in zip(gold, predicted, strict=True):
            label = example.labels[target]
            edits = edit_distance(label, nfc(str(prediction.label)))
            is_right, is_seen = int(edits == 0), int(example.input in seen)
            words = {"words": 1, "right": is_right, "seen": is_seen, "seen_right": is_seen * is_right}
            records.append(words | {"edits": edits, "characters": len(label)})
        return records

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """`cer`, the character error rate, is the edits that would correct the predictions per gold character."""
        words, right, seen, seen_right = (records.total(n, weights) for n in ("words", "right", "seen", "seen_right"))
        return {
            "accuracy": ratio(right, words),
            "seen_accuracy": ratio(seen_right, seen),
            "unseen_accuracy": ratio(right - seen_right, words - seen),
            "cer": ratio(records.total("edits", weights), records.total("characters", weights)),
        }

    def label_counts(self, examples: Iterable[Example]) -> Counter[str]:
        return Counter()


def _one_string(text: str | Sequence[str]) -> str:
    return nfc(text if isinstance(text, str) else " ".join(text)).strip(" ")


@functools.lru_cache(maxsize=1 << 16)
def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    """The fewest insertions, deletions and substitutions that turn one into the other (Levenshtein 1966)."""
    if first == second:
        return 0
    row = list(range(len(second) + 1))
    for done, one in enumerate(first, 1):
        above, row = row, [done]
        for column, other in enumerate(second):
            row.append(min(above[column] + (one != other), above[column + 1] + 1, row[column] + 1))
    return row[-1]
