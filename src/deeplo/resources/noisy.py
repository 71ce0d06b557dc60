"""Unreliable labels, and how they compare with the clean ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from deeplo.core.events import Listing
from deeplo.core.examples import MAIN, Example, Prediction, Text
from deeplo.core.needs import NOISY
from deeplo.core.records import Records
from deeplo.core.task import Task

AGREEMENT = "The noisy labels, scored on the clean data"


def with_noisy_labels(clean: Iterable[Example], noisy: Iterable[Example]) -> list[Example]:
    """The clean examples that are also among the noisy ones, each with its noisy label under `NOISY`."""
    by_group: defaultdict[str, list[Example]] = defaultdict(list)
    for example in noisy:
        by_group[example.group].append(example)
    labels = ((example, _label_for(example, by_group.get(example.group, ()))) for example in clean)
    return [replace(each, labels={**each.labels, NOISY: label}) for each, label in labels if label is not None]


def _label_for(clean: Example, group: Sequence[Example]) -> Text | None:
    """The label of the last copy of the text itself; a near-duplicate's label does not count."""
    for noisy in reversed(group):
        if noisy.input == clean.input:
            return noisy.label
    if isinstance(clean.input, str):
        return None
    length = len(clean.input)  # a budget may have cut the clean sentence short
    return next((noisy.label[:length] for noisy in reversed(group) if noisy.input[:length] == clean.input), None)


def agreement(task: Task, both: Sequence[Example], clean: int) -> Listing:
    """The scores of the noisy labels of `with_noisy_labels`, as if they were predictions; of so many `clean` ones."""
    records = Records(task.records(both, [Prediction(each.labels[NOISY], 1.0) for each in both], target=MAIN))
    overall, names = task.score(records), ("precision", "recall", "f1")
    rows = [[label, *map(scores.get, names)] for label, scores in sorted(task.score_labels(records).items())]
    if all(name in overall for name in names):
        rows.append(["all", *map(overall.get, names)])
    caption = f"On the {len(both):,} of {clean:,} clean examples that have a noisy label."
    if task.primary not in names and (score := overall[task.primary]) is not None:
        caption += f" Their {task.primary} is {score:.3f}."
    return Listing(AGREEMENT, ["label", *names], rows, caption)
