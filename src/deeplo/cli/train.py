"""`deeplo key=value …`: one run, or with `-m` a sweep."""

import sys
from pathlib import Path

import yaml

from deeplo.api.sweeping import run_sweep
from deeplo.cli.command import Command, Outcome
from deeplo.cli.report import present
from deeplo.config.compose import Configs
from deeplo.report.console import Messages, console_for, how_to_predict, short
from deeplo.report.experiments.durations import estimate_time
from deeplo.report.tables import Table
from deeplo.runner import inputs
from deeplo.runner.plan import compose_all, make_plan, split_overrides
from deeplo.runner.sweep import Sweep
from deeplo.store.runs import EXPORTS


def run(command: Command) -> Outcome:
    configs = Configs(command.config_dirs)
    if command.shows_config:
        return _show_config(command, configs)
    plan = make_plan(command.arguments, command.multirun, configs)
    sweep = Sweep(plan)
    if plan.options.dry_run:
        return _dry_run(sweep)
    study, status = run_sweep(sweep, ["deeplo", *command.argv])
    results = study.results
    outcome = present(study, records=plan.options.record and not sweep.pending())
    if plan.saves_models and [result["status"] for result in results] == ["done"]:
        for export in sorted((Path(results[0]["path"]) / EXPORTS).glob("*")):
            print(f"Exported: {short(export)}")
        print(how_to_predict(Path(results[0]["path"]), command.config_dirs))
    return Outcome({**outcome.json, "left_out": plan.left_out}, status or outcome.status)


def _dry_run(sweep: Sweep) -> Outcome:
    results, pending, messages = sweep.results(), sweep.pending(), Messages()
    for note in sweep.plan.notes:
        messages.warn(note)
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
    """Print the first run's config. A block that repeats the model or the trainer is shown as a reference to it."""
    overrides, _ = split_overrides(command.arguments, command.multirun, configs)
    config, *_ = (composed.config for _, composed in compose_all(overrides, configs))
    for block, repeated in (("strategy", "model"), ("model", "trainer")):
        if repeated in config.get(block, {}):
            config[block][repeated] = f"${{{repeated}}}"
    print(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), end="")
    return Outcome({"config": config})
