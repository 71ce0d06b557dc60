"""Choosing the next batch for an annotator."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from deeplo.core.errors import InputError, Notice, require, require_at_least
from deeplo.core.examples import Example, Prediction, parts
from deeplo.core.labels.glosses import TRANSLATION
from deeplo.core.learner import Context, seeded
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.formats.batches.batch import Suggestion, key_of
from deeplo.formats.documents.view import Extras
from deeplo.labelling.batch_output import BatchOutput
from deeplo.labelling.batch_sources import (
    Unlabelled,
    extras_in_pool,
    extras_in_train,
    tags_so_far,
    with_known_layers,
)
from deeplo.labelling.ledger import Ledger
from deeplo.runner.run import Run
from deeplo.strategies.active.centres import Embed, encoder_of, first_order
from deeplo.strategies.active.queries import Query, QueryName
from deeplo.strategies.active.questions import Question, open_questions, random_order, within_budget

_DOUBTFUL = 0.4  # the chance that a guess is wrong
_CONTEXT_WORDS = 5


@dataclass(frozen=True, kw_only=True)
class Request:
    """`size` is in the task's unit, and `random_share` of it is drawn at random."""

    output: Path
    size: int = 100
    query: QueryName = "diverse"
    random_share: float = 0.2
    overwrite: bool = False

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)
        require(0 <= self.random_share <= 1, "random_share must be from 0 to 1.", key="random_share")


@dataclass(frozen=True)
class Suggested:
    """`left` counts the distinct examples that later batches can draw on; `goes_to` is a good output for `accept`."""

    counts: dict[str, int]
    at_random: int
    doubtful: int
    left: int
    goes_to: Path
    notices: Sequence[Notice]


def suggest(run: Run | Unlabelled, request: Request, ledger: Ledger) -> Suggested:
    """Fit the run's learner on all of train, and write a batch of the most useful examples not suggested before."""
    with ledger.lock("suggest"):  # so that two commands at once suggest different examples
        return _suggest(run, request, ledger)


def _suggest(run: Run | Unlabelled, request: Request, ledger: Ledger) -> Suggested:
    task, train, earlier = run.task, run.corpora["train"].examples, ledger.suggested(run.task.name)
    if isinstance(run, Run) and (refusal := Query(request.query, task.label_type).refusal(run.offers)):
        raise InputError(f"model={run.job.setup.choices['model']} {refusal.reason}.")
    output = BatchOutput(run, ledger, request.output, request.overwrite)
    questions = open_questions((each for each in _pool(run) if key_of(each.input) not in earlier), train, task)
    again = f"To have an earlier batch's examples suggested again, delete its file in {ledger.folder}."
    require(questions, f"All the unlabelled text is labelled, held out or suggested already. {again}")
    shortest = min(question.cost for question in questions)
    require(shortest <= request.size, f"The shortest example left has {shortest} {task.unit}. Raise size.")

    model = run.fit_on_all_labels().model if isinstance(run, Run) else None
    embed = encoder_of(run.components.learner, task, Context(run.job.seed))
    rng = seeded(run.job.seed, f"suggest {len(earlier)}")
    chosen, drawn = choose(task, questions, model, train, embed, request, rng)
    keys = [key_of(example.input) for example in chosen]
    extras = extras_in_pool(run, set(keys))
    guesses = model.predict(with_known_layers(run, chosen, extras)) if model else [None] * len(chosen)
    suggestions = _suggestions(run, chosen, guesses, extras | extras_in_train(run, set(keys)), output.choices)
    output.write(suggestions)
    at_random, labelled = ([key_of(example.input) for example in examples] for examples in (drawn, train))
    raw = run.corpora["unlabelled"].examples if "unlabelled" in run.corpora else run.pool
    texts = len({example.input for example in (*train, *raw)})
    ledger.note_batch(request.output, task.name, keys, extras, at_random, labelled, texts)
    doubtful = sum(sum(each.doubtful) for each in suggestions)
    notices = [*run.notices, *ledger.left_behind(ledger.describe(output.train, task.name), train)]
    return Suggested(task.counts(chosen), len(drawn), doubtful, len(questions) - len(chosen), output.goes_to, notices)


