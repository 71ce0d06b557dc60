"""`deeplo key=value …`: one run, or with `-m` a sweep."""

import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from deeplo.cli.command import Command, Interrupted, Outcome
from deeplo.cli.report import present
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError
from deeplo.report.console import Messages, console_for, how_to_predict, short
from deeplo.report.durations import estimate_time
from deeplo.report.studies import Study
from deeplo.report.tables import Table
from deeplo.report.terminal.progress import SweepProgress
from deeplo.report.terminal.reading import download, read_aloud
from deeplo.runner import inputs
from deeplo.runner.plan import Plan, compose_all, make_plan, split_overrides
from deeplo.runner.sweep import Sweep
from deeplo.store.results import merged_warnings
from deeplo.store.runs import EXPORTS, Result


def run(command: Command) -> Outcome:
    configs = Configs(command.config_dirs)
    if command.shows_config:
        return _show_config(command, configs)
    plan = make_plan(command.arguments, command.multirun, configs)
    sweep = Sweep(plan)
    messages = Messages()
    for note in plan.notes:
        messages.warn(note)
    if plan.options.dry_run:
        return _dry_run(sweep)
    sweep.store.create()
    interruption = None
    if pending := sweep.pending():
        sources = inputs.sources(pending)
        download(sources, messages)
        read_aloud(sources, messages)
        if len(plan.jobs) > 1:
            messages.say(f"Runs: {len(plan.jobs):,} planned, {len(pending):,} to do.")
        try:
            with SweepProgress(len(pending), messages) as progress:
                sweep.run(progress)
        except Interrupted as error:
            interruption = error
            messages.say("Interrupted. Finished runs are kept, and the same command does the rest.")
    else:
        messages.say("Done already, with the same data and settings.")
    results = sweep.results()
    if all("input_error" in result for result in results):
        raise InputError(**results[0]["input_error"])
    outcome = _conclude(command, sweep, results, messages)
    return Outcome({**outcome.json, "left_out": plan.left_out}, interruption.status if interruption else outcome.status)


def _conclude(command: Command, sweep: Sweep, results: Sequence[Result], messages: Messages) -> Outcome:
    plan, notes = sweep.plan, _notes(sweep.plan, results)
    for warning in (*notes, *merged_warnings(results)):
        messages.warn(warning)
    folder = sweep.store.new_study(plan.experiment.folder.name if plan.experiment else results[0]["choices"]["task"])
    study = Study(folder, ["deeplo", *command.argv], results, notes, plan.experiment, plan.scale)
    study.save()
    outcome = present(study, records=plan.options.record and not sweep.pending())
    if plan.saves_models and [result["status"] for result in results] == ["done"]:
        for export in sorted((Path(results[0]["path"]) / EXPORTS).glob("*")):
            print(f"Exported: {short(export)}")
        print(how_to_predict(Path(results[0]["path"]), command.config_dirs))
    return outcome


def _notes(plan: Plan, results: Sequence[Result]) -> list[str]:
    pairs = zip(plan.jobs, results, strict=True)
    by_other_code = sum(result["fingerprint"] != job.setup.fingerprint for job, result in pairs)
    note = f"{by_other_code:,} of {len(results):,} runs were made by other code or library versions (reuse=any)."
    return [*plan.notes, note] if by_other_code else list(plan.notes)


def _dry_run(sweep: Sweep) -> Outcome:
    results, pending = sweep.results(), sweep.pending()
    downloads = [str(pin) for pin in inputs.pins_of(inputs.sources(pending)) if not pin.is_on_disk()]
    downloads += sweep.plan.to_download
    rows = [[result["status"], job.label] for job, result in zip(sweep.plan.jobs, results, strict=True)]
    Table(["status", "run"], rows, text_columns=2).show(console_for(sys.stdout))
    done = sum(result["status"] == "done" for result in results)
    print(f"\nRuns: {len(results):,} planned, {done:,} done already, {len(pending):,} to do.")
    estimate = estimate_time(sweep)
    if pending:
        print(estimate.text(sweep.plan.options.workers))
    for path in sweep.plan.missing:
        print(f"Missing: {path}")
    for name in downloads:
        print(f"To download: {name}")
    missing = [*map(str, sweep.plan.missing), *downloads]
    fields = {"missing": missing, "left_out": sweep.plan.left_out, "hours": estimate.hours}
    return Outcome({"runs": results, "table": None, "report": None} | fields)


def _show_config(command: Command, configs: Configs) -> Outcome:
    """The config of the first run. Its strategy's copy of the model is left out, as is the model's of the trainer."""
    overrides, _ = split_overrides(command.arguments, command.multirun, configs)
    config, *_ = (composed.config for _, composed in compose_all(overrides, configs))
    for block, repeated in (("strategy", "model"), ("model", "trainer")):
        if repeated in config.get(block, {}):
            config[block][repeated] = f"${{{repeated}}}"
    print(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), end="")
    return Outcome({"config": config})
