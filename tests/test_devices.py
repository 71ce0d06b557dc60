"""Every network and strategy trains on a GPU. Where there is none, one that pretends finds stray tensors."""

import tempfile
from pathlib import Path

import pytest
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins import MixedPrecision

import pretend_gpu
from deeplo import InputError, load
from deeplo.config.compose import Configs
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from deeplo.training.module import TrainingModule
from deeplo.training.network import Network
from tiny_encoder import save_encoder

CONFIGS = Configs()
VECTORS = "embeddings=svd embeddings.dimension=4"
TAGGER = "task=ner dataset.size=30 model=char_bilstm model.hidden_size=4"
SPELLER = "task=normalization model=seq2seq model.hidden_size=4 model.min_updates=1"
TRANSLATOR = "task=translation model.hidden_size=4 model.embedding_size=4 dataset=toy_captions dataset.sentences=24"
CLASSIFIER = "task=classification model=fasttext dataset.size=12"
TWINS = "dataset=twins dataset.text._target_=deeplo.corpora.generated.toy.Toy dataset.overlap=0.1"
CASES = [
    f"{TAGGER} {VECTORS} strategy=supervised",
    f"{TAGGER} model.head=crf model.recurrence.cell=gru model.recurrence.max_norm=1",
    f"{TAGGER} model.recurrence.rank=1 model.recurrence.weight_norm=true trainer.skip_nan_steps=true",
    f"task=ner model=window_bilstm model.hidden_size=4 {VECTORS} trainer.gradient_clip_val=1",
    f"task=srl model=highway_lstm model.hidden_size=4 model.recurrence.cell=gru {VECTORS}",
    "task=pos model=pretrained model.encoder=ENCODER model.head=crf",
    "task=classification model=pretrained model.encoder=ENCODER model.fine_tune=true",
    f"task=classification model=bilstm_max model.hidden_size=4 {VECTORS}",
    f"task=language_modelling model=lstm model.hidden_size=4 {VECTORS}",
    f"task=language_modelling model=log_bilinear {VECTORS}",
    f"task=language_modelling model=icon_lstm model.hidden_size=4 dataset.icons=toy {VECTORS}",
    "task=addition dataset=addition dataset.steps=4 dataset.sequences=20 model=rnn model.recurrence.cell=unitary",
    f"{TRANSLATOR} model=nmt dataset.training=real",
    f"{TRANSLATOR} model=img_e dataset.training=monolingual strategy=back_translation",
    f"{TRANSLATOR} model=img_d dataset.training=real strategy=shuffled_images",
    f"{TAGGER} strategy=multitask strategy.from_text=[autoencoding,log_frequency] strategy.text_size=4",
    f"{SPELLER} strategy=multitask strategy.from_text=autoencoding strategy.text_size=4",
    f"{TAGGER} strategy=active strategy.rounds=1 strategy.query_size=10",
    *(f"{TAGGER} strategy={name}" for name in ("mixing", "noisy_first", "noise_layer", "noise_adaptation")),
    f"{TAGGER} strategy=label_cleaning",
    *(f"{CLASSIFIER} strategy={name} strategy.rounds=1" for name in ("self_training", "co_training", "main_eval")),
    *(f"{CLASSIFIER} {VECTORS} strategy={name}" for name in ("cca", "concatenate", "fine_tuning")),
    f"{TAGGER} strategy=transfer dataset.related=RELATED strategy.method=source_first",
    "task=pos model=pretrained model.encoder=ENCODER model.head=crf dataset.size=30 strategy=adapt_encoder "
    "strategy.epochs=1 strategy.minutes=null",
    f"task=language_modelling {TWINS} model=log_bilinear strategy=synchronous",
]
# Their encoders train or encode on the GPU, and so does the parser's network, but all predict with NumPy or on the CPU.
SCORED_ON_THE_CPU = [
    "task=treebank model=parser",
    "task=classification model=pretrained_english model.encoder=ENCODER",
    "task=classification model=pretrained_contrastive model.encoder=ENCODER model.contrastive_steps=2",
]
every_case = pytest.mark.parametrize("keys", CASES, ids=range(len(CASES)))


def job_of(keys):
    data = [] if "dataset=" in keys else ["dataset=toy", "dataset.sentences=24"]
    return make_plan([*data, *keys.split()], False, CONFIGS).jobs[0]


@pytest.fixture
def trains(tmp_path, tagged):
    """Make the run, and load the model that it keeps."""

    def trains(keys, *more):
        if "ENCODER" in keys:
            encoder = tmp_path / "encoder"
            keys = keys.replace("ENCODER", str(encoder if encoder.exists() else save_encoder(encoder)))
        keys = keys.replace("RELATED", str(tagged("related.tsv", 12, layer="entity")))
        run = Run(job_of(" ".join([keys, "trainer.max_epochs=1", *more])), lambda progress: None)
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        result = run.execute(folder, saves_model=True)
        assert result["metrics"]["test"][result["primary"]] is not None
        example = run.corpora["test"].examples[0].unlabelled()
        assert len(list(load(folder, device="cpu").predict_examples([example]))) == 1
        if torch.cuda.is_available():
            assert len(list(load(folder, device="cuda").predict_examples([example]))) == 1
        return result, run.diagnostics

    return trains


