import pytest
import yaml

from deeplo import InputError
from deeplo.config.compose import Configs
from deeplo.runner.plan import make_plan
from deeplo.store.runs import working_seconds

SLURM = {"hydra/launcher": "submitit_slurm", "hydra.launcher.timeout_min": 30}


@pytest.fixture
def own(write, tmp_path):
    """Write an experiment with these settings and this grid, and return the arguments that run it."""

    def own(settings=None, grid=None):
        experiment = {
            "title": "Mine",
            "dimensions": ["corpus"],
            "paired_by": [],
            "baseline": {"corpus": "toy"},
            "settings": {"task": "pos", "model": "majority", "+letters": None, **(settings or {})},
            "bundles": {
                "corpus": {"toy": {"dataset": "toy"}, "old": {"needs": "letters", "dataset.train": "${letters}"}}
            },
            "scales": {"quick": {"grids": [{"+corpus": ["toy", "old"], **(grid or {})}]}},
        }
        write("mine/experiments/mine/experiment.yaml", yaml.safe_dump(experiment))
        return tmp_path / "mine"

    return own


def plan(folder, *arguments):
    return make_plan(["experiment=mine", *arguments], True, Configs([folder]))


def test_an_experiment_s_launcher_is_used_unless_the_command_names_another(own):
    folder = own(SLURM)
    assert set(plan(folder).launcher_overrides) == {"hydra/launcher=submitit_slurm", "hydra.launcher.timeout_min=30"}
    assert plan(folder, "hydra.launcher.timeout_min=5").launcher_overrides[-1] == "hydra.launcher.timeout_min=5"
    assert plan(folder, "hydra/launcher=basic").launcher_overrides == ["hydra/launcher=basic"]


def test_a_launcher_that_does_not_exist_stops_the_experiment(own, deeplo):
    ran = deeplo("--config-dir", own({"hydra/launcher": "absent"}), "experiment=mine")
    assert ran.status == 2
    assert "absent" in ran.err


@pytest.mark.parametrize(
    ("settings", "grid", "key"), [({}, {"hydra/launcher": "basic"}, "hydra/launcher"), ({"sede": 3}, {}, "sede")]
)
def test_a_setting_that_could_have_no_effect_is_refused(own, settings, grid, key):
    with pytest.raises(InputError) as raised:
        plan(own(settings, grid))
    assert raised.value.key == key


@pytest.mark.parametrize("dry_run", ["true", "false"])
def test_what_is_left_out_is_said_with_the_key_that_brings_it_in(own, deeplo, dry_run):
    ran = deeplo("--config-dir", own(), "experiment=mine", f"dry_run={dry_run}", "--json")
    assert ran.json["left_out"] == {"corpus=old": ["letters"]}
    assert "corpus=old" in ran.err
    assert "letters=" in ran.err


def test_with_the_data_nothing_is_left_out_and_without_any_run_the_key_is_named(own, tagged):
    assert not plan(own(), f"letters={tagged()}").left_out
    with pytest.raises(InputError) as raised:
        plan(own(), "corpus=old")
    assert raised.value.key == "letters"


@pytest.mark.parametrize(
    ("name", "key"), [("hedderich", "conll"), ("liu", "yahoo"), ("sarma", "word2vec"), ("bollmann", "icamet")]
)
def test_a_paper_s_grid_names_the_data_that_it_lacks(name, key):
    found = make_plan([f"experiment={name}", "scale=paper", "seed=1", "dry_run=true"], True, Configs())
    assert [key] in found.left_out.values()


def test_a_dry_run_estimates_hours_from_the_best_times_that_there_are(own, deeplo):
    folder = own(grid={"seed": [1, 2, 3]})
    command = ("--config-dir", folder, "experiment=mine", "workers=1")

    def seconds():
        hours = deeplo(*command, "dry_run=true", "--json").json["hours"]
        return hours and hours * 3600

    assert seconds() is None
    file = folder / "experiments/mine/experiment.yaml"
    experiment = yaml.safe_load(file.read_text())
    experiment["scales"]["quick"]["run_seconds"] = 100
    file.write_text(yaml.safe_dump(experiment))
    assert seconds() == pytest.approx(300)
    rows = ["corpus,seconds,device,scale", "toy,50,cpu,quick", "old,9,cpu,quick", "toy,7,cpu,paper", "toy,1,cuda,quick"]
    file.with_name("results.csv").write_text("\n".join(rows))
    assert seconds() == pytest.approx(150)
    [first] = deeplo(*command, "seed=1", "--json").runs
    assert seconds() == pytest.approx(2 * working_seconds(first))


def test_a_claim_cannot_be_untestable_at_a_scale_that_does_not_exist(own, write):
    folder = own()
    claim = {"name": "It works", "runs": {}, "above": 0, "untestable": {"quik": "Too small."}}
    write("mine/experiments/mine/claims.yaml", yaml.safe_dump({"claims": [claim]}))
    with pytest.raises(InputError) as raised:
        plan(folder)
    assert raised.value.key == "untestable"


def test_a_grid_may_set_a_variable_without_declaring_it_again(own, tagged):
    assert len(plan(own(grid={"letters": str(tagged())})).jobs) == 2


def test_time_spent_waiting_for_a_busy_processor_is_not_counted():
    assert working_seconds({"seconds": 9, "cpu_seconds": 3}) == 3
    assert working_seconds({"seconds": 9, "cpu_seconds": 17}) == 9
    assert working_seconds({"seconds": 9, "cpu_seconds": 3, "device": "cuda"}) == 9
    assert working_seconds({"seconds": 9}) == 9


@pytest.mark.parametrize(("hub", "tables"), [("true", {"glove", "glove_cc"}), ("false", {"minilm"})])
def test_a_switch_that_is_false_brings_in_no_download(hub, tables):
    keys = ["experiment=sarma", "scale=paper", "corpus=yelp", "system=generic", f"hub={hub}"]
    assert {job.axes["table"] for job in make_plan(keys, True, Configs()).jobs} == tables
