import copy
import itertools
import os
import random
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch

from deeplo import Context, Data, InputError, Point, Target
from deeplo.core.errors import Notice
from deeplo.core.records import Records
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.generated.toy import Toy
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.tasks import task_named
from deeplo.training import precision
from deeplo.training.batching import inference_batches, training_batches
from deeplo.training.settings import Schedule, TrainerSettings

POS = task_named("pos")
CORPORA = Toy(sentences=24).load(POS)
TRAIN, DEV = CORPORA["train"].examples, CORPORA["dev"].examples
DATA = Data({"main": Target(POS, TRAIN, DEV)})


def tagger(head="softmax", **trainer):
    return CharBilstm(
        char_size=8, word_size=4, hidden_size=8, head=head, schedule=Schedule(), trainer=TrainerSettings(**trainer)
    )


def fit_with_curve(learner, data=DATA, curve="stop"):
    events = []
    model = learner.fit(data, Context(emit=events.append)).model
    return model, [event.values["main"] for event in events if isinstance(event, Point) and event.curve == curve]


def test_training_stops_after_patience_runs_out_and_keeps_the_best_epoch():
    model, scores = fit_with_curve(tagger(learning_rate=0.3, patience=3, max_epochs=60))
    assert len(scores) == scores.index(max(scores)) + 1 + 3
    assert scores[-1] < max(scores)
    assert POS.score(Records(POS.records(DEV, list(model.predict(DEV)))))["accuracy"] == max(scores)


def test_min_epochs_outlasts_patience():
    assert len(fit_with_curve(tagger(learning_rate=1e-9, patience=1, min_epochs=5))[1]) == 5


def test_without_stopping_examples_all_epochs_are_trained():
    losses = fit_with_curve(tagger(max_epochs=4, patience=1), Data({"main": Target(POS, TRAIN)}), "loss")[1]
    assert len(losses) == 4
    assert losses[-1] < losses[0]


def test_how_often_dev_is_scored_does_not_change_training():
    curves = [fit_with_curve(tagger(max_epochs=4, check_val_every_n_epoch=n), curve="loss")[1] for n in (1, 3)]
    assert curves[0] == curves[1]


def test_fitting_leaves_the_global_random_stream_and_threads_alone():
    before = torch.get_rng_state(), torch.get_num_threads()
    tagger(max_epochs=1).fit(DATA, Context())
    assert torch.equal(torch.get_rng_state(), before[0])
    assert torch.get_num_threads() == before[1]


