"""What a strategy's own labels for the pool are like, and how right they are where the pool hides gold."""

from collections.abc import Iterator, Mapping, Sequence

from deeplo.data.examples import Example, Text
from deeplo.data.spans import OUTSIDE
from deeplo.data.task import Task


def describe(
    accepted: Sequence[Example], pool: Sequence[Example], labelled: Sequence[Example], task: Task
) -> dict[str, float | None]:
    """`class shift` is the share of them that would have to change class to match the balance of `labelled`."""
    counts, expected = task.label_counts(accepted), task.label_counts(labelled)
    total, expected_total = counts.total(), expected.total()
    described: dict[str, float | None] = {"accepted": len(accepted), "share of pool": len(accepted) / max(len(pool), 1)}
    if expected:
        shifts = (abs(counts[name] / total - expected[name] / expected_total) for name in counts | expected)
        described["classes"] = len(counts)
        described["largest class"] = max(counts.values()) / total if total else None
        described["class shift"] = sum(shifts) / 2 if total else None
    right = list(_are_right(accepted, {example.id: example.label for example in pool if example.labels}))
    return described | {"precision": sum(right) / len(right) if right else None}


def _are_right(accepted: Sequence[Example], gold: Mapping[str, Text]) -> Iterator[bool]:
    """For each label; in tagging, for each tag but the one outside spans."""
    for example in accepted:
        if example.id in gold and isinstance(example.label, str):
            yield example.label == gold[example.id]
        elif example.id in gold:
            yield from (
                tag == true for tag, true in zip(example.label, gold[example.id], strict=True) if tag != OUTSIDE
            )
