"""The files in a study's folder."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import deeplo
from deeplo.data.files import replacing
from deeplo.report.analysis import Analysis
from deeplo.report.exports import finding_row, latex, write_csv
from deeplo.report.tables import amount
from deeplo.study.results import merged_warnings, result_row
from deeplo.study.store import Result

_DEV_SOURCES = {
    "file": "dev is a split of its own",
    "held_out": "dev is held out of train",
    "folds": "dev is cross-validated",
    None: "there is no dev",
}


@dataclass(frozen=True)
class StudyFiles:
    table: Path
    report: Path


def write_study(analysis: Analysis) -> StudyFiles:
    folder = analysis.study.folder
    files = StudyFiles(folder / "results.csv", folder / "report.html")
    write_csv(files.table, [result_row(result) for result in analysis.study.results])
    if analysis.findings:
        write_csv(folder / "verdicts.csv", [finding_row(finding) for finding in analysis.findings])
    tables = [*filter(None, [analysis.verdicts]), *analysis.page_tables()]
    for path, text in ((folder / "tables.tex", "\n".join(map(latex, tables))), (files.report, _page(analysis))):
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="backslashreplace")
    return files


def _page(analysis: Analysis) -> str:
    import jinja2

    study, results = analysis.study, analysis.study.results
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True)
    return templates.get_template("report.html").render(
        title=study.experiment.title if study.experiment else "Results",
        scale=study.experiment and f"At scale={study.scale}. {study.experiment.scales[study.scale].note}",
        verdicts=analysis.verdicts,
        unfinished=len(results) - len(analysis.runs),
        tables=analysis.page_tables(),
        plots=analysis.plots(),
        details=analysis.details(),
        notes=[*study.notes, *merged_warnings(results)],
        failures=[result for result in results if result["status"] == "failed"],
        command=shlex.join(study.command),
        sampling=dict.fromkeys(_sampling_rule(run.result) for run in analysis.runs),
        data=dict.fromkeys(item for result in results for item in result.get("data", {}).items()),
        versions=dict.fromkeys(item for result in results for item in result.get("versions", {}).items()),
        version=deeplo.__version__,
    )


def _sampling_rule(result: Result) -> str:
    unit, count = list(result["counts"]["train"].items())[-1]
    budget = amount({unit: count})
    drawn = {"first": f"The first {budget} of train", "random": f"{budget} drawn from train by the seed"}
    stopping = ", and was used to choose where to stop" if result["dev_used_for_selection"] else ""
    return f"{drawn.get(result['sample'], 'All of train')}; {_DEV_SOURCES[result['dev_source']]}{stopping}."
