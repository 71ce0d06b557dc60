"""Choosing the next batch for an annotator."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deeplo.data.errors import InputError, Notice, require, require_at_least
from deeplo.data.examples import Example
from deeplo.data.formats.batch import READ_OPTIONS, Origin, Suggestion, key_of
from deeplo.data.formats.csv_style import CsvStyle
from deeplo.data.learner import seeded
from deeplo.strategies.queries import Query, QueryName, least_confidence, open_questions, within_budget
from deeplo.study.ledger import Ledger, relative_path
from deeplo.study.run import Run
from deeplo.tasks.batch_answers import answered
from deeplo.tasks.batch_files import read_batch, write_batch

_MOST_CANDIDATES = 20_000
_DOUBTFUL = 0.4  # the chance that a guess is wrong
_CONTEXT_WORDS = 5


@dataclass(frozen=True, kw_only=True)
class Request:
    """`size` is in the task's unit."""

    output: Path
    size: int = 100
    query: QueryName = "diverse"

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
    """Fit the run's learner on all of train, and write what it most wants labelled of what no batch has had."""
    task, train, query = run.task, run.corpora["train"].examples, Query(request.query)
    if refusal := query.refusal(run.offers):
        raise InputError(f"model={run.job.setup.choices['model']} {refusal.reason}.")
    _require_nothing_to_lose(request.output, run)
    earlier = ledger.suggested(task.name)
    questions = open_questions((each for each in run.pool if key_of(each.input) not in earlier), train, task)
    again = f"To have an earlier batch's examples suggested again, delete its file in {ledger.folder}."
    require(questions, f"All of dataset.unlabelled is labelled, held out or suggested already. {again}")
    shortest = min(question.cost for question in questions)
    require(shortest <= request.size, f"The shortest example left has {shortest} {task.unit}. Raise size.")

    model, rng = run.fit_on_all_labels().model, seeded(run.job.seed, f"suggest {len(earlier)}")
    candidates = rng.sample(questions, min(len(questions), max(_MOST_CANDIDATES, request.size)))
    order = query.order(candidates, model, train, request.size, rng)
    chosen = within_budget((candidates[number] for number in order), request.size)
    contexts = _contexts(chosen, run.pool) if task.kind == "transduction" else {}
    suggestions = [
        Suggestion(
            each.input,
            task.example(each.id, each.input, guess.label).label,  # as the task spells it, with spans well formed
            (least_confidence(guess) > _DOUBTFUL).tolist(),
            contexts.get(each.id, ""),
        )
        for each, guess in zip(chosen, model.predict(chosen), strict=True)
    ]
    dataset = run.components.dataset
    path = dataset.files()["train"]
    options = {name: value for name in READ_OPTIONS if (value := getattr(dataset, name)) is not None}
    file = ledger.describe(path, task.name)
    origin = Origin(task.name, _paths(path, request), file.sha256, options, _paths(ledger.out, request))
    ledger.folder.mkdir(parents=True, exist_ok=True)
    style = CsvStyle.of(path, run.corpora["train"].facts)
    write_batch(request.output, suggestions, origin, task.label_choices(task.label_counts(train)), style.delimiter)
    ledger.note_batch(request.output, task.name, [key_of(example.input) for example in chosen])
    doubtful = sum(sum(each.doubtful) for each in suggestions)
    goes_to = path if ledger.written(path) else Path(f"{path.stem}-more.tsv")
    notices = [*run.notices, *ledger.left_behind(file, train)]
    return Suggested(task.counts(chosen), doubtful, len(questions) - len(chosen), goes_to, notices)


def _require_nothing_to_lose(output: Path, run: Run) -> None:
    """The only file that may be replaced is a batch that train has all of."""
    if not output.exists():
        return
    labelled = {(example.input, example.label) for example in run.corpora["train"].examples}
    with suppress(InputError):
        earlier = answered(read_batch(output), run.task, ())
        if not earlier.unfinished and all((each.input, each.label) in labelled for each in earlier.examples):
            return
    raise InputError("This file exists, and may hold work that is not in dataset.train. Name a new one.", output)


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
