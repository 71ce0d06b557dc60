"""`deeplo compare`: which technique helps on these labels, and the best model."""

import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from deeplo.cli.command import Command, Interrupted, Outcome
from deeplo.cli.report import present
from deeplo.compare.clock import Clock
from deeplo.compare.conclusion import Conclusion
from deeplo.compare.folds import on_folds
from deeplo.compare.proposals import plain_models
from deeplo.compare.race import Race
from deeplo.compare.request import CompareRequest
from deeplo.compare.runs import FoldRequest, RefitRequest
from deeplo.compare.search_space import SearchSpace
from deeplo.config.compose import Configs
from deeplo.core.errors import amount, require
from deeplo.report.comparison import duration
from deeplo.report.console import Messages, console_for
from deeplo.report.studies import Study
from deeplo.report.tables import Table
from deeplo.report.terminal.live import LiveRanking
from deeplo.report.terminal.reading import download, read_aloud
from deeplo.runner import inputs
from deeplo.runner.workers.pool import WorkerPool
from deeplo.store.runs import Store

_STOPS = (Interrupted, KeyboardInterrupt)


def run(command: Command) -> Outcome:
    require(not command.shows_config, "compare runs many configs. To see one, leave out the word compare.")
    space, clock = enter(command.arguments, command.config_dirs)
    if space.command_options.dry_run:
        return _dry_run(space)
    study, status = run_comparison(space, clock, ["deeplo", *command.argv])
    outcome = present(study)
    return Outcome(outcome.json, status or outcome.status)


def enter(arguments: Sequence[str], config_dirs: Sequence[Path]) -> tuple[SearchSpace, Clock]:
    started, configs = time.monotonic(), Configs(config_dirs)
    request = CompareRequest.parse(arguments, configs)
    return SearchSpace(request, configs), Clock(request.budget, started)


def run_comparison(space: SearchSpace, clock: Clock, command: Sequence[str]) -> tuple[Study, int]:
    """The saved study, and the exit status of an interruption or 0."""
    messages, options = Messages(), space.command_options
    (store := Store(options.out)).create()
    sources = inputs.sources([space.default_job])
    with clock.paused():
        download(sources, messages)
    read_aloud(sources, messages)
    ((task, dataset),) = sources
    space, draw, about_dev = on_folds(space, dataset.load(task))
    messages.say(
        f"Comparing on {amount(task.counts(draw.whole.labelled))}, in {len(draw.folds)} folds. {about_dev}".strip()
    )
    with (
        WorkerPool[FoldRequest | RefitRequest](store, options.workers, threads=1) as pool,
        LiveRanking(messages) as live,
    ):
        conclusion, status = _conclude(Race(space, draw, pool, clock, live.receive), live, messages)
    results, notes = conclusion.results(), conclusion.notes()
    for note in notes:
        messages.warn(note)
    study = Study(store.new_study(f"compare-{task.name}"), command, results, notes, None, "", conclusion.answer)
    study.save()
    return study, status


def _conclude(race: Race, live: LiveRanking, messages: Messages) -> tuple[Conclusion, int]:
    """A first Ctrl-C, whenever it comes, still ends with a model. A second, or SIGTERM, ends with the answer alone."""
    show, conclusion = partial(live.show, race), None
    try:
        race.run(show)
        conclusion = Conclusion(race)
        if over := conclusion.overtime():
            messages.say(f"Refitting the winner and scoring test may take {duration(over)} more than the budget.")
        conclusion.finish(show)
        return conclusion, 0
    except _STOPS as stop:
        if not race.eligible():
            raise
        status = _status(stop)
    conclusion = conclusion or Conclusion(race)
    if conclusion.answer.best is None:
        conclusion.interrupt()
        if status == 128 + signal.SIGINT:
            messages.say(f"Interrupted. Refitting {conclusion.winner.name}, the best so far; Ctrl-C again skips that.")
            with suppress(*_STOPS):
                conclusion.finish(show)
    return conclusion, status


def _status(stop: BaseException) -> int:
    return stop.status if isinstance(stop, Interrupted) else 128 + signal.SIGINT


def _dry_run(space: SearchSpace) -> Outcome:
    specs = plain_models(space)
    Table(["status", "candidate"], [["planned", str(each.combination)] for each in specs], 2).show(
        console_for(sys.stdout)
    )
    print("\nVectors and strategies are then tried on whichever does best.")
    pins = inputs.pins_of(inputs.sources([space.default_job]))
    missing = [*map(str, space.planner.missing), *(str(pin) for pin in pins if not pin.is_on_disk())]
    missing += space.planner.pinner.to_download
    for name in missing:
        print(f"Missing: {name}")
    runs = [each.job.result("planned", path=None, cached=False, axes={}) for each in specs]
    return Outcome({"runs": runs, "table": None, "report": None, "best": None, "missing": missing})
