"""What a batch takes from the user's files besides the inputs that it suggests."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from deeplo.core.errors import InputError, NoLabelsError, Notice
from deeplo.core.examples import Corpus, Example
from deeplo.core.task import Task
from deeplo.datasets.user_files import options_for, read_role
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents.conllu_view import ConlluView
from deeplo.formats.documents.view import Extras
from deeplo.formats.sentences.conllu import COLUMNS
from deeplo.formats.sentences.conllu_layers import layers_of
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.tables.table import TABLE_FORMATS
from deeplo.labelling.batch_views import labelled_sentences, labelled_view, pool_extras
from deeplo.runner.job import Components, Job
from deeplo.runner.run import Run
from deeplo.tasks.tagging.reading import COLUMN_EXTENSIONS
from deeplo.tasks.tagging.task import Tagging
from deeplo.tasks.treebank.layers import with_given


@dataclass(frozen=True)
class Unlabelled:
    """Stands in for a `Run` where there are no labels yet, and so nothing to fit."""

    job: Job
    components: Components
    task: Task
    corpora: Mapping[str, Corpus]
    pool: Sequence[Example]
    notices: Sequence[Notice]
    is_raw: bool

    @classmethod
    def read(cls, job: Job, is_raw: bool) -> Self | None:
        """Return None if train has labels. If it `is_raw`, none of its columns is taken for labels."""
        components = Components.of(job.setup.config)
        dataset, task = components.dataset, components.task
        train, others = dataset.files()["train"], dataset.paths().get("unlabelled", ())
        if not is_raw:
            with suppress(NoLabelsError):
                dataset.read(task, "train")
                return None
        own = read_role(task, (train,), dataset.read_options(), "unlabelled")
        more = dataset.read(task, "unlabelled").examples if {*others} - {train} else ()
        corpora = {"train": Corpus((), own.facts)}
        return cls(job, components, task, corpora, [*own.examples, *more], own.notices, is_raw)


def extras_in_pool(run: Run | Unlabelled, keys: set[str]) -> dict[str, Extras]:
    """The other columns, comments and fields that `dataset.unlabelled` has for the examples with these keys."""
    dataset, task = run.components.dataset, run.task.trained_on(run.corpora["train"])
    found: dict[str, Extras] = {}
    for path in dataset.paths().get("unlabelled", ()):
        with suppress(InputError):  # the pool was read, but not as rows: it is an interlinear sheet, say
            found = pool_extras(task, path, options_for("unlabelled", dataset.read_options(), path), keys) | found
    return found


def extras_in_train(run: Run | Unlabelled, keys: set[str]) -> dict[str, Extras]:
    """The lines of those sentences that stand untagged in a treebank, to show in a batch that is CoNLL-U."""
    if not (run.corpora["train"].unlabelled and _format(run) == "conllu"):
        return {}
    return pool_extras(run.task, _train(run), run.components.dataset.read_options(), keys)


def with_known_layers(
    run: Run | Unlabelled, examples: Sequence[Example], extras: Mapping[str, Extras]
) -> Iterator[Example]:
    """Give a treebank's sentences what the pool has annotated already, so that the guesses keep it and build on it."""
    for example in examples:
        if run.task.kind == "treebank" and (lines := extras.get(key_of(example.input), Extras()).conllu):
            sentence = Sentence(list(example.input), [example.line or 0] * len(example.input), conllu=list(lines))
            path = example.file or run.components.dataset.paths()["unlabelled"][0]
            yield with_given(example, layers_of(sentence, path))
        else:
            yield example


def tags_so_far(run: Run | Unlabelled) -> dict[str, list[str]]:
    """The tags of each sentence of train as they were typed, where some sentences are not tagged in full."""
    if not (run.corpora["train"].unlabelled and isinstance(run.task, Tagging)):
        return {}
    file = labelled_sentences(run.task, _train(run), run.components.dataset.read_options())
    return {key_of(tuple(sentence.words)): sentence.tags for sentence in file.sentences}


def conllu_field(run: Run | Unlabelled) -> int | str | None:
    """Where a treebank has its labels, so that a batch in CoNLL-U has them in the same place."""
    dataset = run.components.dataset
    if _format(run) != "conllu" or dataset.train_is_accepted or isinstance(run, Unlabelled):
        return None
    view = labelled_view(run.task, _train(run), dataset.read_options(), "conllu")
    if not isinstance(view, ConlluView):
        return None
    return f"{COLUMNS[view.field.column]}:{view.field.attribute}" if view.field.is_item else view.field.column + 1


def own_extension(run: Run | Unlabelled) -> str:
    """The extension under which `accept` keeps all of train."""
    return labelled_extension(run.task, _train(run), _format(run))


def labelled_extension(task: Task, path: Path, file_format: object) -> str:
    if task.kind == "treebank":
        return ".conllu"
    if file_format in ("toolbox", "backslash", "flextext"):
        return path.suffix
    if file_format == "columns" and path.suffix.lower() in COLUMN_EXTENSIONS:
        return path.suffix
    return f".{file_format}" if file_format in (*TABLE_FORMATS, "conllu") else ".tsv"


def _train(run: Run | Unlabelled) -> Path:
    return run.components.dataset.files()["train"]


def _format(run: Run | Unlabelled) -> object:
    return run.corpora["train"].facts.get("format")
