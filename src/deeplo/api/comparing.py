"""Running a comparison, for `deeplo.compare` and for the command."""

import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deeplo.api.arguments import Folders, command_words, folders_of
from deeplo.compare.clock import Clock
from deeplo.compare.conclusion import Conclusion
from deeplo.compare.folds import on_folds
from deeplo.compare.race import Race
from deeplo.compare.request import CompareRequest
from deeplo.compare.runs import FoldRequest, RefitRequest
from deeplo.compare.search_space import SearchSpace
from deeplo.config.compose import Configs
from deeplo.core.errors import Interrupted, amount, require
from deeplo.report.comparison import ComparisonReport, duration
from deeplo.report.console import Messages
from deeplo.report.files import write_comparison
from deeplo.report.studies import Study
from deeplo.report.terminal.live import LiveRanking
from deeplo.report.terminal.reading import download, read_aloud
from deeplo.runner import inputs
from deeplo.runner.workers.pool import WorkerPool
from deeplo.store.runs import Store

if TYPE_CHECKING:
    import pandas as pd

_STOPS = (Interrupted, KeyboardInterrupt)


def compare(*arguments: str, config_dirs: Folders = (), **keys: Any) -> "pd.DataFrame":
    """Try the techniques that suit the data, and keep the best model, as `deeplo compare` does.

    Args:
        arguments: The command's words, such as `"budget=2m"`.
        config_dirs: Folders with your own models and strategies, like `--config-dir`.
        keys: The same keys as keywords. Nest dictionaries, or write `__` for a dot. A DataFrame can stand for a file.

    Returns:
        A row for each candidate, the winner first. Its `attrs` has `best`, which is the run to `deeplo.load`, and the
        other fields of the command's JSON but `runs` and `comparisons`.

    >>> import deeplo
    >>> table = deeplo.compare(task="pos", dataset="toy", model="hmm", embeddings="none", strategy="supervised")
    >>> model = deeplo.load(table.attrs["best"])
    """
    import pandas as pd

    folders = folders_of(config_dirs)
    with command_words(arguments, keys) as words:
        space, clock = prepare_comparison(words, folders)
        require(not space.command_options.dry_run, "dry_run is for the command line. Leave it out.", key="dry_run")
        command = ["deeplo", "compare", *words, *(f"--config-dir={folder}" for folder in folders)]
        study, _ = run_comparison(space, clock, command)
    files = write_comparison(report := ComparisonReport(study))
    Messages().say("\n".join(report.summary()))
    frame = pd.DataFrame(report.candidate_rows())
    frame.attrs.update(report.json(), table=str(files.table), report=str(files.report))
    return frame


def prepare_comparison(arguments: Sequence[str], config_dirs: Sequence[Path]) -> tuple[SearchSpace, Clock]:
    started, configs = time.monotonic(), Configs(config_dirs)
    request = CompareRequest.parse(arguments, configs)
    return SearchSpace(request, configs), Clock(request.budget, started)


def run_comparison(space: SearchSpace, clock: Clock, command: Sequence[str]) -> tuple[Study, int]:
    """Return the saved study, and the exit status of an interruption or else 0."""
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
    """Finish the race. After one Ctrl-C the winner is still refitted; after a second, or SIGTERM, it is not."""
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
