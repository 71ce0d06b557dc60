import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from deeplo import Context, Data, Refusal, Target
from deeplo.core.errors import InputError, Notice
from deeplo.core.events import Point
from deeplo.encoders import masked_lm
from deeplo.encoders.adaptation import Adaptation, AdaptationSettings
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.models.tagging.crf.learner import Crf
from deeplo.strategies.supervised import Supervised
from deeplo.strategies.transfer.adapt_encoder import AdaptEncoder
from deeplo.tasks import task_named
from tiny_encoder import save_encoder

POS = task_named("pos")
TEXTS = [" ".join(["aaa bc"] * count) for count in range(1, 9)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def embeddings(folder):
    return safetensors.torch.load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"]


def test_the_loss_falls_only_seen_pieces_change_and_it_is_done_once(folder, tmp_path, monkeypatch):
    events, base = [], Checkpoint.of_folder(folder)
    adaptation = Adaptation(TEXTS, AdaptationSettings(25, None, 0.003, 0))
    adapted = adaptation.apply(base, "cpu", Context(emit=events.append, cache=tmp_path))
    losses = [each.values["masked_loss"] for each in events if isinstance(each, Point)]
    assert np.mean(losses[-5:]) < 0.8 * losses[0]
    tokenizer = transformers.AutoTokenizer.from_pretrained(adapted.folder)
    changed = (embeddings(folder) != embeddings(adapted.folder)).any(1).nonzero()[:, 0].tolist()
    assert set(tokenizer.convert_ids_to_tokens(changed)) - set(tokenizer.all_special_tokens) == {"a", "##a", "b", "##c"}
    monkeypatch.delattr(masked_lm, "adapt")
    assert Adaptation(TEXTS[::-1], adaptation.settings).apply(base, "cpu", Context(seed=7, cache=tmp_path)) == adapted


def test_a_cut_vocabulary_gives_the_whole_models_logits_for_its_pieces(folder):
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder).eval()
    torch.nn.init.normal_(model.get_output_embeddings().bias)
    pieces, kept = torch.tensor([[2, 9, 4, 30, 3]]), torch.tensor([0, 2, 3, 4, 9, 30])
    whole = model(input_ids=pieces).logits[:, :, kept]
    masked_lm._cut_vocabulary(model, kept)
    assert torch.allclose(model(input_ids=pieces).logits, whole, atol=1e-5)


def test_training_stops_when_its_time_is_up(monkeypatch):
    clock, events = iter(range(0, 6000, 25)), []
    monkeypatch.setattr(masked_lm, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    assert len(list(masked_lm._schedule([0] * 10, 5, 1, events.append))) == 2
    assert isinstance(events[-1], Notice)


def test_a_script_that_the_encoder_lacks_becomes_readable(folder, tmp_path):
    train = [POS.example("1", ["ᏣᎳ", "ᎩᎦ"], ("N", "V")), POS.example("2", ["ᎩᎦ", "ᏣᎳ"], ("V", "N"))]
    data = Data({"main": Target(POS, train)}, [POS.example(str(n), ["ᏣᎳ", "ᎩᎦ"] * n) for n in (2, 3)])
    plain, context = Supervised(Pretrained(encoder=folder, surface_weight=0)), Context(cache=tmp_path)
    with pytest.raises(InputError) as raised:
        plain.fit(data, context)
    assert raised.value.key == "model.encoder"
    model = AdaptEncoder(inner=plain, epochs=1).fit(data, context).model
    assert model.encoder.unknown_share([each.input for each in train]) == 0
    assert [each.label for each in model.predict(train)] == [each.label for each in train]


def test_it_needs_an_encoder_and_raw_text():
    assert isinstance(AdaptEncoder(inner=Crf()).check(POS, frozenset({"pool"})), Refusal)
    assert AdaptEncoder(inner=Pretrained()).check(POS, frozenset()).needs == "pool"


def test_labelled_texts_are_not_read_and_a_missing_head_is_reported(folder, tmp_path, monkeypatch):
    train, events, read = [POS.example("1", ["ab", "c"], ("N", "V"))], [], []
    adapt = masked_lm.adapt
    monkeypatch.setattr(
        masked_lm, "adapt", lambda base, texts, *a, **k: read.extend(texts) or adapt(base, texts, *a, **k)
    )
    data = Data({"main": Target(POS, train)}, [train[0].unlabelled(), POS.example("2", ["de", "f"])])
    learner = AdaptEncoder(inner=Supervised(Pretrained(encoder=folder)), epochs=1)
    learner.fit(data, Context(emit=events.append, cache=tmp_path))
    assert read == ["de f"]
    assert any(isinstance(each, Notice) and "starts at random" in each.message for each in events)