def test_training_works_inside_a_slurm_job(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert len(fit_with_curve(tagger(max_epochs=1))[1]) == 1


def test_divergence_is_an_error_that_names_the_setting():
    with pytest.raises(InputError, match=r"trainer\.learning_rate"):
        tagger(max_epochs=3, learning_rate=1e38).fit(DATA, Context())


def test_ctrl_c_is_a_keyboard_interrupt_and_works_again_afterwards():
    before = signal.getsignal(signal.SIGINT)

    def interrupt(event):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tagger(max_epochs=3).fit(DATA, Context(emit=interrupt))
    assert signal.getsignal(signal.SIGINT) == before


def test_sigterm_does_not_pass_for_success():
    with pytest.raises(SystemExit) as raised:
        tagger(max_epochs=3).fit(DATA, Context(emit=lambda event: os.kill(os.getpid(), signal.SIGTERM)))
    assert raised.value.code == 143


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(InputError, match="not available here"):
        tagger(accelerator="gpu").fit(DATA, Context())


def test_a_limit_on_epochs_moves_the_models_other_limit_aside():
    schedule = Schedule(min_epochs=75, max_epochs=300)
    assert TrainerSettings(max_epochs=5).over(schedule) == Schedule(min_epochs=5, max_epochs=5)
    assert TrainerSettings(min_epochs=400).over(schedule) == Schedule(min_epochs=400, max_epochs=400)
    assert TrainerSettings(min_epochs=0).over(schedule).min_epochs == 0


@pytest.mark.parametrize(("optimizer", "moments"), [("adam", "exp_avg"), ("adadelta", "acc_delta"), ("sgd", None)])
def test_each_optimizer_lowers_the_loss_and_continues_from_its_own_state(optimizer, moments):
    learner, events = tagger(optimizer=optimizer, max_epochs=2), []
    data, context = Data({"main": Target(POS, TRAIN)}), Context(emit=events.append)
    state = learner.fit(data, context, learner.fit(data, context)).state.snapshot.moments
    losses = [event.values["main"] for event in events if isinstance(event, Point)]
    assert losses == sorted(losses, reverse=True)
    assert (moments in next(iter(state.values()))) if moments else not state


def test_another_optimizer_brings_its_own_learning_rate():
    schedule = Schedule(learning_rate=0.01)
    assert TrainerSettings(optimizer="adam").over(schedule).learning_rate == 0.01
    assert TrainerSettings(optimizer="adadelta").over(schedule).learning_rate == 1
    assert TrainerSettings(optimizer="sgd", learning_rate=0.5).over(schedule).learning_rate == 0.5


def test_batches_hold_every_example_once():
    batches = training_batches(TRAIN, 5, random.Random(0))
    assert sorted(example.id for batch in batches for example in batch) == sorted(example.id for example in TRAIN)
    assert {len(batch) for batch in batches} == {4, 5}
    positions = inference_batches(TRAIN, 30)
    assert sorted(position for batch in positions for position in batch) == list(range(len(TRAIN)))
    assert all(len(batch) * max(len(TRAIN[n].input) for n in batch) <= 30 for batch in positions)


@pytest.mark.parametrize("spoilt", ["loss", "gradient"])
def test_a_step_that_is_not_finite_is_left_out(spoilt, monkeypatch):
    learner = tagger(max_epochs=2, optimizer="rmsprop", gradient_clip_val=1, skip_nan_steps=True)
    calls, loss, events = itertools.count(), Labeller.loss, []

    def sometimes_spoilt(network, batch):
        value = loss(network, batch)
        if next(calls) != 1:
            return value
        return value * torch.nan if spoilt == "loss" else value + (0 * value).sqrt()

    monkeypatch.setattr(Labeller, "loss", sometimes_spoilt)
    model = learner.fit(DATA, Context(emit=events.append)).model
    assert all(weight.isfinite().all() for weight in model.parameters())
    assert [event.message[-3:] for event in events if isinstance(event, Notice)] == [" 1."]


def test_leaving_out_every_step_of_an_epoch_is_divergence():
    with pytest.raises(InputError, match="diverged"):
        tagger(max_epochs=3, learning_rate=1e38, skip_nan_steps=True).fit(DATA, Context())


def test_epochs_can_be_cut_short_and_each_update_ends_within_the_max_norm():
    fit = replace(tagger(max_epochs=2, limit_train_batches=1), recurrence=Recurrence(max_norm=0.1)).fit(
        DATA.with_train(TRAIN * 2), Context()
    )
    assert fit.model.parts["context"].forwards.left.norm(dim=2).max().item() == pytest.approx(0.1)
    assert max(moments["step"] for moments in fit.state.snapshot.moments.values()) <= 2


@pytest.mark.parametrize("is_native", [True, False])
def test_bfloat16_keeps_the_fast_kernels_only_where_the_processor_has_it(monkeypatch, is_native):
    monkeypatch.setattr(precision, "has_fast_bfloat16", lambda: is_native)
    with precision.kernels_for("bf16-mixed"):
        assert torch.backends.mkldnn.enabled == is_native
    with precision.kernels_for("32-true"):
        assert torch.backends.mkldnn.enabled


def test_a_copy_of_a_network_shares_its_word_vectors():
    network = torch.nn.Linear(2, 2)
    network.vectors = Vectors(["cat", "dog"], np.eye(2))
    copied = copy.deepcopy(network)
    assert copied.vectors is network.vectors
    assert copied.weight is not network.weight
