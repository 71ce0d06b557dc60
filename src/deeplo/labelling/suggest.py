"""Choosing the next batch for an annotator."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError, Notice, require, require_at_least
from deeplo.core.examples import Example, Prediction
from deeplo.core.labels.glosses import TRANSLATION
from deeplo.core.learner import seeded
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.overwriting import holds_no_work, require_writable, work_in_the_way
from deeplo.formats.batches.batch import READ_OPTIONS, Origin, Suggestion, key_of
from deeplo.formats.documents.view import Extras
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.labelling.batch_answers import answered
from deeplo.labelling.batch_files import read_batch, write_batch
from deeplo.labelling.batch_sources import (
    conllu_field,
    extras_in_pool,
    extras_in_train,
    own_extension,
    tags_so_far,
    with_known_layers,
)
from deeplo.labelling.ledger import Ledger, relative_path
from deeplo.runner.run import Run
from deeplo.strategies.active.queries import Query, QueryName
from deeplo.strategies.active.questions import open_questions, within_budget

_MOST_CANDIDATES = 20_000
_DOUBTFUL = 0.4  # the chance that a guess is wrong
_CONTEXT_WORDS = 5


@dataclass(frozen=True, kw_only=True)
class Request:
    """`size` is in the task's unit."""

    output: Path
    size: int = 100
    query: QueryName = "diverse"
    overwrite: bool = False

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)


@dataclass(frozen=True)
class Suggested:
    """`left` counts the distinct examples that later batches can draw on; `goes_to` is a good output for `accept`."""

    counts: dict[str, int]
    doubtful: int
    left: int
    goes_to: Path
    notices: Sequence[Notice]


def suggest(run: Run, request: Request, ledger: Ledger) -> Suggested:
    """Fit the run's learner on all of train, and write a batch of the most useful examples not suggested before."""
    with ledger.lock("suggest"):  # so that two commands at once suggest different examples
        return _suggest(run, request, ledger)


def _suggest(run: Run, request: Request, ledger: Ledger) -> Suggested:
    task, train, query = run.task, run.corpora["train"].examples, Query(request.query, run.task.label_type)
    if refusal := query.refusal(run.offers):
        raise InputError(f"model={run.job.setup.choices['model']} {refusal.reason}.")
    _require_nothing_to_lose(request, run)
    earlier = ledger.suggested(task.name)
    questions = open_questions((each for each in run.pool if key_of(each.input) not in earlier), train, task)
    again = f"To have an earlier batch's examples suggested again, delete its file in {ledger.folder}."
    require(questions, f"All the unlabelled text is labelled, held out or suggested already. {again}")
    shortest = min(question.cost for question in questions)
    require(shortest <= request.size, f"The shortest example left has {shortest} {task.unit}. Raise size.")

    model, rng = run.fit_on_all_labels().model, seeded(run.job.seed, f"suggest {len(earlier)}")
    candidates = rng.sample(questions, min(len(questions), max(_MOST_CANDIDATES, request.size)))
    order = query.order(candidates, model, train, request.size, rng)
    chosen = within_budget((candidates[number] for number in order), request.size)
    dataset, keys = run.components.dataset, [key_of(example.input) for example in chosen]
    extras, choices = extras_in_pool(run, set(keys)), task.label_choices(task.label_counts(train))
    guesses = model.predict(with_known_layers(run, chosen, extras))
    suggestions = _suggestions(run, chosen, guesses, extras | extras_in_train(run, set(keys)), choices)
    path = dataset.files()["train"]
    options = {name: value for name in READ_OPTIONS if (value := getattr(dataset, name)) != getattr(ReadOptions, name)}
    file = ledger.describe(path, task.name)
    origin = Origin(
        task.name,
        _paths(path, request),
        file.sha256,
        options,
        _paths(ledger.out, request),
        conllu_field(run),
        task.label_type.columns,
    )
    style = CsvStyle.of(path, run.corpora["train"].facts)
    _require_nothing_to_lose(request, run)  # once more, since fitting takes a while
    write_batch(request.output, suggestions, origin, choices if task.label_type.has_menu else (), style.delimiter)
    ledger.note_batch(request.output, task.name, keys, extras)
    doubtful = sum(sum(each.doubtful) for each in suggestions)
    goes_to = path if ledger.written(path) else Path(f"{path.stem}-more{own_extension(run)}")
    notices = [*run.notices, *ledger.left_behind(file, train)]
    return Suggested(task.counts(chosen), doubtful, len(questions) - len(chosen), goes_to, notices)


def _suggestions(
    run: Run,
    chosen: Sequence[Example],
    guesses: Iterable[Prediction],
    extras: Mapping[str, Extras],
    choices: Sequence[str],
) -> list[Suggestion]:
    """The tags that a partly tagged sentence has already stand in place of the guesses."""
    contexts = _contexts(chosen, run.pool) if run.task.kind == "transduction" else {}
    given, suggestions = tags_so_far(run), []
    for example, guess in zip(chosen, guesses, strict=True):
        key, label = key_of(example.input), guess.label
        doubtful = (run.task.label_type.uncertainty(guess) > _DOUBTFUL).tolist()
        if tags := given.get(key):
            label = tuple(tag if tag in choices else guessed for tag, guessed in zip(tags, label, strict=True))
            doubtful = [is_doubtful and tag not in choices for tag, is_doubtful in zip(tags, doubtful, strict=True)]
        label = run.task.example(example.id, example.input, label).label  # with its spans well formed
        rows = run.task.label_type.to_rows(label)
        context = contexts.get(example.id, example.features.get(TRANSLATION, ""))
        lines = extras.get(key, Extras()).conllu
        suggestions.append(Suggestion(example.input, rows, doubtful, context, lines))
    return suggestions


def _require_nothing_to_lose(request: Request, run: Run) -> None:
    """Refuse to replace the output, unless it holds no work or is a batch whose answers are all in train."""
    output, dataset = request.output, run.components.dataset
    require_writable(output, [path for paths in dataset.paths().values() for path in paths])
    if request.overwrite or holds_no_work(output):
        return
    labelled = {(example.input, example.label) for example in run.corpora["train"].examples}
    with suppress(InputError):
        earlier = answered(batch := read_batch(output), run.task, ())
        has_more = earlier.unfinished or batch.conllu or any(answer.others for answer in batch.answers)
        if not has_more and all((each.input, each.label) in labelled for each in earlier.examples):
            return
    raise work_in_the_way(output)


def _paths(path: Path, request: Request) -> list[str]:
    """The absolute path is for a batch that moves alone, and the relative one for a project that moves whole."""
    return [path.absolute().as_posix(), relative_path(path, request.output.parent)]


def _contexts(chosen: Sequence[Example], pool: Sequence[Example]) -> dict[str, str]:
    """Each word among its neighbours in the sentence."""
    wanted, contexts = {example.id for example in chosen}, {}
    for place, word in enumerate(pool):
        if word.id in wanted:
            near = pool[max(place - _CONTEXT_WORDS, 0) : place + _CONTEXT_WORDS + 1]
            shown = (each for each in near if each.line == word.line or each.group == word.group)
            contexts[word.id] = " ".join(f"[{each.input}]" if each is word else str(each.input) for each in shown)
    return contexts
