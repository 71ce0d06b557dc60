import pytest

from deeplo import InputError
from deeplo.config.compose import Configs
from deeplo.runner import pinning
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from tiny_encoder import COMMIT, MockHub, save_encoder

CONFIGS = Configs()
LATER = "decade" + "0" * 34
PRETRAINED = "model=pretrained model.encoder=lab/tiny trainer.max_epochs=1"
USES_OF_AN_ENCODER = [
    PRETRAINED,
    f"{PRETRAINED} model.revision=main strategy=self_training",
    "model=crf embeddings=encoder embeddings.encoder=lab/tiny",
]


def plan(keys):
    return make_plan(
        ["task=pos", "dataset=toy", "dataset.sentences=24", "dataset.size=50", *keys.split()], True, CONFIGS
    )


@pytest.fixture
def hub(tmp_path, monkeypatch):
    return MockHub(monkeypatch, tmp_path / "hub", {"lab/tiny": save_encoder(tmp_path / "served")})


@pytest.mark.parametrize("keys", USES_OF_AN_ENCODER)
def test_a_branch_that_has_moved_gives_another_run(hub, keys):
    (first,) = plan(keys).jobs
    assert plan(keys).jobs[0].id == first.id
    hub.main = LATER
    (second,) = plan(keys).jobs
    assert second.id != first.id
    assert [job.result("planned")["encoders"][0]["commit"] for job in (first, second)] == [COMMIT, LATER]


def test_a_vision_model_is_pinned_only_where_there_are_pictures_to_encode(hub, write):
    train, picture = write("pairs.tsv", "source\ttarget\timage\na\tb\t1.png\n"), write("pictures/1.png", "")

    def encoders(images):
        keys = f"dataset.train={train}", f"dataset.images={images}", "model=img_d", "model.vision_model=lab/tiny"
        setup = make_plan(["task=translation", *keys], False, CONFIGS).jobs[0].setup
        return [encoder["commit"] for encoder in setup.encoders], setup.config["strategy"]["model"]["revision"]

    assert encoders(picture.parent) == ([COMMIT], COMMIT)
    assert encoders(write("features.npy", "")) == ([], None)


def test_a_sweep_keeps_its_commit_and_then_works_offline(hub, tmp_path):
    jobs = plan(f"{PRETRAINED} model.layer=1,2").jobs
    hub.main = LATER
    for job in jobs:
        Run(job, lambda progress: None).execute(tmp_path, saves_model=False)
    assert [folder.name for folder in (hub.cache / "lab/tiny").iterdir()] == [COMMIT]
    hub.is_offline = True
    (again,) = plan(f"{PRETRAINED} model.layer=1").jobs
    assert again.id == jobs[0].id
    assert Run(again, lambda progress: None).execute(tmp_path, saves_model=False)["status"] == "done"


def test_a_dry_run_lists_an_encoder_that_it_does_not_have_and_fetches_nothing(hub):
    assert plan(f"{PRETRAINED} dry_run=true").to_download == ["lab/tiny"]
    assert not hub.downloads
    assert plan(PRETRAINED).jobs[0].id == plan(f"{PRETRAINED} dry_run=true").jobs[0].id
    with pytest.raises(InputError, match="lab/other"):
        plan("model=pretrained model.encoder=lab/other")


def test_the_kind_of_device_is_in_the_id_of_a_network_only(monkeypatch):
    def planned(has_gpu, keys):
        monkeypatch.setattr(pinning, "has_gpu", lambda: has_gpu)
        (job,) = plan(keys).jobs
        return job.id, job.result("planned")["device"]

    on_cpu, on_gpu = (planned(has_gpu, "model=char_bilstm") for has_gpu in (False, True))
    assert (on_cpu[1], on_gpu[1]) == ("cpu", "cuda")
    assert on_cpu[0] != on_gpu[0]
    assert planned(True, "model=char_bilstm trainer.accelerator=cpu") == on_cpu
    assert planned(True, "model=crf") == planned(False, "model=crf")
    slurm = "model=char_bilstm hydra/launcher=submitit_slurm"
    assert planned(True, slurm) == on_cpu
    assert planned(False, f"{slurm} hydra.launcher.gpus_per_node=1") == on_gpu
