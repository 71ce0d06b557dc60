"""`deeplo report`: rebuild a study's tables and page, without training."""

import sys
from collections.abc import Sequence
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.config.arguments import split_argument
from deeplo.config.build import typed
from deeplo.core.errors import require
from deeplo.report.analysis import Analysis
from deeplo.report.comparison import ComparisonReport
from deeplo.report.console import console_for, short
from deeplo.report.files import StudyFiles, write_comparison, write_study
from deeplo.report.record import record
from deeplo.report.studies import Study
from deeplo.stats.verdicts import Finding


def run(command: Command) -> Outcome:
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require(given.keys() == {"study"}, "Say which study, and nothing else: deeplo report study=outputs/studies/NAME.")
    return present(Study.load(typed(given["study"], "study", Path), command.config_dirs))


def present(study: Study, records: bool = False) -> Outcome:
    """Write a study's files and show its tables."""
    if study.answer is not None:
        return _present_comparison(ComparisonReport(study))
    analysis = Analysis(study)
    files = write_study(analysis)
    console = console_for(sys.stdout)
    for table in analysis.screen_tables():
        table.show(console)
    print(f"\nTable:  {short(files.table)}\nReport: {short(files.report)}")
    if records:
        print(f"Page:   {short(record(analysis))}")
    return _outcome(study, files, analysis.findings)


def _present_comparison(report: ComparisonReport) -> Outcome:
    files, console = write_comparison(report), console_for(sys.stdout)
    for table in report.screen_tables(is_narrow=console.width < 120):
        table.show(console)
    print("", *report.summary(), sep="\n")
    print(f"\nTable:  {short(files.table)}\nReport: {short(files.report)}\n", *report.next_steps(), sep="\n")
    outcome = _outcome(report.study, files, report.findings)
    return Outcome({**outcome.json, **report.json()}, outcome.status)


def _outcome(study: Study, files: StudyFiles, findings: Sequence[Finding]) -> Outcome:
    found = [{"name": finding.name, "verdict": finding.verdict} for finding in findings]
    fields = {"runs": study.results, "table": str(files.table), "report": str(files.report)}
    has_failure = any(result["status"] == "failed" for result in study.results)
    return Outcome(fields | {"claims" if study.experiment else "comparisons": found}, int(has_failure))
