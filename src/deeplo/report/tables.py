"""Tables of results, as text cells that the terminal and the page both show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table as RichTable

from deeplo.core.errors import amount
from deeplo.report.console import plain_table
from deeplo.store.finished import FinishedRun
from deeplo.store.results import Spread, summarise
from deeplo.store.runs import Result

UNDEFINED = "–"
_MOST_LABELS = 30
_MOST_ROWS_ON_SCREEN = 100
_BLUE = "0 114 178"
_ORANGE = "213 94 0"


@dataclass(frozen=True)
class Table:
    """The first `text_columns` hold names, and the others numbers. `shades` make it a heat map; positive is good."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    caption: str = ""
    title: str = ""
    shades: Sequence[Sequence[float | None]] | None = None
    pictures: Mapping[str, str] | None = None
    bold: frozenset[tuple[int, int]] = frozenset()  # the row and column of each cell in bold

    def coloured_rows(self) -> Iterator[tuple[Sequence[str], list[str]]]:
        """Yield each row with a CSS colour, or an empty string, for each cell."""
        shades = self.shades or [[None] * len(row) for row in self.rows]
        strongest = max((abs(shade) for row in shades for shade in row if shade), default=1.0)
        for row, own in zip(self.rows, shades, strict=True):
            colours = [f"rgb({_BLUE if s > 0 else _ORANGE} / {0.6 * abs(s) / strongest:.2f})" if s else "" for s in own]
            yield row, colours

    def for_terminal(self) -> RichTable:
        return plain_table(self.header, self.rows[:_MOST_ROWS_ON_SCREEN], self.text_columns)

    def show(self, console: Console) -> None:
        console.print()
        if self.title:
            console.print(self.title, style="bold", soft_wrap=True)
        console.print(self.for_terminal())
        if len(self.rows) > _MOST_ROWS_ON_SCREEN:
            console.print(f"… and {len(self.rows) - _MOST_ROWS_ON_SCREEN:,} more rows.")
        if self.caption:
            console.print(self.caption, style="dim", soft_wrap=not console.is_terminal)


def sweep_table(results: Sequence[Result]) -> Table:
    summaries = summarise(results)
    axes = list(dict.fromkeys(key for summary in summaries for key in summary.axes))
    scores = sorted({name for summary in summaries for name in summary.scores})
    rows = [
        [
            *(summary.axes.get(key, "") for key in axes),
            str(summary.runs) if summary.done == summary.runs else f"{summary.done} of {summary.runs}",
            *(_spread(summary.scores.get(name)) for name in scores),
            UNDEFINED if summary.seconds is None else f"{summary.seconds.mean:.1f}",
        ]
        for summary in summaries
    ]
    caption = "Mean ± standard deviation over seeds." if any(summary.done > 1 for summary in summaries) else ""
    if any(name.endswith("perplexity") for name in scores) and any(
        key.startswith(("task.", "dataset.size")) for key in axes
    ):
        caption += " Across vocabularies, perplexities cannot be compared: see bits_per_character in the table's file."
    caption += next(filter(None, map(_signatures, results)), "")
    return Table([*axes, "runs", *scores, "seconds"], rows, len(axes), caption.strip())


def metrics_table(result: Result) -> Table:
    names = list(next(iter(result["metrics"].values())))
    rows = [[split, *(number(metrics[name]) for name in names)] for split, metrics in result["metrics"].items()]
    return Table(
        ["", *(name.replace("_", " ") for name in names)], rows, caption=_how_scored(result) + _signatures(result)
    )


def labels_table(result: Result) -> Table | None:
    """Tabulate each label's scores. Use dev if there is one, since people tune after reading them."""
    split, labels = next(iter(result["labels"].items()))
    ranked = sorted(labels.items(), key=lambda item: -item[1]["support"])
    rows = [
        [label, *(number(scores[name]) for name in ("precision", "recall", "f1")), f"{scores['support']:,}"]
        for label, scores in ranked[:_MOST_LABELS]
    ]
    caption = f"The other {len(ranked) - len(rows)} labels are in result.json." if len(ranked) > len(rows) else ""
    return Table([f"label ({split})", "precision", "recall", "f1", "support"], rows, caption=caption) if rows else None


def signed(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:+z.3f}"


def number(value: float | None) -> str:
    """Format a number with three decimals, a large count with none, and a tiny value with five."""
    if value is None:
        return UNDEFINED
    return f"{value:,.0f}" if value >= 100 and value % 1 == 0 else f"{value:.{5 if 1e-5 <= value < 1e-3 else 3}f}"


def score_name(run: FinishedRun) -> str:
    """Name the run's score, such as `test accuracy`."""
    return f"{run.split} {run.result['primary']}"


def size_of(counts: Mapping[str, int]) -> tuple[str, int]:
    """Return the unit of `dataset.size`, which is the last that a task counts, and the count in that unit."""
    return list(counts.items())[-1]


def _spread(spread: Spread | None) -> str:
    if spread is None:
        return UNDEFINED
    return number(spread.mean) + ("" if spread.deviation is None else f" ± {number(spread.deviation)}")


def _signatures(result: Result) -> str:
    return "".join(f"\n{name}: {text}" for name, text in result.get("signatures", {}).items())


def _how_scored(result: Result) -> str:
    spent = f"Labels spent: {amount(result['counts']['train'])}."
    spent += "".join(f" Auxiliary, {name}: {amount(counts)}." for name, counts in result.get("auxiliary", {}).items())
    if result["dev_source"] == "held_out":
        return (
            f"{spent} Dev is {amount(result['counts']['dev'])} held out of train; "
            "with dataset.folds=5, all labels are scored and the kept model learns from all."
        )
    if result["dev_source"] == "folds":
        return f"{spent} Dev pools the predictions of {len(result['folds'])} folds."
    if result["dev_used_for_selection"]:
        return f"{spent} Training also chose where to stop on dev, so its score is optimistic."
    return spent
