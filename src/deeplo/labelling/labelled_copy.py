"""Writing the user's labelled file anew, with the accepted examples in it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import NAMED_GROUP, Corpus, Example, Text, as_string
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.user_files import options_for
from deeplo.formats.documents.table_view import TableView
from deeplo.formats.documents.view import Entry, FileView
from deeplo.formats.tables.csv_style import PLAIN, CsvStyle
from deeplo.labelling.batch_views import labelled_view, view_for_first_labels

_MARK = "\ufeff".encode()


@dataclass(frozen=True)
class LabelledFile:
    """A file as a task has read it."""

    task: Task
    path: Path
    options: ReadOptions
    corpus: Corpus

    @classmethod
    def read(cls, task: Task, path: Path, options: ReadOptions) -> "LabelledFile":
        return cls(task, path, options, task.read(path, options, "train"))

    def view(self) -> FileView | None:
        return labelled_view(self.task, self.path, self.options, self.corpus.facts.get("format"))


@dataclass(frozen=True)
class WithoutLabels(LabelledFile):
    """A file that gets its first labels."""

    first_view: FileView | None

    @classmethod
    def of(cls, task: Task, path: Path, options: ReadOptions, scratch: Path) -> "WithoutLabels":
        """`scratch` is a folder that lasts until the file has been written."""
        raw, view = task.read_unlabelled(path, options_for("unlabelled", options, path), "train"), None
        with suppress(InputError):
            view = view_for_first_labels(task, path, options, raw.facts.get("format"), scratch)
        return cls(task, path, options, replace(raw, examples=(), unlabelled=raw.examples), view)

    def view(self) -> FileView | None:
        return self.first_view


def write_copy(train: LabelledFile, entries: Sequence[Entry], output: Path) -> tuple[ReadOptions | None, list[Notice]]:
    """Write train with the entries to a scratch file, and check that it reads back as the same examples.

    Return the options that read it. They are None if its format has no room for the layout of train, so that it has
    the task's usual one.
    """
    placed, examples = place(train.corpus, entries)
    view = train.view()
    if view is not None and view.can_write(output):
        with suppress(InputError):
            return _write_into(train, view, placed, examples, output), []
    train.task.write(examples, output)
    if (style := CsvStyle.of(train.path, train.corpus.facts)) != PLAIN and output.suffix.lower() == ".csv":
        style.apply(output)
    usual = LabelledFile.read(train.task, output, ReadOptions())
    _require_same(usual.corpus.examples, examples)
    options = None
    if (usual_view := usual.view()) is not None:
        fuller = output.with_stem("fuller")
        with suppress(InputError):
            options = _write_into(usual, usual_view, place(usual.corpus, entries)[0], examples, fuller)
            fuller.replace(output)
    is_all = isinstance(view, TableView) and view.document.width() <= 2 and not train.corpus.unlabelled
    message = f"Of this file, only the inputs and labels go into the {output.suffix} file. All else stays here."
    return None if options == ReadOptions() else options, [] if is_all else [Notice(message, train.path)]


def place(corpus: Corpus, entries: Sequence[Entry]) -> tuple[list[Entry], list[Example]]:
    """Each entry with the line of the row that has its input, or None; and all labelled examples afterwards.

    Of several such rows, it takes that with its id, then one with the same label, then the last with another, and
    then the first without one. An entry for every copy also corrects the other labelled rows.
    """
    rows: dict[Text, list[Example]] = {}
    for example in (*reversed(corpus.examples), *corpus.unlabelled):
        rows.setdefault(example.input, []).append(example)
    examples, placed = {example.id: example for example in corpus.examples}, []
    for number, entry in enumerate(entries):
        own = rows.get(entry.example.input, [])
        if not entry.is_for_every_copy:
            own = [each for each in own if each.id == entry.example.id] or own
        row = next((each for each in own if each.labels == entry.example.labels), own[0] if own else None)
        example = replace(
            row or replace(entry.example, id=f"accepted:{number}", line=None), labels=entry.example.labels
        )
        if row is None and _has_documents(corpus):
            example = replace(example, document=example.id)
        examples[example.id] = example
        placed.append(entry._replace(example=example))
        for copy in own if entry.is_for_every_copy else ():
            if copy is not row and copy.labels and copy.labels != example.labels:
                examples[copy.id] = replace(copy, labels=example.labels)
                placed.append(Entry(examples[copy.id]))
    return placed, list(examples.values())


def _has_documents(corpus: Corpus) -> bool:
    return any(each.document and not each.document.startswith(NAMED_GROUP) for each in corpus.examples)


def _write_into(
    file: LabelledFile, view: FileView, entries: Sequence[Entry], examples: Sequence[Example], output: Path
) -> ReadOptions:
    if file.corpus.facts.get("scheme", "BIO") != "BIO":  # the answers are BIO, and one file has one scheme
        answered = {entry.example.id for entry in entries}
        entries = [*(Entry(each) for each in file.corpus.examples if each.id not in answered), *entries]
    view.write_entries(output, entries, _has_documents(file.corpus))
    options = replace(file.options, encoding=None)
    if not view.can_keep(output):
        options = replace(options, format=None, delimiter=None, quote=None, header=None)
    if file.options.encoding and output.suffix.lower() != ".xlsx":
        content = output.read_bytes()  # a mark keeps it UTF-8 beside a pool that still needs dataset.encoding
        output.write_bytes(content if content.isascii() else _MARK + content.removeprefix(_MARK))
    try:
        _require_same(file.task.read(output, options, "train").examples, examples)
    except InputError:
        if not (isinstance(view, TableView) and view.header and view.label is not None):
            raise
        # A column that came with the new examples may look like that of the texts or of the labels.
        options = replace(options, text_column=view.header.cell(view.text), label_column=view.header.cell(view.label))
        _require_same(file.task.read(output, options, "train").examples, examples)
    return options


def content_of(examples: Sequence[Example]) -> Counter[tuple[Text, Text]]:
    return Counter((example.input, example.label) for example in examples)


def _require_same(read: Sequence[Example], wanted: Sequence[Example]) -> None:
    if content_of(read) != content_of(wanted):
        lost, _ = next(iter(content_of(wanted) - content_of(read) or content_of(wanted)))
        raise InputError(f"This format cannot hold {quoted(as_string(lost))} unchanged. Write .jsonl instead.")
