"""`deeplo compare`: which technique helps on these labels, and the best model."""

import sys

from deeplo.api.comparing import prepare_comparison, run_comparison
from deeplo.cli.command import Command, Outcome
from deeplo.cli.report import present
from deeplo.compare.proposals import plain_models
from deeplo.compare.search_space import SearchSpace
from deeplo.report.console import console_for
from deeplo.report.tables import Table
from deeplo.runner import inputs


def run(command: Command) -> Outcome:
    space, clock = prepare_comparison(command.arguments, command.config_dirs)
    if space.command_options.dry_run:
        return _dry_run(space)
    study, status = run_comparison(space, clock, ["deeplo", *command.argv])
    outcome = present(study)
    return Outcome(outcome.json, status or outcome.status)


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
