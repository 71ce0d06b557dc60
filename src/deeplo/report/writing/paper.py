"""What a study offers for a paper: its methods, its references, and a table of its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from deeplo.compare.request import GROUPS
from deeplo.compare.search_space import Combination
from deeplo.report.exports import latex, latex_text, markdown, markdown_text
from deeplo.report.tables import UNDEFINED, Table, number
from deeplo.report.writing.wording import capitalised, listed, metric_name, references_in, technique
from deeplo.stats.verdicts import HELPS, HURTS, Cell, Finding, is_about_data, references_of, swept_keys
from deeplo.store.finished import finished_runs, grouped
from deeplo.store.runs import Result

MARKS = {HELPS: "†", HURTS: "‡"}


@dataclass(frozen=True)
class Paper:
    methods: str
    table: Table | None

    @property
    def references(self) -> list[str]:
        return references_in(self.methods)

    def latex(self) -> str:
        """Return a whole document, so that it can be compiled as it is before its parts are copied."""
        start = [r"\documentclass{article}", r"\usepackage{booktabs}", r"\begin{document}", r"\section*{Methods}"]
        parts = ["\n".join(start), latex_text(self.methods), *([latex(self.table)] if self.table else [])]
        parts += [r"\section*{References}", *map(latex_text, self.references)] if self.references else []
        return "\n\n".join([*parts, "\\end{document}\n"])

    def markdown(self) -> str:
        parts = ["### Methods", markdown_text(self.methods), *([markdown(self.table).rstrip()] if self.table else [])]
        parts += ["### References", *map(markdown_text, self.references)] if self.references else []
        return "\n\n".join(parts) + "\n"


def methods_table(results: Sequence[Result], findings: Mapping[Cell, Finding]) -> Table:
    """Tabulate a sweep with a row for each method, and a column for each size or dataset."""
    runs, keys = finished_runs(results), swept_keys(results)
    data_keys, method_keys = [k for k in keys if is_about_data(k)], [k for k in keys if not is_about_data(k)]
    columns = {data: grouped(own, method_keys) for data, own in grouped(runs, data_keys).items()}
    names = {
        method: _short_name(method_keys, method)
        or capitalised(technique("model", own[0].result["choices"]["model"]).name)
        for method, own in grouped(runs, method_keys).items()
    }
    references = {
        method: _short_name(method_keys, other) for method, other in references_of(results, method_keys).items()
    }
    has_against = len(set(references.values())) > 1
    rows = [[name, *([references.get(method, "")] if has_against else [])] for method, name in names.items()]
    bold = set()
    for data, by_method in columns.items():
        means = {}
        for index, method in enumerate(names):
            own = by_method.get(method, [])
            if not (scores := [score for run in own if (score := run.score()) is not None]):
                rows[index].append(UNDEFINED)
                continue
            means[index] = own[0].sign * round(fmean(scores), 3)
            spread = f" ± {number(stdev(scores))}" if len(scores) > 1 else ""
            mark = MARKS.get(found.verdict, "") if (found := findings.get((data, method))) else ""
            rows[index].append(f"{number(fmean(scores))}{spread}{mark}")
        best = [index for index, mean in means.items() if len(means) > 1 and mean == max(means.values())]
        bold |= {(index, len(rows[index]) - 1) for index in best}
    metrics = listed((metric_name(run.result["primary"]) for run in runs), "or")
    caption = capitalised(metrics) + (f" by {listed(map(_noun, data_keys))}" if data_keys else "")
    caption += ": mean ± standard deviation over seeds." if len({run.seed for run in runs}) > 1 else ", from one seed."
    caption += " The best of each column is in bold." * bool(bold)
    if any(finding.p_value is not None for finding in findings.values()):
        reference = "the method under Against" if has_against else "the first row"
        caption += (
            f" † and ‡ mark scores that are significantly better or worse than {reference} (5%, Holm's correction)."
        )
    header = ["Method", *["Against"] * has_against, *(", ".join(data) or capitalised(metrics) for data in columns)]
    return Table(header, rows, 1 + has_against, caption, "Results", bold=frozenset(bold))


def _short_name(keys: Sequence[str], values: Sequence[str]) -> str:
    """Name a method by what the sweep varies, as in `CRF + self-training`."""
    parts = [
        technique(key, value).name if key in GROUPS else f"{_noun(key)} {value}"
        for key, value in zip(keys, values, strict=True)
        if value and value != Combination._field_defaults.get(key)
    ]
    return capitalised(" + ".join(parts)) or "Baseline" * bool(keys)


def _noun(key: str) -> str:
    return "number of labels" if key == "dataset.size" else key.rpartition(".")[2].replace("_", " ")
