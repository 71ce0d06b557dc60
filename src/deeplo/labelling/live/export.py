"""Writing the user's own file anew, with the labels of the page in it."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from deeplo.core.errors import InputError, Notice, require
from deeplo.core.system.files import content_hash
from deeplo.core.system.overwriting import holds_no_work
from deeplo.datasets.user_files import options_for
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents import Edit, table_document
from deeplo.formats.documents.document import Value
from deeplo.formats.documents.view import Entry, Extras
from deeplo.labelling.accept import earlier_entries, write_output
from deeplo.labelling.batch_sources import labelled_extension
from deeplo.labelling.batch_views import pool_extras
from deeplo.labelling.labelled_copy import LabelledFile, WithoutLabels
from deeplo.labelling.ledger import Labelled, Ledger
from deeplo.labelling.live.journal import Journal
from deeplo.labelling.live.sources import Sources
from deeplo.tasks.classification.set_cells import IndicatorCells, set_cells


class Changes(NamedTuple):
    """What an export needs of the journal, copied so that labelling can go on while the file is written."""

    entries: list[Entry]
    keys: frozenset[str]
    disputed: int
    through: int

    @classmethod
    def of(cls, journal: Journal) -> "Changes":
        """Collect each label that the user's file does not have, unless annotators still disagree about it."""
        rows, entries, to_json = journal.sources.labelled, [], journal.sources.task.label_type.to_json
        for key, label in journal.labels.items():
            is_new = key not in rows or to_json(rows[key].label) != to_json(
                label
            )  # glosses equal whatever their morphemes
            if is_new and key not in journal.disputed and (example := journal.example(key)):
                entries.append(Entry(replace(example, id=rows[key].id if key in rows else key)))
        return cls(entries, frozenset(journal.answers), len(journal.disputed), journal.last)


class Exported(NamedTuple):
    """`keys` are the `dataset.*` keys that read the file at `path`."""

    path: Path
    keys: dict[str, Any]
    notices: list[Notice]


def export(sources: Sources, changes: Changes, ledger: Ledger, output: Path | None) -> Exported:
    """Write to `output`, or else beside the user's file. Only a file that is still as deeplo wrote it is replaced."""
    require(changes.entries, "There is no new label to export yet.")
    task, path = sources.task, sources.path
    with ledger.lock("accept"), tempfile.TemporaryDirectory() as scratch:
        source = ledger.describe(path, task.name)
        output = next(each for each in _names(sources, source, output) if _is_free(each, sources, source, ledger))
        before = content_hash(output) if output.exists() else None
        earlier = ledger.written(output) if before else None
        # An output that `accept` wrote may hold answers of release 0.1, and cells that an annotator added.
        kept = earlier_entries(task, output, earlier) if earlier else {}
        extras = ledger.extras(task.name) | _extras(sources, {key_of(each.example.input) for each in changes.entries})
        extras |= {key_of(text): entry.extras for text, entry in kept.items()}
        entries = [
            *(entry for text, entry in kept.items() if key_of(text) not in changes.keys),
            *(each._replace(extras=extras.get(each.example.id, Extras())) for each in changes.entries),
        ]
        answered = {key_of(entry.example.input) for entry in entries} - (sources.labelled.keys() - changes.keys)
        accepted = sorted({*source.accepted, *answered})
        record = replace(source, path=str(output.resolve()), accepted=accepted, through=changes.through)
        train = _with_columns_for(entries, _as_it_is_now(sources, Path(scratch)), Path(scratch))
        keys, notices = write_output(train, entries, record, ledger, output, before, ledger.written(path))
    if changes.disputed:
        notices.append(Notice(f"Left out until their disagreement is settled: {changes.disputed:,}."))
    return Exported(output, keys, notices if sources.train.examples else [n for n in notices if n.file is None])


def _names(sources: Sources, source: Labelled, output: Path | None) -> Iterator[Path]:
    """Yield names to try. A number goes after a name that is taken."""
    if output is None:
        suffix = labelled_extension(sources.task, sources.path, sources.train.facts.get("format"))
        output = sources.path.with_name(f"{Path(source.original).stem}-labelled{suffix}")
    return chain([output], (output.with_stem(f"{output.stem}-{number}") for number in count(2)))


def _is_free(output: Path, sources: Sources, source: Labelled, ledger: Ledger) -> bool:
    if not output.exists():
        return True
    if not output.is_file() or any(map(output.samefile, chain(*sources.dataset.paths().values()))):
        return False
    earlier = ledger.written(output)
    return holds_no_work(output) if earlier is None else earlier.is_related_to(source)


def _extras(sources: Sources, keys: set[str]) -> dict[str, Extras]:
    found: dict[str, Extras] = {}
    own = () if sources.train.examples else (sources.path,)
    for path in dict.fromkeys((*own, *sources.dataset.paths().get("unlabelled", ()))):
        options = options_for("unlabelled", sources.dataset.read_options(), path)
        with suppress(InputError):  # the pool was read, but not as rows: it is an interlinear sheet, say
            found = pool_extras(sources.task, path, options, keys) | found
    return found


def _as_it_is_now(sources: Sources, scratch: Path) -> LabelledFile:
    task, path, options = sources.task, sources.path, sources.dataset.read_options()
    if sources.train.examples:
        return LabelledFile.read(task, path, options)
    return WithoutLabels.of(task, path, options, scratch)


def _with_columns_for(entries: list[Entry], train: LabelledFile, scratch: Path) -> LabelledFile:
    """If the table has a column for each label, return a copy in `scratch` that has one for each new label too."""
    if train.task.kind != "multilabel" or not train.corpus.examples:
        return train
    cells = set_cells(train.path, train.options)
    if not isinstance(cells, IndicatorCells) or (header := cells.layout.header) is None:
        return train
    if not (names := sorted({name for entry in entries for name in entry.example.label} - cells.columns.keys())):
        return train
    document, copy = table_document(cells.layout.table), scratch / train.path.name
    new: dict[int, Value] = dict(enumerate(names, max(document.width(), len(header.cells))))
    rows = [Edit(each.line or 0, dict.fromkeys(new, cells.no)) for each in train.corpus.examples]
    document.write(copy, [Edit(header.line, new), *rows])
    columns = "+".join(str(number + 1) for number in (*cells.columns.values(), *new))
    return LabelledFile.read(train.task, copy, replace(train.options, encoding=None, label_column=columns))
