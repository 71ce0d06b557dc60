import json
import struct

import numpy as np
import pytest

from deeplo.core.errors import InputError
from deeplo.core.learner import Context
from deeplo.vectors.pretrained.spacy import SpacyVectors, string_key


@pytest.fixture
def vocab(tmp_path):
    folder = tmp_path / "package" / "xx_model-1.0" / "vocab"
    folder.mkdir(parents=True)
    matrix = np.zeros((300, 2), np.float32)
    matrix[[0, 200, 299]] = (3, 4), (0, 5), (5, 0)
    with (folder / "vectors").open("wb") as file:
        np.save(file, matrix)
    good, great, tea = (b"\xcf" + struct.pack(">Q", string_key(word)) for word in ("good", "Great", "the\u0301"))
    number = b"\xcd" + struct.pack(">H", 432)
    (folder / "key2row").write_bytes(
        b"\x84" + good + b"\0" + great + b"\0" + tea + b"\xcc\xc8" + number + b"\xcd\1\x2b"
    )
    (folder / "strings.json").write_text(json.dumps(["Great", "good", "the\u0301", "without"]))
    return folder


def read(path):
    return SpacyVectors(path=path).vectors(None, Context())


def test_keys_are_those_of_spacy():
    assert string_key("coffee") == 3197928453018144401
    assert string_key("apple") == 8566208034543834098


@pytest.mark.parametrize("levels_up", [0, 1, 2])
def test_words_aliases_and_symbols_find_their_rows(vocab, levels_up):
    vectors = read([vocab, *vocab.parents][levels_up])
    assert vectors.words == ["good", "th\u00e9", "number"]
    found = vectors.lookup(["good", "Great", "th\u00e9", "number", "without"])
    assert found.tolist() == [[3, 4], [3, 4], [0, 5], [5, 0], [0, 0]]
    assert [vectors.covers(word) for word in ("Great", "GOOD", "without")] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("key2row", b"\x80", "no word vectors"), ("vectors", b"cut", "damaged"), ("strings.json", b"[", "damaged")],
)
def test_a_model_without_sound_vectors_is_refused(vocab, name, content, words):
    (vocab / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        read(vocab)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="no spaCy model"):
        read(tmp_path)
