import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

from deeplo.core.records import Records
from deeplo.tasks import task_named

TOY = ("task=pos", "dataset=toy", "--json")


def test_one_run_follows_the_contract(deeplo):
    ran = deeplo(*TOY, "dataset.size=100", "seed=0")
    (run,) = ran.runs
    assert ran.status == 0
    assert run["choices"] == {"task": "pos", "dataset": "toy", "model": "crf", "strategy": "supervised"}
    assert (run["format"], run["status"], run["seed"], run["cached"]) == (1, "done", 0, False)
    assert (run["counts"]["train"]["tokens"], run["counts"]["test"]["examples"]) == (100, 50)
    assert (run["dev_source"], run["dev_used_for_selection"]) == ("file", False)
    folder = Path(run["path"])
    assert json.loads((folder / "result.json").read_text()).items() <= run.items()
    assert {"config.yaml", "run.log", "model", "dev.jsonl.gz"} <= {path.name for path in folder.iterdir()}
    with gzip.open(folder / "test.jsonl.gz") as lines:
        records = Records([json.loads(line)["record"] for line in lines])
    assert task_named("pos").score(records) == run["metrics"]["test"]


def test_a_sweep_ends_in_a_table_and_is_reused(deeplo):
    sweep = ("-m", "task=pos", "dataset=toy", "dataset.size=50", "model=majority,crf", "seed=1,2,3")
    first, again = deeplo(*sweep), deeplo(*sweep, "--json")
    assert all(run["cached"] for run in again.runs)
    assert not any(Path(run["path"], "model").exists() for run in again.runs)
    with Path(again.json["table"]).open() as table:
        rows = list(csv.DictReader(table))
    scores = [float(row["test_accuracy"]) for row in rows if row["model"] == "crf"]
    mean = sum(scores) / 3
    deviation = (sum((score - mean) ** 2 for score in scores) / 2) ** 0.5
    assert deviation > 0
    assert f"{mean:.3f} ± {deviation:.3f}" in next(line for line in first.out.splitlines() if line.startswith("crf"))


def test_failures_are_shown_logged_and_retried_while_the_rest_is_kept(deeplo, plugins, fits):
    sweep = ("-m", *TOY, *plugins, "model=scripted", "model.raises_on=[2,3]", "seed=1,2,3,4", "workers=1")
    ran = deeplo(*sweep)
    assert ran.status == 1
    assert [run["status"] for run in ran.runs] == ["done", "failed", "failed", "done"]
    assert ran.runs[1]["error"] == "RuntimeError: seed 2 is unlucky"
    assert "Traceback" in Path(ran.runs[1]["path"], "run.log").read_text()
    assert ran.err.count("is unlucky") == 2
    assert "Traceback" not in ran.err
    assert len(fits()) == 4
    deeplo(*sweep)
    assert [fit["seed"] for fit in fits()] == [2, 3]


def test_a_run_that_kills_its_worker_fails_alone(deeplo, plugins):
    ran = deeplo("-m", *TOY, *plugins, "model=scripted", "model.dies_on=[2]", "seed=1,2,3,4", "workers=2")
    assert [run["status"] for run in ran.runs] == ["done", "failed", "done", "done"]
    assert "died" in ran.runs[1]["error"]


@pytest.mark.parametrize("launcher", ["joblib", "basic"])
def test_hydras_launchers_do_each_run_once(deeplo, plugins, fits, launcher):
    ran = deeplo("-m", *TOY, *plugins, "model=scripted", "seed=range(0,12)", f"hydra/launcher={launcher}", "out=ø, (1)")
    assert ran.status == 0
    assert sorted(fit["seed"] for fit in fits()) == list(range(12))
    assert not list(Path("ø, (1)/work").iterdir())


def test_a_learner_sees_neither_the_test_set_nor_the_pools_labels(deeplo, plugins, fits):
    (run,) = deeplo(*TOY, *plugins, "model=scripted", "model.stops_early=true", "dataset.size=50").runs
    (fit,) = fits()
    assert {name.partition(":")[0] for name in fit["train"] + fit["pool"]} == {"train"}
    assert {name.partition(":")[0] for name in fit["stop"]} == {"dev"}
    assert fit["pool_labels"] == 0
    assert run["dev_used_for_selection"]


def test_rounds_are_scored_by_the_runner_and_asked_labels_are_counted(deeplo, plugins):
    nest = ("strategy=rounds", "strategy/inner=ending_vectors", "strategy.rounds=3", "model=char_bilstm")
    (run,) = deeplo(*TOY, *plugins, *nest, "dataset.size=30", "trainer.max_epochs=1", "model.hidden_size=4").runs
    spent = [each["train"]["examples"] for each in run["rounds"]]
    assert spent == [spent[0], spent[0] + 4, run["counts"]["train"]["examples"]]
    assert run["rounds"][-1]["metrics"] == run["metrics"]
    assert run["choices"]["strategy.inner"] == "ending_vectors"


def test_one_run_holds_all_its_folds_and_keeps_a_model_of_all_labels(deeplo, plugins, fits, tagged):
    (run,) = deeplo(
        "task=pos", f"dataset.train={tagged()}", "dataset.folds=4", *plugins, "model=scripted", "--json"
    ).runs
    sizes = [len(fit["train"]) for fit in fits()]
    assert (sum(sizes[:4]), sizes[4]) == (3 * 40, 40)
    assert (len(run["folds"]), run["dev_source"], run["counts"]["dev"]["examples"]) == (4, "folds", 40)


def test_a_model_that_was_not_kept_is_refitted_on_request(deeplo):
    (without,) = deeplo(*TOY, "save_model=false").runs
    (kept,) = deeplo(*TOY).runs
    assert (kept["path"], kept["metrics"], kept["seconds"]) == (without["path"], without["metrics"], without["seconds"])
    assert Path(kept["path"], "model", "model.json").is_file()


