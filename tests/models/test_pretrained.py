import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from deeplo import check_learner
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError
from deeplo.core.events import Progress
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.corpora.generated.toy import Toy
from deeplo.encoders import frozen
from deeplo.models.classification.linear import sklearn_penalty
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.models.saving import load_model, save_model
from deeplo.runner.plan import make_plan
from deeplo.strategies.noisy.noise_layer import NoiseLayerTraining
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from tiny_encoder import COMMIT, MockHub, save_encoder

BRIEFLY = TrainerSettings(max_epochs=2, accelerator="cpu")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def toy(name, sentences=24):
    task = task_named(name)
    return Data({MAIN: Target(task, Toy(sentences=sentences).load(task)["train"].examples)})


def probabilities(model, examples):
    return np.vstack([prediction.probabilities for prediction in model.predict(examples)])


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("pos", {}),
        ("ner", {}),
        ("classification", {"contrastive_steps": 2, "layer": 1}),
        ("ner", {"head": "crf", "shared_size": 8}),
        ("classification", {"layer": 0}),
        ("pos", {"fine_tune": True, "layer": 1}),
        ("classification", {"fine_tune": True, "layer": 1, "shared_size": 8}),
    ],
)
def test_it_keeps_the_contract(folder, task, settings):
    check_learner(Pretrained(encoder=folder, trainer=BRIEFLY, **settings), task)


def test_the_frozen_head_is_logistic_regression(folder):
    data = toy("classification", 60)
    model = Pretrained(encoder=folder, surface_weight=0, label_names=False).fit(data, Context()).model
    vectors = np.concatenate(model.encoder([each.input for each in data.main.train]))
    states = (vectors - vectors.mean(0)) / vectors.std(0).mean()
    reference = LogisticRegression(**sklearn_penalty(30)).fit(states, [each.label for each in data.main.train])
    assert np.allclose(probabilities(model, data.main.train), reference.predict_proba(states), atol=0.01)


@pytest.mark.parametrize("settings", [{"shared_size": 4}, {"shared_size": 4, "fine_tune": True}])
def test_it_has_the_parts_that_it_offers_and_trains_them_all(folder, settings):
    data, learner = toy("pos"), Pretrained(encoder=folder, trainer=BRIEFLY, **settings)
    model = learner.fit(data, Context()).model
    assert tuple(model.parts) == learner.check(data.main.task, frozenset()).parts
    batch = model.collate(data.main.train, MAIN)
    loss = model.loss(batch)
    loss.backward()
    assert all(weight.grad is not None for weight in model.parameters())
    model.spec = {**model.spec, "regularization": 0}
    assert torch.allclose(model.loss(batch), model.head.loss(model.encode(batch), batch["labels"], batch["mask"]))
    assert model.loss(batch) < loss


def test_a_second_fit_gives_the_same_without_loading_the_encoder(folder, tmp_path, monkeypatch):
    data, events = toy("pos"), []
    learner = Pretrained(encoder=folder, shared_size=4, trainer=BRIEFLY)
    context = Context(emit=events.append, cache=tmp_path)
    first = probabilities(learner.fit(data, context).model, data.main.train)
    assert any(isinstance(event, Progress) and "left: subwords" in event.stage for event in events)
    monkeypatch.delattr(frozen, "_loaded")
    monkeypatch.delattr(frozen, "shape_of")
    assert np.array_equal(probabilities(learner.fit(data, context).model, data.main.train), first)


@pytest.mark.parametrize("fine_tune", [False, True])
def test_only_an_unchanged_hub_encoder_is_referred_to(folder, tmp_path, monkeypatch, fine_tune):
    hub, data = MockHub(monkeypatch, tmp_path / "hub", {"lab/tiny": folder}), toy("pos")
    model = Pretrained(encoder="lab/tiny", fine_tune=fine_tune, trainer=BRIEFLY).fit(data, Context()).model
    save_model(model, tmp_path / "model")
    shutil.rmtree(hub.cache)
    hub.downloads.clear()
    loaded = load_model(tmp_path / "model")
    assert np.allclose(probabilities(loaded, data.main.train), probabilities(model, data.main.train), atol=1e-5)
    assert (tmp_path / "model" / "encoder").exists() == fine_tune
    assert {revision for _, revision in hub.downloads} == (set() if fine_tune else {COMMIT})


def test_a_local_encoder_travels_with_the_model(tmp_path):
    data, encoder = toy("pos"), save_encoder(tmp_path / "mine", seed=2)
    model = Pretrained(encoder=str(encoder), trainer=BRIEFLY).fit(data, Context()).model
    save_model(model, tmp_path / "model")
    shutil.rmtree(encoder)
    loaded = load_model(tmp_path / "model")
    assert np.allclose(probabilities(loaded, data.main.train), probabilities(model, data.main.train), atol=1e-5)
    assert not [file for file in (tmp_path / "model").rglob("*.*") if bytes(tmp_path) in file.read_bytes()]


def test_a_local_encoder_enters_the_run_id_by_content(tmp_path):
    def run_id(encoder):
        arguments = "task=pos", "dataset=toy", "model=pretrained", f"model.encoder={encoder}"
        return make_plan(arguments, False, Configs()).jobs[0].id

    first = run_id(save_encoder(tmp_path / "mine"))
    assert run_id(save_encoder(tmp_path / "copy")) == first
    assert run_id(save_encoder(tmp_path / "mine", seed=1)) != first


def test_wrong_settings_are_refused_before_anything_is_loaded(folder, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        Pretrained(encoder=str(tmp_path / "absent"))
    with pytest.raises(InputError, match="whole folder"):
        Pretrained(encoder=folder / "config.json")
    with pytest.raises(InputError, match="revision is for"):
        replace(Pretrained(encoder=folder), revision="main")


@pytest.mark.parametrize(("task", "settings"), [("ner", {}), ("classification", {"fine_tune": True, "layer": 1})])
def test_it_trains_under_the_noise_layer(folder, task, settings):
    check_learner(NoiseLayerTraining(model=Pretrained(encoder=folder, trainer=BRIEFLY, **settings)), task)


def test_the_penalty_does_not_depend_on_the_unit_of_the_budget(folder):
    data, learner = toy("pos"), Pretrained(encoder=folder, trainer=BRIEFLY)
    in_sentences = Data({MAIN: replace(data.main, task=replace(data.main.task, unit="examples"))})
    first, second = (learner.network(each, MAIN, Context(), {}).spec for each in (data, in_sentences))
    assert first["training_labels"] == second["training_labels"] == sum(len(each.input) for each in data.main.train)
