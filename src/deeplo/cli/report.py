"""`deeplo report`: rebuild a study's tables and page, without training."""

import sys
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.data.errors import require
from deeplo.report.analysis import Analysis
from deeplo.report.console import console_for
from deeplo.report.files import write_study
from deeplo.report.record import record
from deeplo.study.arguments import split_argument
from deeplo.study.build import typed
from deeplo.study.studies import Study


def run(command: Command) -> Outcome:
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require(given.keys() == {"study"}, "Say which study, and nothing else: deeplo report study=outputs/studies/NAME.")
    return present(Study.load(typed(given["study"], "study", Path), command.config_dirs))


def present(study: Study, records: bool = False) -> Outcome:
    """Write a study's files and show its tables."""
    analysis = Analysis(study)
    files = write_study(analysis)
    console = console_for(sys.stdout)
    for table in analysis.screen_tables():
        table.show(console)
    print(f"\nTable:  {short(files.table)}\nReport: {short(files.report)}")
    if records:
        print(f"Page:   {short(record(analysis))}")
    found = [{"name": finding.name, "verdict": finding.verdict} for finding in analysis.findings]
    fields = {"runs": study.results, "table": str(files.table), "report": str(files.report)}
    has_failure = any(result["status"] == "failed" for result in study.results)
    return Outcome(fields | {"claims" if study.experiment else "comparisons": found}, int(has_failure))


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
