"""Adding what an annotator confirmed in a batch to the labelled data."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, NoLabelsError, Notice, quoted
from deeplo.core.examples import MAIN, Example, Text, parts
from deeplo.core.labels.layers import LayeredLabel
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import content_hash, replacing
from deeplo.core.system.overwriting import holds_no_work, require_writable
from deeplo.core.task import Task
from deeplo.datasets.problems import conflicts
from deeplo.formats.batches.batch import Batch, joined, key_of
from deeplo.formats.documents.view import Entry, Extras
from deeplo.labelling.batch_answers import answered
from deeplo.labelling.labelled_copy import LabelledFile, WithoutLabels, content_of, place, write_copy
from deeplo.labelling.ledger import Labelled, Ledger
from deeplo.store.project import Event
from deeplo.tasks import task_named


@dataclass(frozen=True)
class Request:
    """`options` are the `dataset.*` keys that the command gives. The others are those that the batch was made with."""

    train: Path
    output: Path
    options: Mapping[str, Any]
    new_labels: Sequence[str] = ()
    overwrite: bool = False


@dataclass(frozen=True)
class Accepted:
    """`added` and `total` are in the form of `Task.counts`; `corrected` and `unfinished` count examples.

    `keys` are the `dataset.*` keys that read the output.
    """

    added: dict[str, int]
    total: dict[str, int]
    corrected: int
    unfinished: int
    notices: Sequence[Notice]
    keys: Mapping[str, Any]


def ledger_of(batch: Batch) -> Ledger | None:
    """The one that suggested the batch, wherever this command is run."""
    keys = {answer.id.key for answer in batch.answers if answer.id}
    ledgers = (Ledger(batch.path.parent / each) for each in reversed(batch.origin.out))
    return next((ledger for ledger in ledgers if keys & ledger.suggested(batch.origin.task)), None)


def labelled_file(batch: Batch) -> Path:
    """The file that the batch was suggested from. Of two places that have one, it is the one with that content."""
    found = [path for each in batch.origin.train if (path := batch.path.parent / each).is_file()]
    if not found:
        message = f"This batch adds to {next(iter(batch.origin.train), 'a file')}, which is not there any more."
        raise InputError(f"{message} Say where it is now: dataset.train=FILE.", batch.path)
    return next((path for path in found if content_hash(path) == batch.origin.sha256), found[0])


def accept(batch: Batch, request: Request, ledger: Ledger) -> Accepted:
    """Write train as it is now, what the output has from earlier batches, and the batch's finished examples.

    Commands that share a ledger take turns, so that each builds on what the one before it wrote.
    """
    with ledger.lock("accept"), tempfile.TemporaryDirectory() as scratch:
        return _accept(batch, request, ledger, Path(scratch))


def _train(task: Task, path: Path, options: ReadOptions, is_raw: bool, scratch: Path) -> LabelledFile:
    if not is_raw:
        with suppress(NoLabelsError):
            return LabelledFile.read(task, path, options)
    return WithoutLabels.of(task, path, options, scratch)


def _accept(batch: Batch, request: Request, ledger: Ledger, scratch: Path) -> Accepted:
    task, output = task_named(batch.origin.task), request.output
    source, written = ledger.describe(request.train, task.name), ledger.written(request.train)
    require_writable(output, [batch.path])
    before = content_hash(output) if output.exists() else None
    earlier = _earlier_record(request, source, ledger) if before else None
    is_raw = batch.origin.is_raw and written is None
    train = _train(task, request.train, _options(batch, request, written), is_raw, scratch)
    entries = earlier_entries(task, output, earlier) if earlier else {}
    known = place(train.corpus, list(entries.values()))[1]

    labels = [*task.label_counts(known), *request.new_labels]
    choices = task.label_choices(labels) if task.label_type.is_closed and (known or labels) else ()
    answers = answered(batch, task, choices, {key_of(example.input) for example in known})
    if not batch.origin.train:
        answers = replace(answers, examples=_with_earlier_layers(answers.examples, known))
    _add_answers(task, entries, answers.examples, batch, ledger.extras(task.name))
    examples = place(train.corpus, list(entries.values()))[1]
    corrections = _corrections(task, known, answers.examples, batch.path)
    notices = [*answers.notices, *corrections, *ledger.left_behind(source, examples)]
    keys = _keys(train.options)
    if earlier or not _is_done_already(task, request, examples, train.options):
        accepted = {*source.accepted, *(earlier.accepted if earlier else ()), *map(key_of, entries)}
        record = replace(source, path=str(output.resolve()), accepted=sorted(accepted))
        keys, about_layout = write_output(train, list(entries.values()), record, ledger, output, before, written)
        notices += about_layout
    ledger.project.append(*_decisions(task, answers.examples, train, batch, ledger.corpus_number(source)))
    inputs = {example.input for example in known}
    added = task.counts([example for example in answers.examples if example.input not in inputs])
    return Accepted(added, task.counts(examples), len(corrections), answers.unfinished, notices, keys)


def _with_earlier_layers(answers: Sequence[Example], known: Sequence[Example]) -> list[Example]:
    """A corrected treebank that is no batch may lack a layer. Its sentences then keep the one that they had."""
    earlier = {example.input: example.label for example in known}
    return [replace(each, labels={MAIN: LayeredLabel(earlier.get(each.input, {}) | each.label)}) for each in answers]


def _decisions(task: Task, answers: Sequence[Example], train: LabelledFile, batch: Batch, corpus: int) -> list[Event]:
    """Return the batch's answers as events of the project, which is how the labelling page learns of them."""
    as_json, events = task.label_type.to_json, []
    in_file = {example.input: as_json(example.label) for example in reversed(train.corpus.examples)}
    for each in answers:
        labels = {"label": as_json(each.label), "was": in_file.get(each.input)}
        body = {"key": key_of(each.input), "input": each.input} | labels
        events.append(Event("decision", body, corpus, batch.path.name))
    return events


