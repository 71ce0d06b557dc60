"""Every experiment runs at `smoke`, and plans at its other scales."""

import csv
import html
import shutil
import subprocess
from pathlib import Path

import pytest
from deeplo.experiments.tabulate import with_table

from deeplo import InputError
from deeplo.config.compose import Configs
from deeplo.config.experiment import experiment_folders, load_experiment
from deeplo.report.record import GENERATED
from deeplo.runner.plan import make_plan
from deeplo.store.finished import fits

NAMES = list(experiment_folders([]))
CONFIGS = Configs()


def jobs(*arguments):
    return make_plan([*arguments, "dry_run=true"], False, CONFIGS).jobs


@pytest.mark.parametrize("name", NAMES)
def test_smoke_runs_every_system(deeplo, name):
    ran = deeplo("-m", f"experiment={name}", "scale=smoke", "workers=1", "--json")
    experiment = load_experiment(name, [])
    assert ran.status == 0, ran.err
    assert {run["axes"]["system"] for run in ran.runs} == set(experiment.bundles["system"])
    assert [claim["name"] for claim in ran.json["claims"]] == [claim.name for claim in experiment.claims]
    assert {claim["verdict"] for claim in ran.json["claims"]} <= {"holds", "fails", "unclear"}
    page = html.unescape(Path(ran.json["report"]).read_text())
    assert all(claim.name in page for claim in experiment.claims)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("scale", ["quick", "paper"])
def test_a_scale_plans_distinct_runs_for_every_claim_and_table(name, scale):
    experiment = load_experiment(name, [])
    needed = {bundle["needs"] for each in experiment.bundles.values() for bundle in each.values() if "needs" in bundle}
    planned = jobs(f"experiment={name}", f"scale={scale}", "seed=1", *(f"{key}=absent-{key}" for key in sorted(needed)))
    assert len({job.key for job in planned}) == len(planned)
    assert experiment.claims[0].source
    assert experiment.scales[scale].run_seconds
    selections = [each for claim in experiment.claims for each in (claim.runs, claim.against or {})]
    for selection in (*selections, *(table.where for table in experiment.tables), experiment.baseline):
        assert any(fits(job.axes, selection) for job in planned), selection


@pytest.mark.parametrize("name", NAMES)
def test_the_page_shows_the_recorded_verdict_of_each_claim(name):
    experiment = load_experiment(name, [])
    with (experiment.folder / "verdicts.csv").open(encoding="utf-8") as file:
        recorded = list(csv.DictReader(file))
    generated = (experiment.folder / "README.md").read_text("utf-8").partition(GENERATED)[2]
    assert [row["name"] for row in recorded] == [claim.name for claim in experiment.claims]
    assert all(f"| {row['name']} | {row['verdict']} |" in generated for row in recorded)


def test_the_readme_counts_the_recorded_verdicts():
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    assert with_table(readme) == readme
    assert all(f"(experiments/{name}/README.md)" in readme for name in NAMES)


def test_recording_another_scale_leaves_the_page_as_it_is(deeplo, tmp_path):
    folder = shutil.copytree(load_experiment("kann", []).folder, tmp_path / "mine/experiments/mine")
    before = {file: file.read_bytes() for file in folder.glob("*.*")}
    ran = deeplo(
        "-m", "--config-dir", "mine", "experiment=mine", "scale=smoke", "system=crf", "workers=1", "record=true"
    )
    assert ran.status == 0, ran.err
    assert {file: file.read_bytes() for file in before} == before
    assert {file.name for file in (folder / "smoke").iterdir()} == {"README.md", "results.csv", "verdicts.csv"}


def test_a_recorded_page_gives_its_command_without_this_machines_paths_and_marks_uncommitted_changes(deeplo, tmp_path):
    folder = shutil.copytree(load_experiment("bollmann", []).folder, tmp_path / "mine/experiments/mine")
    git = ["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)

    def provenance():
        keys = ("experiment=mine", "scale=smoke", "system=lookup", f"icamet={tmp_path}", "workers=1", "record=true")
        assert deeplo("-m", "--config-dir", "mine", *keys).status == 0
        return (folder / "smoke/README.md").read_text("utf-8").partition("Recorded at commit ")[2].partition("\n")[0]

    (folder / "README.md").write_text("Pages may change.")
    commit, _, rest = provenance().partition(" ")
    assert rest.startswith("by `deeplo -m experiment=mine scale=smoke system=lookup icamet=FOLDER record=true`.")
    assert int(commit, 16)
    (folder / "claims.yaml").write_text("claims: []")
    assert provenance().startswith(f"{commit}-dirty ")


def test_the_command_line_replaces_an_axis_and_picks_among_systems():
    planned = jobs("experiment=kann", "dataset.language=urdu", "system=crf,autoencoding", "seed=7")
    assert [(job.axes["system"], job.axes.get("examples")) for job in planned] == [
        ("crf", None),
        *(("autoencoding", size) for size in ("100", "1000", "10000")),
    ]
    assert {(job.axes["dataset.language"], job.seed) for job in planned} == {("urdu", 7)}
    with pytest.raises(InputError, match="Did you mean crf"):
        jobs("experiment=kann", "system=cfr")


def test_every_pair_of_corpora_is_planned_and_icamet_only_with_its_path(tmp_path):
    arguments = ("experiment=bollmann", "scale=paper", "seed=1", "system=multitask", "amount=full")
    assert len(jobs(*arguments)) == 9 * 8
    assert len(jobs(*arguments, f"icamet={tmp_path}")) == 10 * 9
