"""`deeplo estimate`: each label's share of a corpus, with a valid interval."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import with_keys_of_run
from deeplo.cli.own_file import OwnFile, own_request, with_tfidf_settings
from deeplo.core.errors import InputError, require
from deeplo.core.examples import Example
from deeplo.core.model import Model
from deeplo.core.system.files import hash_of
from deeplo.core.system.overwriting import holds_no_work, note_prediction, require_writable, work_in_the_way
from deeplo.datasets.problems import nothing_to_learn
from deeplo.datasets.user_files import options_for
from deeplo.formats.output import output_extension
from deeplo.formats.tables.column_roles import is_answer
from deeplo.formats.tables.groups import MOST_GROUPS, row_groups, row_traits
from deeplo.formats.tables.layout import Layout
from deeplo.formats.tables.row import plain
from deeplo.formats.tables.table import TABLE_EXTENSIONS
from deeplo.labelling.estimate import TFIDF_SETTINGS, NoRandomSampleError, Record, Sample, estimate
from deeplo.report.shares import FIGURE_EXTENSIONS, draw_shares, shares_text, write_shares
from deeplo.runner.run import Run
from deeplo.tasks.classification.reading import labelled_texts, open_texts
from deeplo.tasks.classification.set_cells import set_cells

_EXAMPLE = "deeplo estimate task=classification dataset.train=corpus.xlsx"


@dataclass(frozen=True, kw_only=True)
class Request:
    by: str | None = None
    output: Path | None = None
    plot: Path | None = None
    sample: Sample = "check"
    overwrite: bool = False


def run(command: Command) -> Outcome:
    command = with_keys_of_run(command)
    request, arguments = own_request(command, Request)
    own = OwnFile.planned(command, with_tfidf_settings(arguments, TFIDF_SETTINGS), _EXAMPLE)
    task, dataset = own.components.task, own.components.dataset
    require(task.kind in ("classification", "multilabel"), "Shares are for classification and multilabel.", key="task")
    for output, extensions in ((request.output, TABLE_EXTENSIONS), (request.plot, FIGURE_EXTENSIONS)):
        if output is not None:
            output_extension(output, extensions, default="")
            require_writable(output, [path for paths in dataset.paths().values() for path in paths])
            if not (request.overwrite or holds_no_work(output)):
                raise work_in_the_way(output)

    with own.running() as fitting:
        if error := nothing_to_learn(dataset, task, fitting.corpora):
            raise error
        column = str(fitting.corpora["train"].facts.get("label_column"))
        if is_answer(plain(column)) and request.sample == "check":
            message = f"The column {column} holds a model's guesses, and counting those gives wrong shares. Name the"
            advice = "column of your own labels. If you have checked every guess, set sample=random."
            raise InputError(f"{message} {advice}", dataset.files()["train"], key="dataset.label_column")
        rows, layouts = _rows(fitting), _layouts(fitting)
        groups, in_time = _groups(layouts, rows, request.by) if request.by else (None, False)
        record, columns, seed = Record.of(own.ledger, task, rows), _columns(layouts, rows), fitting.job.seed

        def fit(examples: list[Example]) -> Model:
            learnt = {example.id for example in examples}
            return fitting.fit_on(examples, [row for row in rows if row.labels and row.id not in learnt]).model

        try:
            found, notices = estimate(task, rows, fit, record, groups, in_time, request.sample, seed, columns)
        except NoRandomSampleError as error:
            batch = own.command("suggest", "query=random", "size=100", "output=random.xlsx")
            message = f"{error.message} Label this random batch, accept it, and estimate again:\n{batch}"
            raise InputError(message, dataset.files()["train"], key="sample") from None

    plot = request.plot or own.plan.options.out / "estimates" / f"{fitting.job.id}-{_hashed(request)}.png"
    warnings = own.warn([*fitting.notices, *notices, *draw_shares(found, in_time, plot)])
    if request.output is not None:
        write_shares(found, request.output)
    for written in filter(None, (request.output, request.plot)):
        note_prediction(written)
    print(f"{shares_text(found)}\n\nFigure: {plot}" + (f"\nTable: {request.output}" if request.output else ""))
    if found.more_labels:
        print(f"About {found.more_labels:,} more random labels would halve these 95% intervals:")
        print(own.command("suggest", "query=random", f"size={found.more_labels}", "output=random.xlsx"))
    lists: dict[str, Sequence[NamedTuple]] = {"shares": found.shares, "differences": found.differences}
    files = {"plot": str(plot), "output": request.output and str(request.output), "warnings": warnings}
    sizes = [{"group": group} | size._asdict() for group, size in found.sizes.items()]
    figures = {name: [each._asdict() for each in items] for name, items in lists.items()}
    return Outcome(figures | {"groups": sizes, "more_labels": found.more_labels} | files)


def _hashed(request: Request) -> str:
    return hash_of([request.by, request.sample])[:6]


def _rows(fitting: Run) -> list[Example]:
    """Return every row of train in the file's order, and then those of `dataset.unlabelled`, each with its file."""
    dataset, train = fitting.components.dataset, fitting.corpora["train"]
    rows = sorted((*train.examples, *train.unlabelled), key=lambda row: row.line or 0)
    if "unlabelled" not in dataset.paths():
        return rows
    # The labelled texts are often a copy of some rows of the whole corpus, and must not count twice.
    left = Counter(row.input for row in rows)
    for row in dataset.read(fitting.task, "unlabelled").examples:
        left[row.input] -= 1
        if left[row.input] < 0:
            rows.append(replace(row, file=row.file or dataset.files()["unlabelled"]))
    return rows


def _layouts(fitting: Run) -> dict[Path | None, Layout]:
    """Open the table of each row's file. Train's is under None, as its rows name no file."""
    dataset = fitting.components.dataset
    train, options = dataset.files()["train"], dataset.read_options()
    has_sets = fitting.task.kind == "multilabel"
    layout = set_cells(train, options).layout if has_sets else labelled_texts(train, options)[0]
    layouts: dict[Path | None, Layout] = {None: layout}
    for path in dataset.paths().get("unlabelled", ()):
        layouts[path] = open_texts(path, options_for("unlabelled", options, path))
    return layouts


def _columns(layouts: Mapping[Path | None, Layout], rows: list[Example]) -> dict[str, list[str]]:
    traits = {file: row_traits(layout) for file, layout in layouts.items()}
    shared = [name for name in traits[None] if all(name in each for each in traits.values())]
    return {name: [traits[row.file][name].get(row.line or 0, "") for row in rows] for name in shared}


def _groups(layouts: Mapping[Path | None, Layout], rows: list[Example], by: str) -> tuple[list[str], bool]:
    by_file = {file: row_groups(layout, by) for file, layout in layouts.items()}
    train, in_time = layouts[None].table.path, by_file[None][1]
    groups = [by_file[row.file][0][row.line or 0] for row in rows]
    if (count := len(set(groups))) > MOST_GROUPS:
        message = f"by={by} makes {count:,} groups, and the limit is {MOST_GROUPS}."
        raise InputError(f"{message} For dates, write by=COLUMN:month or by=COLUMN:year.", train, key="by")
    return groups, in_time