def _earlier_record(request: Request, source: Labelled, ledger: Ledger) -> Labelled | None:
    """What the ledger knows of the output, if that is still as `accept` wrote it for this data."""
    earlier = ledger.written(request.output)
    if earlier is None or earlier.is_related_to(source):
        return earlier
    if request.overwrite:
        return None
    message = f"This holds task={earlier.task} data that grew from {earlier.original}, and the batch is for"
    raise InputError(f"{message} {request.train}. Name another file as output.", request.output, key="overwrite")


def _options(batch: Batch, request: Request, written: Labelled | None) -> ReadOptions:
    """The ledger knows how a train file that `accept` wrote is read. A key that is new overrides that too."""
    if written is None:
        return ReadOptions(**{**batch.origin.options, **request.options})
    given = {name: value for name, value in request.options.items() if value != batch.origin.options.get(name)}
    return ReadOptions(**{**(written.options or {}), **given, "encoding": None})


def _keys(options: ReadOptions) -> dict[str, Any]:
    changed = {name: value for name, value in asdict(options).items() if value != getattr(ReadOptions(), name)}
    return {name: value for name, value in changed.items() if isinstance(value, int | str)}


def earlier_entries(task: Task, output: Path, earlier: Labelled) -> dict[Text, Entry]:
    """Return the examples that were added to a file since its original, with their other cells."""
    file = LabelledFile.read(task, output, ReadOptions(**earlier.options or {}))
    view, keys = file.view(), set(earlier.accepted)
    extras = view.extras() if view else {}
    examples = (example for example in file.corpus.examples if key_of(example.input) in keys)
    disputed = {example.input for example, _ in conflicts(file.corpus)}
    entries = (Entry(example, extras.get(example.line or 0, Extras())) for example in examples)
    return {
        entry.example.input: entry._replace(
            is_for_every_copy=_has_one_label_a_text(task) and entry.example.input not in disputed
        )
        for entry in entries
    }


def _add_answers(
    task: Task, entries: dict[Text, Entry], answers: Iterable[Example], batch: Batch, suggested: Mapping[str, Extras]
) -> None:
    """An answer has the rest of its row from the pool, and the cells or fields that the annotator filled in."""
    typed = {(each.id.key, each.id.position): each.others for each in batch.answers if each.id and each.others}
    for answer in answers:
        rows = [typed.get((answer.id, position), {}) for position in range(1, len(parts(answer.input)) + 1)]
        extras = entries[answer.input].extras if answer.input in entries else suggested.get(answer.id, Extras())
        typed_in = Extras(rows, batch.conllu.get(answer.id, ()))
        entries[answer.input] = Entry(answer, extras, typed_in, _has_one_label_a_text(task))


def _has_one_label_a_text(task: Task) -> bool:
    """A word's label depends on the words around it, so its copies may differ."""
    return task.kind != "transduction"


def _corrections(task: Task, known: Sequence[Example], answers: Sequence[Example], path: Path) -> list[Notice]:
    """A notice for each answer that replaces an earlier label."""
    same, answered_as = content_of(known), {answer.input: answer.label for answer in answers}
    labels = {each.input: each.label for each in known if each.label != answered_as.get(each.input)}
    notices = []
    for answer in answers:
        if answer.input in labels and (_has_one_label_a_text(task) or (answer.input, answer.label) not in same):
            cells = (map(joined, task.label_type.to_rows(label)) for label in (labels[answer.input], answer.label))
            rows = zip_longest(parts(answer.input), *cells, fillvalue="")
            changes = "; ".join(f"{quoted(text)} was {old}, and is now {new}" for text, old, new in rows if old != new)
            notices.append(Notice(f"{changes}.", path, answer.line))
    return notices


def _is_done_already(task: Task, request: Request, examples: Sequence[Example], options: ReadOptions) -> bool:
    """Whether an output that the ledger does not know has just these examples. If it has other work, it is refused."""
    output = request.output
    is_train = output.exists() and output.samefile(request.train)
    if not is_train and (request.overwrite or holds_no_work(output)):
        return False
    with suppress(InputError):
        if content_of(task.read(output, options, "train").examples) == content_of(examples):
            return True
    message = "Your own files are never rewritten, and there is no record that accept wrote this one as it is now."
    if is_train:
        raise InputError(f"{message} Give the output a new name.", output, key="output")
    advice = f"To build on it, give dataset.train={output} and a new name as output. To replace it, set overwrite=true."
    raise InputError(f"{message} {advice}", output, key="overwrite")


def write_output(
    train: LabelledFile,
    entries: Sequence[Entry],
    record: Labelled,
    ledger: Ledger,
    output: Path,
    before: str | None,
    written: Labelled | None,
) -> tuple[dict[str, Any], list[Notice]]:
    """Replace the output, whose hash must still be `before`. Return the keys that read it, and what it lacks."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder) / f"trial{output.suffix}"
        try:
            options, notices = write_copy(train, entries, trial)
        except InputError as error:
            raise InputError(f"Nothing was written. {error.message}", output) from None
        except OSError as error:
            raise InputError.from_system(OSError(error.errno, error.strerror), output) from None
        keys = _keys(options or ReadOptions())
        is_usual = options is None or (written is not None and written.options is None and not keys)
        with replacing(output) as scratch:
            shutil.copyfile(trial, scratch)
            ledger.note_written(replace(record, sha256=content_hash(trial), options=None if is_usual else keys))
            if before != (content_hash(output) if output.exists() else None):
                raise InputError("This file changed meanwhile, so nothing was written. Repeat the command.", output)
    return keys, notices