def _pool(run: Run | Unlabelled) -> Sequence[Example]:
    """A run's pool lacks the near-duplicates of what it would hold out. Here nothing is, so they can be drawn."""
    is_held_out = isinstance(run, Run) and run.splits.dev_source == "held_out"
    return run.corpora["unlabelled"].examples if is_held_out else run.pool


def choose(
    task: Task,
    questions: Sequence[Question],
    model: Model | None,
    labelled: Sequence[Example],
    embed: Embed | None,
    request: Request,
    rng: random.Random,
) -> tuple[list[Example], list[Example]]:
    """Return the batch, and those of its examples that were drawn at random.

    They are drawn first, from all the questions, and then spread through the batch. So they are still a random sample
    if the annotator stops halfway.
    """
    at_random = [questions[number] for number in random_order(questions, rng)]
    spent = accumulate(question.cost for question in at_random)
    budget = request.size if request.query == "random" else round(request.random_share * request.size)
    count = sum(total <= budget for total in spent)
    drawn, rest = within_budget(at_random[:count], budget), at_random[count:]
    room = request.size - sum(map(task.cost, drawn))
    if request.query != "random" and room and rest:
        if model is None:
            order = first_order(rest, embed, room, rng)
        else:
            query = Query(request.query, task.label_type, embed=embed)
            order = query.order(rest, model, [*labelled, *drawn], room, rng)
        rest = [rest[number] for number in order]
    picked = within_budget(rest, room)
    sources = [iter(drawn)] * len(drawn) + [iter(picked)] * len(picked)
    return [next(source) for source in rng.sample(sources, len(sources))], drawn


def _suggestions(
    run: Run | Unlabelled,
    chosen: Sequence[Example],
    guesses: Iterable[Prediction | None],
    extras: Mapping[str, Extras],
    choices: Sequence[str],
) -> list[Suggestion]:
    """The tags that a partly tagged sentence has already stand in place of the guesses."""
    contexts = _contexts(chosen, _pool(run)) if run.task.kind == "transduction" else {}
    given, suggestions = tags_so_far(run), []
    for example, guess in zip(chosen, guesses, strict=True):
        key, context = key_of(example.input), contexts.get(example.id, example.features.get(TRANSLATION, ""))
        lines, length = extras.get(key, Extras()).conllu, len(parts(example.input))
        if guess is None:
            blank = [("",) * len(run.task.label_type.columns)] * length
            suggestions.append(Suggestion(example.input, blank, [False] * length, context, lines))
            continue
        label = guess.label
        doubtful = (run.task.label_type.uncertainty(guess) > _DOUBTFUL).tolist()
        if tags := given.get(key):
            label = tuple(tag if tag in choices else guessed for tag, guessed in zip(tags, label, strict=True))
            doubtful = [is_doubtful and tag not in choices for tag, is_doubtful in zip(tags, doubtful, strict=True)]
        label = run.task.example(example.id, example.input, label).label  # with its spans well formed
        rows = run.task.label_type.to_rows(label)
        suggestions.append(Suggestion(example.input, rows, doubtful, context, lines))
    return suggestions


def _contexts(chosen: Sequence[Example], pool: Sequence[Example]) -> dict[str, str]:
    """Each word among its neighbours in the sentence."""
    wanted, contexts = {example.id for example in chosen}, {}
    for place, word in enumerate(pool):
        if word.id in wanted:
            near = pool[max(place - _CONTEXT_WORDS, 0) : place + _CONTEXT_WORDS + 1]
            shown = (each for each in near if each.line == word.line or each.group == word.group)
            contexts[word.id] = " ".join(f"[{each.input}]" if each is word else str(each.input) for each in shown)
    return contexts
