"""The files in a study's folder."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import deeplo
from deeplo.data.files import replacing, write_json
from deeplo.data.formats.output import spreadsheet_text
from deeplo.report.tables import Table
from deeplo.study.results import result_row
from deeplo.study.store import Result


@dataclass(frozen=True)
class StudyFiles:
    table: Path
    report: Path


def write_study(
    folder: Path, command: Sequence[str], results: Sequence[Result], tables: Sequence[Table], notes: Sequence[str]
) -> StudyFiles:
    files = StudyFiles(folder / "results.csv", folder / "report.html")
    runs = [{"run": run["path"] and Path(run["path"]).name, "axes": run["axes"]} for run in results]
    with replacing(folder / "study.json") as scratch:
        write_json(scratch, {"format": 1, "command": list(command), "runs": runs})
    with replacing(files.table) as scratch:
        _write_csv(scratch, results)
    with replacing(files.report) as scratch:
        scratch.write_text(_page(command, results, tables, notes), encoding="utf-8", errors="backslashreplace")
    return files


def _write_csv(path: Path, results: Sequence[Result]) -> None:
    import pandas as pd

    rows = [{name: spreadsheet_text(cell) for name, cell in result_row(result).items()} for result in results]
    pd.DataFrame(rows, dtype=object).to_csv(path, index=False, errors="backslashreplace")


def _page(command: Sequence[str], results: Sequence[Result], tables: Sequence[Table], notes: Sequence[str]) -> str:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True)
    return templates.get_template("report.html").render(
        command=shlex.join(command),
        tables=tables,
        notes=[*notes, *dict.fromkeys(warning for result in results for warning in result.get("warnings", ()))],
        failures=[result for result in results if result["status"] == "failed"],
        data=dict.fromkeys(item for result in results for item in result.get("data", {}).items()),
        versions=dict.fromkeys(item for result in results for item in result.get("versions", {}).items()),
        version=deeplo.__version__,
    )
