import base64
import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from deeplo.report.exports import latex
from deeplo.report.tables import Table

SWEEP = (
    "-m",
    "task=pos",
    "dataset=toy",
    "dataset.size=60,200",
    "model=majority,crf",
    "seed=1,2,3",
    "workers=1",
    "--json",
)
EXPERIMENT = """
title: A small experiment
dimensions: [dataset.language, model]
paired_by: [dataset.language]
baseline: {model: majority}
settings: {task: pos, dataset: toy, dataset.size: 150, seed: [1, 2, 3]}
scales:
  quick: {grids: [{dataset.language: [a, b], model: [majority, crf]}]}
tables:
  - {title: Accuracy, rows: dataset.language, columns: [model]}
  - {title: A curve of one point, rows: dataset.language, columns: [model], where: {dataset.language: a}, plot: log}
claims:
  - {name: The CRF wins, runs: {model: crf}, against: {model: majority}, above: 0}
"""


def rows_of(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_page_leads_with_the_verdict_stands_alone_and_can_be_rebuilt_elsewhere(deeplo):
    ran = deeplo(*SWEEP)
    report = Path(ran.json["report"])
    page = report.read_text()
    headings = re.findall("<h2>(.*?)</h2>", page)
    assert headings[:2] == ["Verdicts", "Scores"]
    assert {"Differences", "Learning curves", "A closer look", "Provenance"} <= set(headings)
    assert "60 tokens drawn from train by the seed" in page
    for source in re.findall('(?:src|href)="(.*?)"', page):
        assert ElementTree.fromstring(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))).tag.endswith(
            "svg"
        )
    assert [row["verdict"] for row in rows_of(report.with_name("verdicts.csv"))] == ["helps", "helps"]
    assert r"model=crf against model=majority" in report.with_name("tables.tex").read_text()

    row = r"\| CRF \| \*\*[\d.]+ ± [\d.]+†\*\* \| \*\*[\d.]+ ± [\d.]+†\*\* \|"
    paper = report.with_name("paper.md").read_text("utf-8")
    assert re.search(rf"\| Method \| 60 \| 200 \|\n.*\n\| The majority baseline \| 0[^†*]*\n{row}", paper), paper
    assert all(text in paper for text in ("60 and 200 labelled tokens", "3 seeds", "Lafferty, J.", "Holm, S."))
    assert "Nadeau" not in paper
    assert re.search(
        r"CRF & \\textbf\{0\.\d+ \$\\pm\$ 0\.\d+\$\^\\dagger\$\}", report.with_name("paper.tex").read_text()
    )

    report.unlink()
    moved = Path(shutil.move("outputs", "elsewhere"), "studies", report.parent.name)
    assert deeplo("report", f"study={moved}").status == 0
    assert (moved / "report.html").read_text() == page

    copied = shutil.copytree("elsewhere", "a copy") / Path("studies", moved.name)
    shutil.rmtree("elsewhere")
    assert deeplo("report", f"study={copied / 'report.html'}").status == 0
    assert all(Path(row["path"]).is_dir() for row in rows_of(copied / "results.csv"))

    alone = deeplo("report", f"study={shutil.copytree(copied, 'alone')}")
    assert alone.status == 2
    assert "This run of the study is gone" in alone.err


def test_one_seed_gives_no_verdict_and_a_score_of_zero_is_shaded(deeplo):
    ran = deeplo("-m", "task=ner", "dataset=toy", "dataset.size=20,400", "model=majority,crf", "workers=1", "--json")
    assert "They are from one seed" in ran.err
    assert "cover the draw" not in ran.err
    assert re.search(r'style="background: rgb\(213[^>]*><bdi>0.000<', Path(ran.json["report"]).read_text())


def test_a_learners_own_diagnostics_are_shown(deeplo, plugins):
    page = Path(
        deeplo("task=pos", "dataset=toy", *plugins, "model=scripted", "model.steps=2", "--json").json["report"]
    ).read_text()
    assert all(text in page for text in ("<h2>Doubts</h2>", "<h3>Noise</h3>", "0.125", "temperature", "1.500"))


def test_an_experiment_records_its_results_under_the_written_part_of_its_page(deeplo, write):
    folder = write("mine/experiments/small/experiment.yaml", EXPERIMENT).parent
    write("mine/experiments/small/paper.csv", "quantity,dataset.language,model,value\nscore,a,crf,0.123\n")
    write("mine/experiments/small/README.md", "# Small\n\nThe method.\n")
    for _ in range(2):
        ran = deeplo("experiment=small", "--config-dir", "mine", "record=true", "workers=1", "--json")
    assert ran.json["claims"] == [{"name": "The CRF wins", "verdict": "holds"}]

    on_a = [run for run in ran.runs if run["axes"]["dataset.language"] == "a"]
    baseline, crf = (
        sum(run["metrics"]["test"]["accuracy"] for run in on_a if run["choices"]["model"] == model) / 3
        for model in ("majority", "crf")
    )
    row = rows_of(folder / "results.csv")[1]
    assert [float(row[name]) for name in ("score", "difference", "paper")] == pytest.approx(
        [crf, crf - baseline, 0.123], abs=1e-4
    )
    page = (folder / "README.md").read_text()
    assert page.startswith("# Small\n\nThe method.\n")
    assert page.count(f"| a | {baseline:.3f} | {crf:.3f} (0.123) |") == 1
    assert "A curve of one point" not in page
    assert "\n\n\n" not in page


def test_what_is_no_study_is_refused(deeplo, tmp_path):
    ran = deeplo("report", f"study={tmp_path}")
    assert ran.status == 2
    assert "not a study" in ran.err


def test_latex_keeps_users_text_as_text():
    assert r"{[}a\_b] 5\% \textbackslash{}input & 1 $\pm$ 2 \\" in latex(
        Table(["x", "y"], [[r"[a_b] 5% \input", "1 ± 2"]])
    )
