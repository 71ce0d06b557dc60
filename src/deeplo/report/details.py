"""A closer look at one technique: what it confuses, its surest mistakes, and what it reported about itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from deeplo.core.examples import as_string
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.layers import Layers
from deeplo.core.labels.tokens import Spans
from deeplo.core.spans import is_span_tag, to_bio
from deeplo.report.tables import Table, number
from deeplo.report.trees import Drawing, drawings
from deeplo.store.finished import FinishedRun, mean_of
from deeplo.tasks import task_named

_MOST_LABELS = 18
_MISTAKES = 8
_CONTEXT_WORDS = 8
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Mistake:
    """In tagging, `text` is the mistagged word, between its context `before` and `after`."""

    text: str
    gold: str
    prediction: str
    confidence: float
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Details:
    name: str
    source: str
    tables: Sequence[Table]
    mistakes: Sequence[Mistake]
    trees: Sequence[Drawing]


def details(name: str, runs: Sequence[FinishedRun]) -> Details:
    """Describe the first seed's run. Use dev if there is one, since people tune after reading the errors."""
    run = runs[0]
    split = "dev" if "dev" in run.result["metrics"] else "test"
    tables = [*_measures(runs), *map(_matrix, _first_fold(run, "matrix")), *listings(run)]
    label_type, examples = task_named(run.result["choices"]["task"]).label_type, []
    for layer, own in (label_type.types if isinstance(label_type, Layers) else {"": label_type}).items():
        shown = list(_shown(run.scored_examples(split), layer, own))
        examples += shown
        if own.has_menu and run.result["labels"][split] and shown:
            tables.append(replace(_confusions(shown), title=f"Confusions in {layer}" if layer else "Confusions"))
    mistakes = sorted(
        (error for example in examples for error in _mistakes(example)), key=lambda error: -error.confidence
    )
    distinct = {(error.text, error.gold, error.prediction): error for error in reversed(mistakes)}
    surest = sorted(distinct.values(), key=lambda error: -error.confidence)[:_MISTAKES]
    source = "cross-validated" if split == "dev" and run.result.get("dev_source") == "folds" else split
    return Details(name, f"{source}, seed {run.seed}", tables, surest, drawings(run.scored_examples(split)))


def _shown(examples: Sequence[dict[str, Any]], layer: str, label_type: LabelType) -> Iterator[dict[str, Any]]:
    """Yield the examples that have `layer`, if one is named, with its labels as text. Spans are rewritten as BIO."""
    for example in (
        example for example in examples if not layer or layer in example["gold"].keys() & example["layers"]
    ):
        shown = example | (example["layers"][layer] if layer else {})
        for side in ("gold", "prediction"):
            cells = label_type.show(label_type.from_json(example[side][layer] if layer else example[side]))
            cells = to_bio(cells) if isinstance(label_type, Spans) else cells
            shown[side] = cells if label_type.per_token else cells[0]
        yield shown if label_type.per_token else shown | {"input": as_string(example["input"])}


def _measures(runs: Sequence[FinishedRun]) -> Iterator[Table]:
    names = dict.fromkeys(event["name"] for event in runs[0].diagnostics("measure"))
    if rows := [[name, number(mean_of(run.measure(name) for run in runs))] for name in names]:
        yield Table(["measure", "mean over seeds"], rows)


def listings(run: FinishedRun) -> list[Table]:
    return [listing_table(event) for event in _first_fold(run, "listing")]


def _first_fold(run: FinishedRun, kind: str) -> list[dict[str, Any]]:
    """List the first fold's events of this kind. If rounds repeat a name, keep the last."""
    events = run.diagnostics(kind)
    return list({event["name"]: event for event in events if event["fold"] == events[0]["fold"]}.values())


def listing_table(event: dict[str, Any]) -> Table:
    rows = [[_cell(cell) for cell in row] for row in event["rows"]]
    texts = (column for row in event["rows"][:1] for column, cell in enumerate(row, 1) if isinstance(cell, str))
    text_columns = max(texts, default=0)
    return Table(event["header"], rows, text_columns, event["caption"], event["name"], pictures=event.get("pictures"))


def _cell(cell: str | float | None) -> str:
    return cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else number(cell)


def _matrix(event: dict[str, Any]) -> Table:
    rows = [[name, *map(number, values)] for name, values in zip(event["rows"], event["values"], strict=True)]
    return Table(["", *event["columns"]], rows, title=event["name"], shades=[[None, *row] for row in event["values"]])


def _confusions(examples: Sequence[dict[str, Any]]) -> Table:
    pairs: Counter[tuple[str, str]] = Counter()
    for example in examples:
        gold, predicted = example["gold"], example["prediction"]
        pairs.update([(gold, predicted)] if isinstance(gold, str) else zip(gold, predicted, strict=True))
    totals = Counter(gold for gold, _ in pairs.elements())
    labels = [label for label, _ in totals.most_common(_MOST_LABELS)]
    if all(map(is_span_tag, labels)):
        labels.sort(key=lambda tag: (tag[2:], tag))
    rows = [[gold, *(str(pairs[gold, guess] or "") for guess in labels)] for gold in labels]
    shades = [
        [None, *((1 if gold == guess else -1) * pairs[gold, guess] / totals[gold] for guess in labels)]
        for gold in labels
    ]
    caption = "Rows are gold labels, and columns predictions."
    caption += " Only the commonest are shown." * (len(totals) > len(labels))
    return Table(["", *labels], rows, caption=caption, shades=shades)


def _mistakes(example: dict[str, Any]) -> Iterator[Mistake]:
    """Yield the example's most confident mistake, if it has one."""
    text, gold, predicted, confidence = (example[key] for key in ("input", "gold", "prediction", "confidence"))
    if gold == predicted or type(gold) is not type(predicted):
        return
    if isinstance(gold, str):
        yield Mistake(text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT), gold, predicted, confidence)
        return
    confidences = example.get("token_confidences") or [confidence] * len(gold)
    at = max((position for position, tag in enumerate(gold) if tag != predicted[position]), key=confidences.__getitem__)
    before, after = text[max(at - _CONTEXT_WORDS, 0) : at], text[at + 1 : at + 1 + _CONTEXT_WORDS]
    yield Mistake(text[at], gold[at], predicted[at], confidences[at], " ".join(before), " ".join(after))
