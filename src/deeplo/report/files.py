"""The files in a study's folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import deeplo
from deeplo.core.errors import amount
from deeplo.core.system.files import replacing
from deeplo.core.system.windows import shell_words
from deeplo.report.analysis import Analysis
from deeplo.report.comparison import ComparisonReport
from deeplo.report.exports import Rows, finding_row, latex, verdict_row, write_csv
from deeplo.report.savings import query_of
from deeplo.report.studies import Study
from deeplo.report.tables import size_of
from deeplo.stats.differences import Runs
from deeplo.store.finished import FinishedRun
from deeplo.store.results import merged_warnings, result_row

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
    study, experiment = analysis.study, analysis.study.experiment
    return _write(
        study,
        [result_row(result) for result in study.results],
        list(map(finding_row if experiment else verdict_row, analysis.findings)),
        paper=analysis.paper(),
        title=experiment.title if experiment else "Results",
        summary=[f"At scale={study.scale}. {experiment.scales[study.scale].note}"] if experiment else [],
        tables=[*filter(None, [analysis.verdicts]), *analysis.page_tables()],
        unfinished=len(study.results) - len(analysis.runs),
        plots=analysis.plots(),
        details=analysis.details(),
        notes=[*study.notes, *merged_warnings(study.results)],
        sampling=_sampling(analysis.runs),
    )


def write_comparison(report: ComparisonReport) -> StudyFiles:
    return _write(
        report.study,
        report.candidate_rows(),
        report.verdict_rows(),
        title="Which technique helps",
        advice=report.advice.sentences(),
        picture=report.advice.picture(),
        metric=report.metric,
        remarks=list(report.remarks()),
        next_steps=list(report.next_steps()),
        about_model=report.about_model(),
        by_label=report.by_label(),
        paper=report.paper(),
        tables=report.page_tables(),
        plots=report.plots(),
        details=report.details(),
        notes=report.study.notes,
    )


def _write(study: Study, results: Rows, verdicts: Rows, **page: Any) -> StudyFiles:
    files = StudyFiles(study.folder / "results.csv", study.folder / "report.html")
    write_csv(files.table, results)
    if verdicts:
        write_csv(study.folder / "verdicts.csv", verdicts)
    texts = {study.folder / "tables.tex": "\n".join(map(latex, page["tables"])), files.report: _page(study, page)}
    if paper := page["paper"]:
        texts |= {study.folder / "paper.tex": paper.latex(), study.folder / "paper.md": paper.markdown()}
    for path, text in texts.items():
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="backslashreplace")
    return files


def _page(study: Study, page: Mapping[str, Any]) -> str:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True)
    return templates.get_template("report.html").render(
        page,
        failures=[result for result in study.results if result["status"] == "failed"],
        command=shell_words(study.command),
        data=dict.fromkeys(item for result in study.results for item in result.get("data", {}).items()),
        versions=dict.fromkeys(item for result in study.results for item in result.get("versions", {}).items()),
        version=deeplo.__version__,
    )


def _sampling(runs: Runs) -> list[str]:
    stopping = dict.fromkeys(run.result["choices"]["model"] for run in runs if run.result["dev_used_for_selection"])
    rules = list(dict.fromkeys(map(_sampling_rule, runs)))
    return [*rules, f"Dev was used to choose where to stop, by {', '.join(stopping)}."] if stopping else rules


def _sampling_rule(run: FinishedRun) -> str:
    result, asks = run.result, query_of(run) is not None
    budget = amount(dict([size_of(result["rounds"][0]["train"] if asks else result["counts"]["train"])]))
    drawn = {"first": f"The first {budget} of train", "random": f"{budget} drawn from train by the seed"}
    start = drawn.get(result["sample"], f"{budget} of train" if asks else "All of train")
    return f"{start}{', and then what was asked for' * asks}; {_DEV_SOURCES[result['dev_source']]}."
