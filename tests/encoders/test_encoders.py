import copy
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from deeplo import Data, Target
from deeplo.core.errors import InputError
from deeplo.core.learner import Context
from deeplo.core.vectors.loading import load_vectors
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.feature_cache import FeatureCache
from deeplo.encoders.frozen import FrozenEncoder, TunedEncoder
from deeplo.encoders.onednn import use_onednn
from deeplo.encoders.pieces import overlapping
from deeplo.encoders.transformer import Transformer
from deeplo.encoders.usage import PLAIN
from deeplo.tasks import task_named
from deeplo.vectors.pretrained.encoder import EncoderVectors, principal_components
from tiny_encoder import COMMIT, POSITIONS, MockHub, save_encoder

NO_EXAMPLES = Data({"main": Target(task_named("pos"), [])})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.mark.parametrize("layer", [0, 2, 3])
def test_features_are_means_of_the_whole_model_s_hidden_states(folder, layer):
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("ab c def", return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states
    pieces = states[layer][0].numpy()
    encoder = FrozenEncoder(Checkpoint.of_folder(folder), layer, 16)
    words, text, _ = encoder([("ab", "c", "def"), "ab c def", "a longer text that pads them"])
    assert np.allclose(words, [pieces[1:3].mean(0), pieces[3], pieces[4:7].mean(0)], atol=1e-5)
    assert np.allclose(text, pieces.mean(0), atol=1e-5)


@given(st.integers(0, 200), st.integers(1, 40))
def test_windows_keep_each_position_once_and_away_from_their_edges(length, room):
    ranges = overlapping(length, room)
    assert [position for _, kept in ranges for position in kept] == list(range(length))
    for read, kept in ranges:
        assert len(read) == min(room, length)
        assert read.start <= max(kept.start - room // 8, 0)
        assert read.stop >= min(kept.stop + room // 8, length)


def test_nothing_of_a_long_or_odd_input_is_lost(folder):
    encoder = FrozenEncoder(Checkpoint.of_folder(folder), 1, 16)
    start = "ab " * 3 * POSITIONS
    first, second, empty, words = encoder([start + "x", start + "y", "", ("\u200b", "a b", "z" * 90, *start.split())])
    assert not np.allclose(first, second)
    assert words.shape == (3 + 3 * POSITIONS, 16)
    assert all(row.any() for row in (*words, *empty))


def test_cached_features_are_kept_apart_by_encoder_layer_and_kind_of_text(folder, tmp_path):
    other = save_encoder(tmp_path / "other", seed=1)
    cases = [(folder, 1, "ab"), (folder, 2, "ab"), (other, 1, "ab"), (folder, 1, ("ab",))]
    for source, layer, text in cases * 2:
        cached, fresh = (FrozenEncoder(Checkpoint.of_folder(source), layer, 16, cache) for cache in (tmp_path, None))
        assert np.array_equal(cached([text]), fresh([text]))


def test_writers_may_share_a_cache_and_a_damaged_one_is_named(tmp_path):
    features = {str(number): np.full((2, 3), number, np.float32) for number in range(50)}
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: FeatureCache(tmp_path / "cache", 3).write(features), range(8)))
    cache = FeatureCache(tmp_path / "cache", 3)
    assert cache.absent(["7", "new"]) == ["new"]
    assert np.array_equal(cache.read(["7"])["7"], features["7"])
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="Delete it"):
        cache.read(["7"])


def test_a_download_is_made_once_and_tells_its_size_and_time_left(folder, tmp_path, monkeypatch):
    served = shutil.copytree(folder, tmp_path / "served")
    (served / "pytorch_model.bin").write_bytes(b"the same weights again")
    hub, events = MockHub(monkeypatch, tmp_path / "hub", {"lab/tiny": served}), []
    assert {Checkpoint.find("lab/tiny", None, events.append).revision for _ in range(2)} == {COMMIT}
    files = [file for file, _ in hub.downloads]
    assert files == ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"]
    assert (events[-1].done, events[-1].total) == (1, 3)
    assert events[-1].stage.endswith("left: MB")
    with pytest.raises(InputError, match=r"lab/tinny.*404.*Check the name"):
        Checkpoint.find("lab/tinny", None, events.append)


@pytest.mark.parametrize(
    ("name", "change", "layer", "words"),
    [
        ("tokenizer.json", None, 1, "no tokenizer.json"),
        ("model.safetensors", lambda content: content[:100], 1, "Could not load"),
        ("config.json", lambda content: content.replace(b'layers": 3', b'layers": 4'), 4, "no weights for"),
        ("config.json", lambda content: content, 4, "has 3 layers"),
    ],
)
def test_an_unsound_encoder_is_refused(folder, tmp_path, name, change, layer, words):
    path = shutil.copytree(folder, tmp_path / "copy") / name
    path.unlink() if change is None else path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=words):
        Transformer(Checkpoint.find(str(path.parent), None, print), layer)


def test_static_vectors_compose_new_words_without_the_encoder(folder, tmp_path):
    EncoderVectors(encoder=folder, dimension=6).vectors(NO_EXAMPLES, Context()).save(tmp_path / "table")
    vectors = load_vectors(tmp_path / "table")
    pieces = vectors.matrix[[vectors.words.index(piece) for piece in ("c", "##a", "##t")]]
    assert np.allclose(vectors.lookup(["Cat", "漢"]), [pieces.mean(0), np.zeros(6)], atol=1e-6)
    assert [vectors.covers(word) for word in ("cat", "漢", "")] == [True, False, False]


def test_principal_components_match_scikit_learn_up_to_sign():
    rows = (np.random.default_rng(0).normal(3, 1, (40, 5)) * [1, 5, 2, 9, 3]).astype(np.float32)
    assert np.allclose(abs(principal_components(rows.copy(), 3)), abs(PCA(3).fit_transform(rows)), atol=1e-3)


def test_onednn_gives_the_features_of_the_plain_layers(folder, monkeypatch):
    texts, checkpoint = [("ko", "pata", "mirish"), ("su",), ("lolat",) * 20], Checkpoint.of_folder(folder)
    fast = FrozenEncoder(checkpoint, 3, 16)
    plain, convert, converted = TunedEncoder(fast, Transformer(checkpoint, 3)), torch.Tensor.to_mkldnn, []
    monkeypatch.setattr(torch.Tensor, "to_mkldnn", lambda rows: converted.append(rows) or convert(rows))
    expected = plain(texts)
    assert not converted
    assert np.concatenate(fast(texts)) == pytest.approx(np.concatenate(expected), abs=1e-5)
    assert converted or platform.machine().lower() not in ("x86_64", "amd64")


def test_a_saved_models_encoder_holds_only_the_texts_that_were_last_encoded(folder):
    encoder = FrozenEncoder.for_predicting(Checkpoint.of_folder(folder), 1, 16, PLAIN)
    for texts in (["ko", "su"], ["su", "pata"], ["pata"]):
        assert len(encoder(texts)) == len(texts)
    assert set(encoder._memory) == {"su", "pata"}


def test_onednn_gives_the_gradients_of_the_plain_layer():
    plain, inputs = torch.nn.Linear(8, 5), torch.randn(4, 6, 8, requires_grad=True)
    use_onednn(fast := copy.deepcopy(plain))
    expected, found = (
        torch.autograd.grad(layer(inputs).square().sum(), [inputs, *layer.parameters()]) for layer in (plain, fast)
    )
    torch.testing.assert_close(found, expected)
