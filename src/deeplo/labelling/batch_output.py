"""Writing a batch for the user's labelled file, without replacing anybody's work."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.overwriting import holds_no_work, require_writable, work_in_the_way
from deeplo.formats.batches.batch import READ_OPTIONS, Origin, Suggestion
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.labelling.batch_answers import answered
from deeplo.labelling.batch_files import read_batch, write_batch
from deeplo.labelling.batch_sources import Unlabelled, conllu_field, own_extension
from deeplo.labelling.ledger import Ledger, relative_path
from deeplo.runner.run import Run


class BatchOutput:
    """A file that may be written. `goes_to` is a good output for `accept`, and `choices` are the labels so far."""

    def __init__(self, run: Run | Unlabelled, ledger: Ledger, path: Path, overwrite: bool) -> None:
        self.run, self.ledger, self.path, self.overwrite = run, ledger, path, overwrite
        self.train = run.components.dataset.files()["train"]
        self.goes_to = self.train if ledger.written(self.train) else Path(f"{self.train.stem}-more{own_extension(run)}")
        names = run.task.label_counts(run.corpora["train"].examples)
        self.choices = [] if isinstance(run, Unlabelled) else run.task.label_choices(names)
        self._require_nothing_to_lose()

    def write(self, suggestions: Sequence[Suggestion]) -> None:
        task, dataset = self.run.task, self.run.components.dataset
        given = {name: getattr(dataset, name) for name in READ_OPTIONS}
        origin = Origin(
            task.name,
            self._paths(self.train),
            self.ledger.describe(self.train, task.name).sha256,
            {name: value for name, value in given.items() if value != getattr(ReadOptions, name)},
            self._paths(self.ledger.out),
            conllu_field(self.run),
            task.label_type.columns,
            isinstance(self.run, Unlabelled) and self.run.is_raw,
        )
        style = CsvStyle.of(self.train, self.run.corpora["train"].facts)
        self._require_nothing_to_lose()  # once more, since fitting takes a while
        write_batch(self.path, suggestions, origin, self.choices if task.label_type.has_menu else (), style.delimiter)

    def _require_nothing_to_lose(self) -> None:
        """Refuse to replace the file, unless it holds no work or is a batch whose answers are all in train."""
        require_writable(self.path, [path for paths in self.run.components.dataset.paths().values() for path in paths])
        if self.overwrite or holds_no_work(self.path):
            return
        labelled = {(example.input, example.label) for example in self.run.corpora["train"].examples}
        with suppress(InputError):
            earlier = answered(batch := read_batch(self.path), self.run.task, ())
            has_more = earlier.unfinished or batch.conllu or any(answer.others for answer in batch.answers)
            if not has_more and all((each.input, each.label) in labelled for each in earlier.examples):
                return
        raise work_in_the_way(self.path)

    def _paths(self, path: Path) -> list[str]:
        """The absolute path is for a batch that moves alone, and the relative one for a project that moves whole."""
        return [path.absolute().as_posix(), relative_path(path, self.path.parent)]