def test_a_dry_run_lists_what_is_done_and_missing_and_writes_nothing(deeplo):
    dry = deeplo("-m", *TOY, "seed=1,2", "dry_run=true")
    assert [run["status"] for run in dry.runs] == ["planned", "planned"]
    assert not Path("outputs").exists()
    deeplo(*TOY, "seed=2")
    assert [run["status"] for run in deeplo("-m", *TOY, "seed=1,2", "dry_run=true").runs] == ["planned", "done"]
    missing = deeplo("task=ner", "dataset=hausa", "dataset.unlabelled=raw.txt", "dry_run=true", "--json").json[
        "missing"
    ]
    assert [Path(name).name for name in missing[:4]] == ["raw.txt", "train_clean.tsv", "dev.tsv", "test.tsv"]


def test_editing_a_plugin_makes_its_runs_stale_unless_reuse_is_any(command, plugins, tmp_path):
    folder = shutil.copytree(plugins[1], tmp_path / "mine", ignore=shutil.ignore_patterns("__pycache__"))
    arguments = (*TOY, "--config-dir", folder, "model=scripted")
    (first,) = command(*arguments).result().runs
    with (folder / "toy_learners.py").open("a") as source:
        source.write("CHANGED = True\n")
    accepting = command(*arguments, "reuse=any").result()
    assert accepting.runs[0]["path"] == first["path"]
    assert "made by other code" in Path(accepting.json["report"]).read_text()
    (fresh,) = command(*arguments).result().runs
    assert (fresh["id"], fresh["cached"]) == (first["id"], False)
    assert Path(first["path"]).is_dir()


def test_a_bad_file_stops_a_sweep_before_any_run(deeplo, write, tagged):
    bad = write("bad.tsv", "pos\tgood\nneg bad\n")
    ran = deeplo("-m", "task=pos", f"dataset.train={tagged()},{bad}", "--json")
    assert ran.status == 2
    assert (ran.json["error"]["file"], ran.json["error"]["line"]) == (str(bad), 2)
    assert not list(Path("outputs/runs").iterdir())


def test_a_setting_that_the_data_cannot_meet_is_wrong_input(deeplo, tagged):
    ran = deeplo("task=pos", f"dataset.train={tagged(sentences=3)}", "dataset.folds=5", "--json")
    assert ran.status == 2
    assert "dataset.folds=5" in ran.json["error"]["message"]


def test_a_label_that_training_never_saw_is_an_error_with_a_warning(deeplo, write):
    train, test = write("train.tsv", "a\tX\nb\tY\n"), write("test.tsv", "a\tX\nc\tNEW\n")
    ran = deeplo("task=pos", f"dataset.train={train}", f"dataset.test={test}", "--json")
    assert ran.runs[0]["metrics"]["test"]["accuracy"] == 0.5
    assert "and so count as errors: NEW" in ran.err


def test_users_text_stays_text_on_screen_in_the_table_and_on_the_page(deeplo, write):
    for name in ("=1+1.tsv", "<script>.tsv"):
        write(name, f"a\t[/red]<script>\n\nb\t[/red]<script>\n{name}\tX\n")
    sweep = deeplo("-m", "task=pos", "dataset.train==1+1.tsv,<script>.tsv", "--json")
    assert ",'=1+1.tsv," in Path(sweep.json["table"]).read_text()
    single = deeplo("task=pos", "dataset.train=<script>.tsv", "--json")
    assert "[/red]<script>" in single.err
    for ran in (sweep, single):
        page = Path(ran.json["report"]).read_text()
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("predcit", "Did you mean predict"),
        ("task=pos --jsno", "Did you mean --json"),
        ("task=pos my file", "key=value"),
    ],
)
def test_wrong_command_lines_are_explained(deeplo, arguments, said):
    ran = deeplo(*arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err


def test_cfg_shows_the_config_and_trains_nothing(deeplo):
    assert "c2: 0.5" in deeplo("task=ner", "model.c2=0.5", "--cfg", "job").out
    assert not Path("outputs").exists()


def test_list_says_what_fits_what_including_plugins(deeplo, plugins):
    listed = {
        group: {each["name"]: each for each in options}
        for group, options in deeplo("list", *plugins, "--json").json.items()
    }
    assert listed["tasks"]["pos"]["default_model"] == "crf"
    assert listed["datasets"]["hausa"]["tasks"] == ["ner"]
    assert listed["strategies"]["rounds"]["needs"] == ["annotator"]
    assert "char_bilstm" in listed["strategies"]["rounds"]["models"]["pos"]
    assert "crf" not in listed["strategies"]["rounds"]["models"]["pos"]


def test_one_example_gives_a_model_and_says_why_there_is_no_score(deeplo, write):
    path = write("one.tsv", "#rain\tO\n#\tO\nOslo\tB-LOC\n")
    ran = deeplo("task=ner", f"dataset.train={path}", "--json")
    (run,) = ran.runs
    assert (ran.status, run["metrics"], run["counts"]["train"]["tokens"]) == (0, {}, 3)
    assert "none is left to score on" in ran.err
    assert deeplo("predict", f"run={run['path']}", f"input={path}").out == path.read_text() + "\n"


def test_self_training_takes_whole_sentences_up_to_its_pool_size(deeplo):
    keys = ("strategy=self_training", "strategy.pool_size=60", "strategy.fraction=1", "strategy.rounds=1")
    (run,) = deeplo("task=ner", "dataset=toy", "dataset.size=300", "model=hmm", *keys, "--json").runs
    assert 0 < run["rounds"][1]["accepted"]["accepted"] <= 12  # of some 160, with five words or more each
