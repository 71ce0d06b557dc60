"""Running a sweep, for `deeplo.sweep` and for the command. A single run is a sweep of one."""

import signal
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from deeplo.api.arguments import Folders, command_words, folders_of
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError, Interrupted, require
from deeplo.report.analysis import Analysis
from deeplo.report.console import Messages
from deeplo.report.exports import finding_row
from deeplo.report.files import write_study
from deeplo.report.studies import Study
from deeplo.report.terminal.progress import SweepProgress
from deeplo.report.terminal.reading import download, read_aloud
from deeplo.runner import inputs
from deeplo.runner.plan import Plan, make_plan
from deeplo.runner.sweep import Sweep
from deeplo.store.results import merged_warnings, result_row
from deeplo.store.runs import Result

if TYPE_CHECKING:
    import pandas as pd


def sweep(*arguments: str, config_dirs: Folders = (), **keys: Any) -> "pd.DataFrame":
    """Train and score every combination of the keys' values, as `deeplo -m` does. Finished runs are not repeated.

    Args:
        arguments: The command's words, such as `"seed=1,2,3"`.
        config_dirs: Folders with your own models and strategies, like `--config-dir`.
        keys: The same keys as keywords. Each list or range is swept. A DataFrame can stand for a file.

    Returns:
        A row for each run. Its `attrs` has the paths `table` and `report`, and the verdicts as `comparisons`, or for
        an experiment as `claims`.

    >>> import deeplo
    >>> list(deeplo.sweep(task="pos", dataset="toy", model=["hmm", "majority"], workers=1)["status"])
    ['done', 'done']
    """
    import pandas as pd

    folders = folders_of(config_dirs)
    with command_words(arguments, keys, sweeps=True) as words:
        plan = make_plan(words, True, Configs(folders))
        for key in ("dry_run", "record"):
            require(not getattr(plan.options, key), f"{key} is for the command line. Leave it out.", key=key)
        study, _ = run_sweep(Sweep(plan), ["deeplo", "-m", *words, *(f"--config-dir={folder}" for folder in folders)])
    files = write_study(analysis := Analysis(study))
    frame = pd.DataFrame(map(result_row, study.results))
    frame.attrs.update(table=str(files.table), report=str(files.report))
    frame.attrs["claims" if study.experiment else "comparisons"] = list(map(finding_row, analysis.findings))
    return frame


def run_sweep(sweep: Sweep, command: Sequence[str]) -> tuple[Study, int]:
    """Return the saved study, and the exit status of an interruption or else 0."""
    plan, messages = sweep.plan, Messages()
    for note in plan.notes:
        messages.warn(note)
    sweep.store.create()
    status = 0
    if pending := sweep.pending():
        sources = inputs.sources(pending)
        download(sources, messages)
        read_aloud(sources, messages)
        if len(plan.jobs) > 1:
            messages.say(f"Runs: {len(plan.jobs):,} planned, {len(pending):,} to do.")
        try:
            with SweepProgress(len(pending), messages) as progress:
                sweep.run(progress)
        except (Interrupted, KeyboardInterrupt) as stop:
            status = stop.status if isinstance(stop, Interrupted) else 128 + signal.SIGINT
            messages.say("Interrupted. Finished runs are kept, and the same command does the rest.")
    else:
        messages.say("Done already, with the same data and settings.")
    results = sweep.results()
    if all("input_error" in result for result in results):
        raise InputError(**results[0]["input_error"])
    notes = _notes(plan, results)
    for warning in (*notes, *merged_warnings(results)):
        messages.warn(warning)
    folder = sweep.store.new_study(plan.experiment.folder.name if plan.experiment else results[0]["choices"]["task"])
    study = Study(folder, command, results, notes, plan.experiment, plan.scale)
    study.save()
    return study, status


def _notes(plan: Plan, results: Sequence[Result]) -> list[str]:
    pairs = zip(plan.jobs, results, strict=True)
    by_other_code = sum(result["fingerprint"] != job.setup.fingerprint for job, result in pairs)
    note = f"{by_other_code:,} of {len(results):,} runs were made by other code or library versions (reuse=any)."
    return [*plan.notes, note] if by_other_code else list(plan.notes)
