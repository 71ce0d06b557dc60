import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from deeplo import Data, Example, InputError, Target
from deeplo.core.learner import Context
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.encoders.transformer import Transformer
from deeplo.encoders.usage import Usage, usage_of
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.models.saving import load_model, save_model
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from tiny_encoder import MockHub, save_encoder

MODULES = {"modules.json": [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]}
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
BY_CLS = MODULES | {
    POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
    PROMPTS: {"prompts": {"a": "ask ", "b": "tell "}, "default_prompt_name": "b"},
    "sentence_bert_config.json": {"max_seq_length": 16},
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def encoder(plain, write, tmp_path):
    def encoder(files):
        for name, content in files.items():
            write(f"encoder/{name}", content if isinstance(content, str) else json.dumps(content))
        return shutil.copytree(plain, tmp_path / "encoder", dirs_exist_ok=True)

    return encoder


def fitted(encoder, texts, **settings):
    task = task_named("classification")
    examples = [Example(str(n), str(n), text, {"main": "xy"[n % 2]}) for n, text in enumerate(texts)]
    learner = Pretrained(encoder=encoder, trainer=TrainerSettings(max_epochs=2, accelerator="cpu"), **settings)
    return learner.fit(Data({"main": Target(task, examples)}), Context()).model, examples


@pytest.mark.parametrize(
    ("files", "usage"),
    [
        ({}, Usage()),
        (BY_CLS, Usage("cls", "tell ", length=16)),
        (MODULES | {POOLING: {"pooling_mode": "max", "include_prompt": False}}, Usage("max", pools_prefix=False)),
        ({PROMPTS: {"prompts": {"query": "find ", "Classification": "sort "}}}, Usage(prefix="sort ")),
        ({PROMPTS: {"prompts": {"query": "find "}, "default_prompt_name": None}}, Usage()),
        ({"README.md": '# Each input text should start with "ask: " or "tell: ".'}, Usage(prefix="ask: ")),
    ],
)
def test_usage_is_read_from_a_folder_and_from_the_hub(encoder, files, usage, tmp_path, monkeypatch):
    folder = encoder(files)
    MockHub(monkeypatch, tmp_path / "hub", {"lab/tiny": folder})
    assert usage_of(folder) == usage_of(Checkpoint.on_hub("lab/tiny", None, None).folder) == usage


@pytest.mark.parametrize(
    ("usage", "pool"),
    [
        (Usage("mean", "go "), lambda states: states.mean(0)),
        (Usage("mean", "go ", pools_prefix=False), lambda states: states[3:].mean(0)),
        (Usage("cls", "go "), lambda states: states[0]),
        (Usage("max", "go "), lambda states: states.max(0)),
        (Usage("lasttoken", "go "), lambda states: states[-1]),
    ],
)
def test_a_text_is_pooled_from_the_whole_model_s_states(plain, usage, pool):
    inputs = transformers.AutoTokenizer.from_pretrained(plain)("go ab c", return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(plain)(**inputs).last_hidden_state[0].numpy()
    frozen = FrozenEncoder(Checkpoint.of_folder(plain), 3, 16, Context().cache, usage=usage)
    text, words, _ = frozen(["ab c", ("ab", "c"), "one that pads them"])
    assert np.allclose(text, pool(states), atol=1e-5)
    if usage.pooling != "max":
        assert np.allclose(words, [states[3:5].mean(0), states[5]], atol=1e-5)


def test_every_window_has_the_prefix_and_keeps_to_the_length(plain):
    splitter = Transformer(Checkpoint.of_folder(plain), 1, Usage(prefix="go ", length=12)).splitter
    windows = splitter.windows(tuple("abcdefghijklmnopqrst"))
    assert {(len(window.pieces), *window.pieces[1:3]) for window in windows} == {
        (12, *splitter.tokenizer.encode("go", add_special_tokens=False).ids)
    }
    assert [owner for window in windows for owner in window.owners if owner >= 0] == list(range(20))


@pytest.mark.parametrize("fine_tune", [False, True])
def test_a_saved_model_reads_as_it_was_trained_to(encoder, tmp_path, fine_tune):
    model, examples = fitted(
        encoder(BY_CLS), ["ab", "cd ef", "a long text in several windows", "g"], fine_tune=fine_tune
    )
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    readers = [(one if fine_tune else one.encoder).transformer for one in (model, loaded)]
    assert [reader.splitter.usage for reader in readers] == [Usage("cls", "tell ", length=16)] * 2
    before, after = ([each.probabilities for each in one.predict(examples)] for one in (model, loaded))
    assert np.allclose(before, after, atol=1e-5)


def test_a_pooling_that_deeplo_lacks_is_refused_until_one_is_named(encoder):
    folder = encoder(MODULES | {POOLING: {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": True}})
    with pytest.raises(InputError) as raised:
        fitted(folder, ["a", "b"])
    assert raised.value.key == "model.pooling"
    assert fitted(folder, ["a", "b"], pooling="max")[0].encoder.usage.pooling == "max"
    assert fitted(folder, ["a", "b"], layer=0)[0].encoder.usage.pooling == "mean"


def test_a_script_that_the_encoder_does_not_know_is_refused_with_its_share(plain):
    with pytest.raises(InputError, match="75%") as raised:
        fitted(plain, ["ᏣᎳᎩ a . . .", "ᎠᏍᎦ b . . ."])
    assert raised.value.key == "model.encoder"
    assert fitted(plain, ["ᏣᎳᎩ word", "ᎠᏍᎦ text"])[0].encoder.usage.pooling == "mean"


def test_a_comparison_goes_on_without_an_encoder_that_cannot_read(deeplo, write, plain):
    letters = "ᎠᎡᎢᎣᎤᎥ"
    rows = [f"{a}{b}{a} {['ᏣᎳᎩ', 'ᏍᎦᏚ'][n % 2]},{'xy'[n % 2]}\n" for a in letters for n, b in enumerate(letters)]
    train = write("train.csv", "text,label\n" + "".join(rows))
    keys = "model=tfidf,pretrained embeddings=none strategy=supervised dataset.folds=2 workers=1 --json"
    ran = deeplo("compare", "task=classification", f"dataset.train={train}", f"model.encoder={plain}", *keys.split())
    assert ran.status == 0, ran.err
    assert ran.runs[-1]["choices"]["model"] == "tfidf"
    assert "100%" in ran.err


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal"])
def test_a_kernel_that_a_config_names_is_never_asked_for(plain, tmp_path, monkeypatch, key):
    asked, choose = [], transformers.PreTrainedModel._check_and_adjust_attn_implementation

    def stub(model, attn_implementation, *arguments, **options):
        asked.append(attn_implementation)
        return choose(model, "eager", *arguments, **options)

    monkeypatch.setattr(transformers.PreTrainedModel, "_check_and_adjust_attn_implementation", stub)
    config = shutil.copytree(plain, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {key: "stranger/kernel"}))
    Transformer(Checkpoint.of_folder(config.parent), 1)
    assert asked
    assert set(asked) <= {None, "sdpa", "eager"}