def test_the_cases_leave_out_no_network_and_no_strategy():
    named = {key for keys in [*CASES, *SCORED_ON_THE_CPU] for key in keys.split()}
    assert {f"strategy={name}" for name in CONFIGS.options("strategy")} <= named
    networks = [name for name in CONFIGS.options("model") if "trainer" in CONFIGS.block("model", {"model": name})]
    assert "char_bilstm" in networks
    assert {f"model={name}" for name in networks} <= named


@every_case
def test_no_tensor_strays_in_mixed_precision_on_a_pretend_gpu(trains, keys, monkeypatch):
    fit, fits = pl.Trainer.fit, []

    def fit_there(trainer, module):
        fits.append(trainer.precision)
        with pretend_gpu.holding(module):
            fit(trainer, module)

    def decode_there(network, examples, decode=Network._decode_chunk):
        with pretend_gpu.holding(network):
            return decode(network, examples)

    monkeypatch.setattr(pl.Trainer, "fit", fit_there)
    monkeypatch.setattr(Network, "_decode_chunk", decode_there)
    monkeypatch.setattr(TrainingModule, "to", lambda module, *where: module)
    monkeypatch.setattr(TrainingModule, "cpu", lambda module: module)
    monkeypatch.setattr(pl.strategies.SingleDeviceStrategy, "root_device", pretend_gpu.DEVICE)
    trains(keys, "trainer.accelerator=cpu", "trainer.precision=bf16-mixed")
    assert "bf16-mixed" in fits


def test_half_precision_is_refused_on_a_cpu(trains):
    with pytest.raises(InputError, match="16-mixed needs a GPU"):
        trains(TAGGER, "trainer.accelerator=cpu", "trainer.precision=16-mixed")


def test_overflow_while_the_gradients_scale_is_found_is_no_divergence(trains, monkeypatch):
    def scaling_trainer(schedule, settings, validates):
        scaled = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=2.0**40))
        return pl.Trainer(accelerator="cpu", max_epochs=1, plugins=[scaled], barebones=True)

    monkeypatch.setattr("deeplo.training.train._new_trainer", scaling_trainer)
    trains(CLASSIFIER, "trainer.precision=16-mixed", "trainer.skip_nan_steps=true")


@pytest.mark.parametrize(
    ("mistake", "problem"),
    [
        (lambda layer: layer(torch.ones(2)), "two devices"),
        (lambda layer: layer.bias + torch.arange(2), "two devices"),
        (lambda layer: torch.ones(2)[layer.bias > 0], "two devices"),
        (lambda layer: layer.bias.detach().numpy(), "cannot become an array"),
        (lambda layer: layer.bias.double(), "float64"),
        (lambda layer: torch.ones(2, dtype=torch.float64).to(layer.bias.device), "float64"),
    ],
)
def test_the_pretend_gpu_refuses_what_a_real_one_would(mistake, problem):
    with pretend_gpu.holding(layer := torch.nn.Linear(2, 2)):
        layer(torch.ones(2, device=layer.bias.device)).detach().cpu().numpy()
        with pytest.raises(AssertionError, match=problem):
            mistake(layer)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed", "16-mixed"])
@every_case
def test_it_trains_on_the_gpu_and_loads_on_the_cpu(trains, keys, precision):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    trains(keys, f"trainer.precision={precision}")
    assert torch.cuda.max_memory_allocated() > before


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("keys", SCORED_ON_THE_CPU)
def test_the_other_models_use_the_gpu_and_repeat(trains, keys):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    assert trains(keys)[0]["metrics"] == trains(keys)[0]["metrics"]
    assert torch.cuda.max_memory_allocated() > before


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@every_case
def test_on_the_gpu_a_seed_repeats_and_scoring_stays_there(trains, keys, monkeypatch):
    predict, devices = Network._decode_chunk, []

    def watched(network, examples):
        devices.append(next(network.parameters()).device.type)
        return predict(network, examples)

    monkeypatch.setattr(Network, "_decode_chunk", watched)
    first, first_losses = trains(keys, "trainer.max_epochs=3")
    assert "cuda" in devices[:-2]
    assert (devices[-2:], devices.count("cpu")) == (["cpu", "cuda"], 1)  # the model was loaded onto each
    second, second_losses = trains(keys, "trainer.max_epochs=3")
    assert (first["metrics"], first_losses) == (second["metrics"], second_losses)
